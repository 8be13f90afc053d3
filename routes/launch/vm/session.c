// SPDX-License-Identifier: 0BSD
/* The host's side of a job. To the relay we are the workload: we hold its ends of the streams, so
 * the timeout, the output limit and redaction are enforced on the host, as for any route. */
#include "routes/launch/vm/session.h"

#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/param.h>
#include <sys/timerfd.h>
#include <sys/wait.h>

#include "routes/launch/relay.h"
#include "routes/launch/vm/exec_failure.h"
#include "routes/launch/vm/job.h"
#include "routes/launch/vm/state.h"

/* Describing itself costs an emulated guest a tenth of a second, so it is asked ever more rarely,
 * unless somebody is known to be watching. */
enum { STATE_FIRST_MS = 500, STATE_WATCHED_MS = 1000, STATE_RAREST_MS = 8000 };

struct session {
	const struct launch_request *request;
	struct qemu *qemu;
	struct relay *relay;

	int input;
	size_t window; /* how much more input the guest has room for */
	struct outlet outputs[OUTPUTS];

	int state, state_timer, state_interval_ms;
	bool state_asked;

	bool exited;
	int status;
	enum limit limit;
};

static void session_free(struct session *session)
{
	fd_close(&session->input);
	for (int i = 0; i < OUTPUTS; i++)
		outlet_close(&session->outputs[i]);
	fd_close(&session->state);
	fd_close(&session->state_timer);
	relay_close(&session->relay);
}

static void schedule_state(struct session *session)
{
	int ms = session->state_interval_ms;
	struct itimerspec once = { .it_value = { ms / 1000, ms % 1000 * 1000000L } };

	timerfd_settime(session->state_timer, 0, &once, NULL);
	session->state_interval_ms =
		MIN(2 * ms, session->request->guest_state ? STATE_WATCHED_MS : STATE_RAREST_MS);
}

static void take_state(struct session *session, const struct frame *frame)
{
	const struct launch_request *request = session->request;

	if (!session->state_asked)
		return;
	session->state_asked = false;
	schedule_state(session);

	auto_json json_t *snapshot = json_loadb(frame->data, frame->len, 0, NULL);
	if (!json_is_object(snapshot))
		return;
	json_put(snapshot, "taken_at", json_integer(time(NULL)));
	auto_close int old = session->state;
	session->state = vm_state_publish(snapshot);
	if (request->guest_state)
		request->guest_state(request->context, snapshot);
}

static int take_frame(struct session *session, const struct frame *frame, struct error *err)
{
	switch (frame->type) {
	case FRAME_TERMINAL_OUTPUT:
	case FRAME_OUTPUT:
	case FRAME_ERROR_OUTPUT:
		strbuf_add(&session->outputs[frame->type - FRAME_TERMINAL_OUTPUT].pending,
			   frame->data, frame->len);
		return 0;
	case FRAME_INPUT_TAKEN:
		session->window = MIN(session->window + frame->number, FRAME_WINDOW);
		return 0;
	case FRAME_STATE:
		take_state(session, frame);
		return 0;
	case FRAME_LIMIT:
		if ((frame->number == LIMIT_MEMORY && session->request->intent->memory_bytes) ||
		    (frame->number == LIMIT_PIDS && session->request->intent->pids))
			session->limit = frame->number;
		return 0;
	case FRAME_EXIT:
		session->exited = true;
		session->status = (int)(frame->number & 0xffff);
		if (WIFEXITED(session->status) ||
		    (WIFSIGNALED(session->status) && WTERMSIG(session->status) < NSIG))
			return 0;
		return error_set(err, 0, "an impossible exit status");
	default:
		return error_set(err, 0, "a frame of type %d, out of turn", frame->type);
	}
}

static bool is_backed_up(const struct session *session, size_t bytes)
{
	size_t backlog = 0;

	for (int i = 0; i < OUTPUTS; i++)
		backlog += session->outputs[i].pending.len;
	return backlog >= bytes;
}

/* A guest that opens the window without reading the port gains nothing by it. */
static size_t input_room(const struct session *session)
{
	return session->qemu->port.unsent.len < FRAME_WINDOW ? session->window : 0;
}

static int hear_guest(struct session *session, struct error *err)
{
	struct channel *port = &session->qemu->port;
	bool alive = qemu_read_log(session->qemu) &&
		     (is_backed_up(session, FRAME_WINDOW) || channel_receive(port));
	struct frame frame;
	int found;

	while (!session->exited && (found = channel_next(port, &frame, err)) != 0)
		if (found < 0 || take_frame(session, &frame, err) < 0)
			return error_wrap(err, "the guest broke the protocol");
	return alive || session->exited ? 0
					: error_set(err, 0, "the guest ended before its workload");
}

static void tell_guest(struct session *session)
{
	struct channel *port = &session->qemu->port;
	uint64_t expired;

	if (session->input >= 0) {
		session->window -=
			channel_put_from(port, FRAME_INPUT, &session->input, input_room(session));
		if (session->input < 0)
			channel_put(port, FRAME_INPUT_END, NULL, 0);
	}
	if (read(session->state_timer, &expired, sizeof(expired)) > 0) {
		channel_put(port, FRAME_ASK_STATE, NULL, 0);
		session->state_asked = true;
	}
	channel_send(port);
}

/* Does whatever can be done without blocking. */
static int pump(struct session *session, struct error *err)
{
	if (!session->exited && hear_guest(session, err) < 0)
		return -1;
	for (int i = 0; i < OUTPUTS; i++) {
		bool was_open = session->outputs[i].fd >= 0;

		outlet_flush(&session->outputs[i]);
		if (was_open && session->outputs[i].fd < 0)
			channel_put_number(&session->qemu->port, FRAME_HANG_UP, i);
	}
	if (!session->exited)
		tell_guest(session);
	return 0;
}

static void watch(int set, int fd, uint32_t events)
{
	if (fd >= 0 && events)
		epoll_ctl(set, EPOLL_CTL_ADD, fd, &(struct epoll_event){ .events = events });
}

/* The relay watches one descriptor for us, so ours are gathered behind one. */
static int await(struct session *session, struct relay_event *out, struct error *err)
{
	const struct qemu *qemu = session->qemu;
	auto_close int set = epoll_create1(EPOLL_CLOEXEC);

	if (set < 0)
		return error_set(err, errno, "epoll_create1");
	for (int i = 0; i < OUTPUTS; i++)
		watch(set, session->outputs[i].fd, session->outputs[i].pending.len ? EPOLLOUT : 0);
	if (!session->exited) {
		watch(set, qemu->log, EPOLLIN);
		watch(set, session->state_timer, EPOLLIN);
		watch(set, session->input, input_room(session) ? EPOLLIN : 0);
		watch(set, qemu->port.fd,
		      (is_backed_up(session, FRAME_WINDOW) ? 0 : EPOLLIN) |
			      (qemu->port.unsent.len ? EPOLLOUT : 0));
	}
	return relay_wait(session->relay, set, out, err);
}

static void pass_signal(struct session *session, int signo)
{
	struct channel *port = &session->qemu->port;

	/* The workload's process group is an orphan, which SIGTSTP would not stop. */
	if (signo == SIGTSTP) {
		channel_put_number(port, FRAME_SIGNAL, SIGSTOP);
		channel_send(port);
		relay_suspend(session->relay);
	}
	channel_put_number(port, FRAME_SIGNAL, signo == SIGTSTP ? SIGCONT : signo);
}

static int supervise(struct session *session, struct error *err)
{
	struct channel *port = &session->qemu->port;
	struct relay_event event;
	struct winsize size;

	while (pump(session, err) == 0) {
		if (session->exited && !is_backed_up(session, 1))
			return 0;
		if (await(session, &event, err) < 0)
			return -1;
		if (event.kind == RELAY_KILL) {
			session->status = SIGKILL;
			return 0;
		}
		if (event.kind == RELAY_SIGNAL)
			pass_signal(session, event.signo);
		if (event.kind == RELAY_RESIZED &&
		    ioctl(session->outputs[OUTPUT_TERMINAL].fd, TIOCGWINSZ, &size) == 0)
			channel_put_number(port, FRAME_RESIZE,
					   (uint32_t)size.ws_row << 16 | size.ws_col);
	}
	return -1;
}

static int hold(int fd)
{
	int copy = fd < 0 ? -1 : fcntl(fd, F_DUPFD_CLOEXEC, 0);

	if (copy >= 0)
		fcntl(copy, F_SETFL, O_NONBLOCK);
	return copy;
}

static int hold_streams(struct session *session, struct error *err)
{
	const int *inner = relay_inner(session->relay);
	int terminal = relay_terminal(session->relay);
	struct termios modes;

	/* The guest's own pty edits lines and raises signals, so this one only carries bytes. */
	if (terminal >= 0 && tcgetattr(terminal, &modes) == 0) {
		cfmakeraw(&modes);
		tcsetattr(terminal, TCSANOW, &modes);
	}
	if ((session->input = hold(inner[STDIN_FILENO])) < 0 ||
	    (session->outputs[OUTPUT_STANDARD].fd = hold(inner[STDOUT_FILENO])) < 0 ||
	    (session->outputs[OUTPUT_ERROR].fd = hold(inner[STDERR_FILENO])) < 0 ||
	    (terminal >= 0 && (session->outputs[OUTPUT_TERMINAL].fd = hold(terminal)) < 0) ||
	    (session->state_timer = timerfd_create(CLOCK_MONOTONIC, TFD_NONBLOCK | TFD_CLOEXEC)) <
		    0)
		return error_set(err, errno, "cannot hold the workload's streams");
	return 0;
}

static int send_job(struct session *session, const struct machine *machine, struct error *err)
{
	AUTO(job_free) struct job job = { 0 };
	auto_strbuf struct strbuf bytes = { 0 };

	if (job_make(session->request, machine, relay_inner(session->relay), &job, err) < 0)
		return -1;
	job_encode(&job, &bytes);
	if (bytes.len > FRAME_DOCUMENT)
		return error_set(err, E2BIG, "cannot pass the command to the guest");
	channel_put(&session->qemu->port, FRAME_JOB, bytes.data, bytes.len);
	session->state_asked = job.numbers.state_at_exec;
	return 0;
}

/* Leaves execve's errno in `refused`, or 0 if the workload runs. */
static int await_start(struct session *session, int *refused, struct error *err)
{
	struct frame frame;

	while (qemu_next_frame(session->qemu, &frame, err) == 0) {
		if (frame.type == FRAME_FAILED)
			return error_set(err, 0, "in the guest: %.*s", (int)frame.len, frame.data);
		if (frame.type == FRAME_STARTED || frame.type == FRAME_NOT_EXECUTED) {
			*refused = (int)frame.number;
			return 0;
		}
		if (take_frame(session, &frame, err) < 0)
			break;
	}
	qemu_fail(session->qemu, err);
	return error_wrap(err, "the guest did not start the workload");
}

int session_run(const struct launch_request *request, const struct machine *machine,
		struct qemu *qemu, struct launch_result *out, struct error *err)
{
	AUTO(session_free)
	struct session session = {
		.request = request,
		.qemu = qemu,
		.relay = relay_open(request, RELAY_PIPES, err),
		.input = -1,
		.window = FRAME_WINDOW,
		.outputs = { { .fd = -1 }, { .fd = -1 }, { .fd = -1 } },
		.state = -1,
		.state_timer = -1,
		.state_interval_ms = STATE_FIRST_MS,
	};
	int refused = 0;

	if (!session.relay || send_job(&session, machine, err) < 0 ||
	    hold_streams(&session, err) < 0 || await_start(&session, &refused, err) < 0)
		return -1;
	if (refused) {
		exec_failure_describe(request->argv[0], refused, out);
		return qemu_stop(qemu, err);
	}
	if (relay_start(session.relay, err) < 0)
		return -1;
	schedule_state(&session);

	int result = supervise(&session, err) < 0 ? qemu_fail(qemu, err) : qemu_stop(qemu, err);
	fd_close(&session.input);
	for (int i = 0; i < OUTPUTS; i++)
		outlet_close(&session.outputs[i]);
	enum limit fired = relay_finish(session.relay);
	launch_result_set(out, request->intent, session.status, fired ? fired : session.limit);
	relay_report_loss(session.relay, out);
	return result;
}
