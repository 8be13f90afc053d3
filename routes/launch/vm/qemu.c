// SPDX-License-Identifier: 0BSD
/* A running QEMU. A guest may have taken it over, so whatever it sends is bounded too. */
#include "routes/launch/vm/qemu.h"

#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/param.h>
#include <sys/socket.h>

#include "base/alloc.h"
#include "base/child.h"
#include "base/clock.h"
#include "base/names.h"
#include "base/text.h"
#include "routes/launch/launch.h"
#include "routes/launch/vm/console.h"

enum {
	LOG_KEPT = 16 * KIB,
	REPLY_LIMIT = 64 * KIB,
	BOOT_SECONDS = 120,
	QUIT_MS = 2000,
	JAILER_FAILED = 125,
};

static int64_t boot_seconds(void)
{
	const char *given = getenv("HEPTAD_VM_BOOT_SECONDS");
	uint64_t seconds;

	return given && text_to_u64(given, &seconds) && seconds ? (int64_t)MIN(seconds, 86400)
								: BOOT_SECONDS;
}

static _Noreturn void be_jailer(const struct machine *machine, const struct machine_fds *fds,
				int log)
{
	int all[] = { fds->monitor, fds->port, fds->kernel, fds->initramfs, fds->incoming };
	struct launch_request request = { .intent = &machine->jail,
					  .streams = (int[]){ log, log, log } };
	struct strlist argv = { 0 };
	struct launch_result result = { 0 };
	struct error err;

	/* Keys typed at the caller's terminal are for the workload. */
	setsid();
	if (!child_follow_parent(SIGKILL))
		_exit(JAILER_FAILED);
	for (size_t i = 0; i < ARRAY_LEN(all); i++)
		if (all[i] >= 0)
			*ARRAY_PUSH(request.extra_fds.items, request.extra_fds.count) = all[i];
	machine_command(machine, fds, &argv);
	request.argv = argv.items;
	if (namespaces_route.launch(&request, &result, &err) < 0) {
		dprintf(log, "\n" CONSOLE_JAIL "%s\n", err.text);
		_exit(JAILER_FAILED);
	}
	if (result.signo && result.signo != SIGTERM && result.signo != SIGKILL)
		dprintf(log, "\nQEMU died of %s\n", signal_name(result.signo));
	else if (*result.message)
		dprintf(log, "\n%s\n", result.message);
	_exit(0);
}

static int join(int *ours, int *theirs)
{
	int pair[2];

	if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, pair) < 0)
		return -1;
	*ours = pair[0];
	*theirs = pair[1];
	return fcntl(*ours, F_SETFL, O_NONBLOCK);
}

static int spawn(const struct machine *machine, struct machine_fds fds, struct qemu *out,
		 struct error *err)
{
	auto_close int log = -1, monitor = -1, port = -1;

	if (join(&out->log, &log) < 0 || join(&out->monitor, &monitor) < 0 ||
	    join(&out->port.fd, &port) < 0)
		return error_set(err, errno, "socketpair");
	fds.monitor = monitor;
	fds.port = port;
	pid_t jailer = child_fork(CHILD_PLAIN, err);
	if (jailer == 0)
		be_jailer(machine, &fds, log);
	out->jailer = MAX(jailer, 0);
	return jailer < 0 ? -1 : 0;
}

int qemu_start(const struct machine *machine, struct machine_fds fds, struct qemu *out,
	       struct error *err)
{
	*out = (struct qemu)QEMU_NONE;
	out->deadline_ms = clock_now_ms() + 1000 * boot_seconds();
	if (spawn(machine, fds, out, err) < 0)
		return -1;
	return qemu_call(out, "qmp_capabilities", NULL, -1, NULL, err);
}

bool qemu_read_log(struct qemu *qemu)
{
	char chunk[LOG_KEPT];
	ssize_t got = read(qemu->log, chunk, sizeof(chunk));

	if (got <= 0)
		return got < 0 && (errno == EAGAIN || errno == EINTR);
	strbuf_add(&qemu->log_tail, chunk, got);
	strbuf_keep_tail(&qemu->log_tail, LOG_KEPT);
	return true;
}

int qemu_wait(struct qemu *qemu, int fd, short events, struct error *err)
{
	struct pollfd watched[] = { { qemu->log, POLLIN, 0 }, { fd, events, 0 } };

	while (!watched[1].revents) {
		int64_t left_ms = qemu->deadline_ms - clock_now_ms();

		if (left_ms <= 0)
			return error_set(err, 0, "no answer within %d s (HEPTAD_VM_BOOT_SECONDS)",
					 (int)boot_seconds());
		if (poll(watched, ARRAY_LEN(watched), (int)left_ms) < 0 && errno != EINTR)
			return error_set(err, errno, "poll");
		if (watched[0].revents && !qemu_read_log(qemu) && !watched[1].revents)
			return error_set(err, 0, "QEMU ended");
	}
	return 0;
}

int qemu_next_frame(struct qemu *qemu, struct frame *out, struct error *err)
{
	struct channel *port = &qemu->port;
	int found;

	while ((found = channel_next(port, out, err)) == 0) {
		if (qemu_wait(qemu, port->fd, POLLIN | (port->unsent.len ? POLLOUT : 0), err) < 0)
			return -1;
		if (channel_send(port) < 0 || !channel_receive(port))
			return error_set(err, 0, "QEMU ended");
	}
	return found < 0 ? error_wrap(err, "the guest broke the protocol") : 0;
}

/* QMP is one JSON object a line. */
static json_t *next_message(struct qemu *qemu, struct error *err)
{
	struct strbuf *replies = &qemu->replies;
	const char *end;

	while (!(end = memchr(strbuf_text(replies), '\n', replies->len))) {
		char chunk[4096];

		if (qemu_wait(qemu, qemu->monitor, POLLIN, err) < 0)
			return NULL;
		ssize_t got = read(qemu->monitor, chunk, sizeof(chunk));
		if (got <= 0 || replies->len > REPLY_LIMIT) {
			error_set(err, 0, got <= 0 ? "QEMU ended" : "QEMU's monitor says too much");
			return NULL;
		}
		strbuf_add(replies, chunk, got);
	}
	size_t len = end + 1 - replies->data;
	json_t *message = json_loadb(replies->data, len, 0, NULL);
	strbuf_keep_tail(replies, replies->len - len);
	if (!message)
		error_set(err, 0, "QEMU's monitor does not speak JSON");
	return message;
}

static int send_with(int socket, char *text, int fd)
{
	union {
		struct cmsghdr header;
		char space[CMSG_SPACE(sizeof(fd))];
	} control = { .header = { CMSG_LEN(sizeof(fd)), SOL_SOCKET, SCM_RIGHTS } };
	struct msghdr message = { .msg_iov = &(struct iovec){ text, strlen(text) },
				  .msg_iovlen = 1,
				  .msg_control = fd < 0 ? NULL : &control,
				  .msg_controllen = fd < 0 ? 0 : sizeof(control) };

	memcpy(control.space + CMSG_LEN(0), &fd, sizeof(fd));
	return sendmsg(socket, &message, MSG_NOSIGNAL) < 0 ? -1 : 0;
}

int qemu_call(struct qemu *qemu, const char *command, const char *arguments, int fd, json_t **out,
	      struct error *err)
{
	auto_free char *text = xasprintf("{\"execute\": \"%s\", \"arguments\": %s}\n", command,
					 arguments ? arguments : "{}");

	if (send_with(qemu->monitor, text, fd) < 0)
		return error_set(err, 0, "QEMU ended");
	for (;;) {
		auto_json json_t *message = next_message(qemu, err);
		const char *refusal = json_get_text(json_object_get(message, "error"), "desc");
		json_t *returned = json_object_get(message, "return");

		if (!message)
			return -1;
		if (refusal)
			return error_set(err, 0, "QEMU refused %s: %s", command, refusal);
		if (returned && out)
			*out = json_incref(returned);
		if (returned)
			return 0;
	}
}

int qemu_wait_event(struct qemu *qemu, const char *event, struct error *err)
{
	for (;;) {
		auto_json json_t *message = next_message(qemu, err);

		if (!message || text_equal(json_get_text(message, "event"), event))
			return message ? 0 : -1;
	}
}

/* Reads the log until its last writer, the jailer, is gone. */
static bool ends_within(struct qemu *qemu, int64_t timeout_ms)
{
	qemu->deadline_ms = clock_now_ms() + timeout_ms;
	qemu_wait(qemu, -1, 0, NULL);
	return clock_now_ms() < qemu->deadline_ms;
}

int qemu_stop(struct qemu *qemu, struct error *err)
{
	struct child_end end;
	pid_t jailer = qemu->jailer;

	if (!jailer)
		return 0;
	qemu->jailer = 0;
	send_with(qemu->monitor, "{\"execute\": \"quit\"}\n", -1);
	/* The jailer passes the first SIGTERM on, and answers the second with SIGKILL. It is not
	 * hurried itself, since it may have changes to save. */
	for (int attempt = 0; attempt < 2 && !ends_within(qemu, QUIT_MS / (1 + attempt)); attempt++)
		kill(jailer, SIGTERM);
	if (child_wait(jailer, CHILD_NO_DEADLINE, &end, err) < 0)
		return -1;
	qemu_read_log(qemu);
	if (child_exit_code(end.status) != JAILER_FAILED)
		return 0;

	auto_free char *account = console_explain(&qemu->log_tail);
	return error_set(err, 0, "%s", account);
}

int qemu_fail(struct qemu *qemu, struct error *err)
{
	struct error symptom = *err;

	if (qemu_stop(qemu, err) < 0)
		return -1;

	auto_free char *account = console_explain(&qemu->log_tail);
	return error_set(err, 0, "%s; %s", symptom.text, account);
}

void qemu_free(struct qemu *qemu)
{
	qemu_stop(qemu, NULL);
	fd_close(&qemu->log);
	fd_close(&qemu->monitor);
	fd_close(&qemu->port.fd);
	channel_free(&qemu->port);
	strbuf_free(&qemu->log_tail);
	strbuf_free(&qemu->replies);
}
