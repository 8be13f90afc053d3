// SPDX-License-Identifier: 0BSD
/* The guest's side of a job. */
#include "routes/launch/vm/guest/serve.h"

#include <poll.h>
#include <signal.h>
#include <string.h>
#include <sys/signalfd.h>
#include <sys/wait.h>

#include "probes/state/snapshot.h"
#include "routes/launch/vm/guest/workload.h"

struct server {
	struct channel *channel;
	const struct job *job;
	struct workload workload;
	struct outlet input;
	bool input_ended;
	int children; /* a signalfd */
};

/* An empty frame says that there is nothing to tell. */
static void send_state(struct server *server)
{
	const struct layout *layout = &server->job->layout;
	auto_strlist struct strlist paths = { 0 };
	auto_snapshot struct snapshot snapshot = { 0 };
	struct snapshot_request request = {
		.pid = server->workload.pid, .no_attach = true, .outside = getpid(), .paths = &paths
	};
	auto_free char *text = NULL;

	for (size_t i = 0; i < layout->placement_count; i++)
		if (layout->placements[i].kind != PLACE_LINK)
			strlist_add(&paths, layout->placements[i].target);
	if (snapshot_take(&request, &snapshot, NULL) == 0) {
		auto_json json_t *document = snapshot_to_json(&snapshot);

		text = json_format(document, true);
	}
	size_t len = text ? strlen(text) : 0;
	channel_put(server->channel, FRAME_STATE, text, len <= FRAME_DOCUMENT ? len : 0);
}

/* What a terminal sends goes to the whole job, as it would there. */
static void pass_signal(pid_t workload, int signo)
{
	bool is_for_one =
		signo == SIGTERM || signo == SIGHUP || signo == SIGUSR1 || signo == SIGUSR2;

	kill(is_for_one ? workload : -workload, signo);
}

static void obey(struct server *server, const struct frame *frame)
{
	struct workload *workload = &server->workload;
	struct winsize size = { .ws_row = frame->number >> 16, .ws_col = frame->number & 0xffff };

	if (frame->type == FRAME_INPUT)
		strbuf_add(&server->input.pending, frame->data, frame->len);
	else if (frame->type == FRAME_INPUT_END)
		server->input_ended = true;
	else if (frame->type == FRAME_SIGNAL)
		pass_signal(workload->pid, (int)frame->number);
	else if (frame->type == FRAME_RESIZE)
		ioctl(workload->outputs[OUTPUT_TERMINAL], TIOCSWINSZ, &size);
	else if (frame->type == FRAME_HANG_UP && frame->number < OUTPUTS)
		fd_close(&workload->outputs[frame->number]);
	else if (frame->type == FRAME_ASK_STATE)
		send_state(server);
}

static void hear_host(struct server *server)
{
	struct frame frame;

	channel_receive(server->channel);
	while (channel_next(server->channel, &frame, NULL) > 0)
		obey(server, &frame);
}

/* Once the workload closes its input the window stays shut, and the host reads no more. */
static void feed(struct server *server)
{
	size_t taken = outlet_flush(&server->input);

	if (taken && server->input.fd >= 0)
		channel_put_number(server->channel, FRAME_INPUT_TAKEN, taken);
	if (server->input_ended && !server->input.pending.len)
		outlet_close(&server->input);
}

static size_t forward(struct server *server, enum output output)
{
	return channel_put_from(server->channel, FRAME_TERMINAL_OUTPUT + output,
				&server->workload.outputs[output], FRAME_CHUNK);
}

static bool reap(struct server *server, int *status)
{
	struct signalfd_siginfo signals[8];
	pid_t pid;

	if (read(server->children, signals, sizeof(signals)) < 0)
		return false;
	while ((pid = waitpid(-1, status, WNOHANG)) > 0)
		if (pid == server->workload.pid && !WIFSTOPPED(*status))
			return true;
	return false;
}

static int run_to_end(struct server *server)
{
	enum { PORT = OUTPUTS, INPUT, CHILDREN, WATCHED };
	struct channel *channel = server->channel;
	struct pollfd watched[WATCHED];
	int status;

	do {
		channel_send(channel);
		/* Output waits in its pipe, and the workload with it, while the host is behind. */
		for (int i = 0; i < OUTPUTS; i++)
			watched[i] = (struct pollfd){
				channel->unsent.len ? -1 : server->workload.outputs[i], POLLIN, 0
			};
		watched[PORT] = (struct pollfd){ channel->fd,
						 POLLIN | (channel->unsent.len ? POLLOUT : 0), 0 };
		watched[INPUT] = (struct pollfd){ server->input.pending.len ? server->input.fd : -1,
						  POLLOUT, 0 };
		watched[CHILDREN] = (struct pollfd){ server->children, POLLIN, 0 };
		poll(watched, WATCHED, -1);

		if (watched[PORT].revents & POLLIN)
			hear_host(server);
		feed(server);
		for (int i = 0; i < OUTPUTS; i++)
			if (watched[i].revents)
				forward(server, i);
	} while (!watched[CHILDREN].revents || !reap(server, &status));
	return status;
}

static void finish(struct server *server, int status)
{
	/* As in the other routes, nothing outlives the workload. */
	kill(-1, SIGKILL);
	while (wait(NULL) > 0)
		continue;
	for (int i = 0; i < OUTPUTS; i++)
		while (forward(server, i))
			continue;
	sync();
	channel_put_number(server->channel, FRAME_LIMIT, limits_fired(&server->workload.limits));
	channel_put_number(server->channel, FRAME_EXIT, status);
}

int serve_job(struct channel *channel, const struct job *job, struct error *err)
{
	struct server server = { .channel = channel, .job = job };
	sigset_t child;

	sigemptyset(&child);
	sigaddset(&child, SIGCHLD);
	sigprocmask(SIG_BLOCK, &child, NULL);
	server.children = signalfd(-1, &child, SFD_CLOEXEC | SFD_NONBLOCK);
	if (server.children < 0)
		return error_set(err, errno, "signalfd");
	if (workload_start(job, &server.workload, err) < 0)
		return -1;
	if (server.workload.exec_errno) {
		channel_put_number(channel, FRAME_NOT_EXECUTED, server.workload.exec_errno);
		return 0;
	}
	if (server.workload.held) {
		send_state(&server);
		workload_release(&server.workload);
	}
	server.input.fd = take_fd(&server.workload.input);
	channel_put(channel, FRAME_STARTED, NULL, 0);
	finish(&server, run_to_end(&server));
	return 0;
}
