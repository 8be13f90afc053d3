// SPDX-License-Identifier: 0BSD
/* The relay. It never blocks on a stream, so a stalled reader cannot keep a limit from firing. */
#include "routes/launch/relay.h"

#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/param.h>
#include <sys/signalfd.h>
#include <sys/stat.h>

#include "base/alloc.h"
#include "base/clock.h"
#include "base/redact.h"
#include "routes/launch/pty.h"

enum { INPUT, OUTPUT, ERRORS, SCREEN, FLOW_COUNT };
enum { QUIET_MS = 50, BACKGROUND_MS = 250, LAST_WORDS_MS = 1000, FLUSH_READS = 32 };

/* Bytes on their way from one descriptor to another. Nothing is read while some are waiting. */
struct flow {
	int from, to;	/* `from` is -1 once it has ended */
	int pipe_end;	/* whichever of the two is a pipe of ours, or -1 */
	size_t at_once; /* how much `to` takes without blocking, once it polls writable */
	struct strbuf waiting;
	size_t sent;
	int errnum; /* why `to` took no more */
	struct redactor redactor;
};

struct relay {
	const struct intent *intent;
	struct flow flows[FLOW_COUNT];
	struct pty pty;
	int inner[3], inner_pipes[3];
	int signals;
	sigset_t old_mask;
	uint64_t output_bytes;
	int64_t deadline_ms;
	enum limit limit;
	bool kill_sent, terminated, stop_asked, stop_typed;
};

static int open_pipe(struct relay *relay, int stream, int outer, struct error *err)
{
	struct flow *flow = &relay->flows[stream];
	struct stat st;
	int ends[2];

	if (pipe2(ends, O_CLOEXEC) < 0)
		return error_set(err, errno, "cannot make a pipe");
	flow->pipe_end = ends[stream == INPUT];
	relay->inner[stream] = relay->inner_pipes[stream] = ends[stream != INPUT];
	fcntl(flow->pipe_end, F_SETFL, O_NONBLOCK);
	flow->from = stream == INPUT ? outer : flow->pipe_end;
	flow->to = stream == INPUT ? flow->pipe_end : outer;
	if (stream == INPUT || (fstat(outer, &st) == 0 && S_ISREG(st.st_mode)))
		flow->at_once = SIZE_MAX;
	return 0;
}

static int open_terminal(struct relay *relay, const int *outer, const bool *is_tty,
			 bool in_pipeline, struct error *err)
{
	struct pty *pty = &relay->pty;

	pty->outer = outer[is_tty[INPUT] ? INPUT : is_tty[OUTPUT] ? OUTPUT : ERRORS];
	pty->has_keyboard = is_tty[INPUT];
	pty->has_screen = is_tty[OUTPUT];
	pty->by_line = is_tty[INPUT] && in_pipeline;
	if (pty_open(pty, err) < 0)
		return -1;
	relay->flows[SCREEN].from = pty->master;
	relay->flows[SCREEN].to = outer[is_tty[OUTPUT] ? OUTPUT : is_tty[ERRORS] ? ERRORS : INPUT];
	if (is_tty[INPUT]) {
		relay->flows[INPUT].from = outer[INPUT];
		relay->flows[INPUT].to = pty->master;
	}
	return 0;
}

static bool same_file(const struct stat *a, const struct stat *b)
{
	return a->st_dev == b->st_dev && a->st_ino == b->st_ino;
}

static bool needs_pipe(const struct relay *relay, const struct stat *st, int stream, unsigned flags)
{
	bool watched = relay->intent->max_output_bytes || relay->intent->redact;

	if (flags & RELAY_PIPES)
		return true;
	/* Under inetd or socat the input is the output too, and would be a way around us. */
	if (stream == INPUT)
		return watched && S_ISSOCK(st[INPUT].st_mode) &&
		       (same_file(&st[INPUT], &st[OUTPUT]) || same_file(&st[INPUT], &st[ERRORS]));
	return watched || ((flags & RELAY_OUTPUT_FILES) && S_ISREG(st[stream].st_mode));
}

static int open_streams(struct relay *relay, const int *outer, unsigned flags, struct error *err)
{
	struct stat st[3];
	bool is_tty[3];

	for (int i = 0; i < 3; i++) {
		if (fstat(outer[i], &st[i]) < 0)
			return error_set(err, errno, "descriptor %d", outer[i]);
		if (S_ISDIR(st[i].st_mode))
			return error_set(err, 0,
					 "descriptor %d is a folder, which would lead outside", i);
		is_tty[i] = !(flags & RELAY_NO_PTY) && S_ISCHR(st[i].st_mode) && isatty(outer[i]);
	}
	/* Under another kernel the modes that the workload sets are out of our sight. */
	bool in_pipeline = !(flags & RELAY_PIPES) &&
			   (S_ISFIFO(st[OUTPUT].st_mode) || S_ISSOCK(st[OUTPUT].st_mode));
	if ((is_tty[INPUT] || is_tty[OUTPUT] || is_tty[ERRORS]) &&
	    open_terminal(relay, outer, is_tty, in_pipeline, err) < 0)
		return -1;
	for (int i = 0; i < 3; i++) {
		relay->inner[i] = is_tty[i] ? relay->pty.slave : outer[i];
		if (is_tty[i] || !needs_pipe(relay, st, i, flags))
			continue;
		/* After 2>&1, one pipe keeps the two in order. */
		if (i == ERRORS && same_file(&st[ERRORS], &st[OUTPUT]))
			relay->inner[i] = relay->inner[OUTPUT];
		else if (open_pipe(relay, i, outer[i], err) < 0)
			return -1;
	}
	return 0;
}

struct relay *relay_open(const struct launch_request *request, unsigned flags, struct error *err)
{
	struct relay *relay = xcalloc(1, sizeof(*relay));

	*relay = (struct relay){ .intent = request->intent,
				 .pty = { .master = -1, .slave = -1 },
				 .inner_pipes = { -1, -1, -1 },
				 .signals = -1,
				 .deadline_ms = INT64_MAX };
	for (int i = 0; i < FLOW_COUNT; i++)
		relay->flows[i] = (struct flow){ -1, -1, -1, .at_once = PIPE_BUF };
	if (open_streams(relay, request->streams ?: (const int[]){ 0, 1, 2 }, flags, err) < 0)
		relay_close(&relay);
	return relay;
}

const int *relay_inner(const struct relay *relay)
{
	return relay->inner;
}

int relay_terminal(const struct relay *relay)
{
	return relay->pty.slave;
}

int relay_start(struct relay *relay, struct error *err)
{
	static const int taken[] = { SIGHUP,  SIGINT,  SIGQUIT, SIGTERM,  SIGUSR1, SIGUSR2,
				     SIGTSTP, SIGCONT, SIGCHLD, SIGWINCH, SIGPIPE, SIGXFSZ };
	struct sigaction action;
	sigset_t set;

	/* The pty's slave stays open: without one, the master would read as hung up. */
	for (int i = 0; i < 3; i++)
		fd_close(&relay->inner_pipes[i]);
	sigemptyset(&set);
	for (size_t i = 0; i < ARRAY_LEN(taken); i++)
		if (sigaction(taken[i], NULL, &action) == 0 && action.sa_handler != SIG_IGN)
			sigaddset(&set, taken[i]);
	relay->signals = signalfd(-1, &set, SFD_CLOEXEC | SFD_NONBLOCK);
	if (relay->signals < 0)
		return error_set(err, errno, "signalfd");
	sigprocmask(SIG_BLOCK, &set, &relay->old_mask);
	/* A child may have ended before its signal could be caught. */
	kill(getpid(), SIGCHLD);
	if (relay->intent->timeout_ms)
		relay->deadline_ms = clock_now_ms() + (int64_t)relay->intent->timeout_ms;
	pty_take(&relay->pty);
	return 0;
}

static void end_flow(struct flow *flow)
{
	redactor_finish(&flow->redactor, &flow->waiting);
	flow->from = -1;
}

/* Returns false if there was nothing to read. */
static bool fill(struct relay *relay, struct flow *flow)
{
	const struct intent *intent = relay->intent;
	bool keys = flow == &relay->flows[INPUT] && relay->pty.has_keyboard;
	char data[64 * KIB];
	ssize_t len = keys ? pty_read_keys(&relay->pty, data, sizeof(data))
			   : read(flow->from, data, sizeof(data));

	if (len <= 0) {
		if (len == 0 || (errno != EAGAIN && errno != EINTR))
			end_flow(flow);
		return false;
	}
	if (flow == &relay->flows[INPUT]) {
		relay->stop_typed =
			relay->pty.raw && memchr(data, relay->pty.saved.c_cc[VSUSP], len);
		strbuf_add(&flow->waiting, data, len);
		return true;
	}
	if (intent->max_output_bytes &&
	    (uint64_t)len > intent->max_output_bytes - relay->output_bytes) {
		len = (ssize_t)(intent->max_output_bytes - relay->output_bytes);
		relay->limit = relay->limit ?: LIMIT_OUTPUT;
	}
	relay->output_bytes += len;
	if (intent->redact)
		redactor_feed(&flow->redactor, data, len, &flow->waiting);
	else
		strbuf_add(&flow->waiting, data, len);
	return true;
}

static void drain(struct flow *flow)
{
	ssize_t len = write(flow->to, flow->waiting.data + flow->sent,
			    MIN(flow->waiting.len - flow->sent, flow->at_once));

	if (len >= 0)
		flow->sent += len;
	else if (errno != EAGAIN && errno != EINTR) {
		/* The writer learns of it as it would without us: its pipe breaks. The pty has no
		 * such way, and what it says is dropped. */
		flow->errnum = errno;
		if (flow->pipe_end >= 0)
			end_flow(flow);
		flow->sent = flow->waiting.len;
	}
	if (flow->sent == flow->waiting.len)
		flow->sent = flow->waiting.len = 0;
}

static struct pollfd interest(struct relay *relay, struct flow *flow)
{
	if (flow->waiting.len)
		return (struct pollfd){ flow->to, POLLOUT, 0 };
	if (flow->from < 0)
		fd_close(&flow->pipe_end);
	if (flow == &relay->flows[INPUT] && relay->pty.has_keyboard && !pty_listens(&relay->pty))
		return (struct pollfd){ -1, 0, 0 };
	return (struct pollfd){ flow->from, POLLIN, 0 };
}

/* Returns whether the signal is an event for the caller. */
static bool take_signal(struct relay *relay, struct relay_event *out)
{
	struct signalfd_siginfo info;

	if (read(relay->signals, &info, sizeof(info)) != sizeof(info))
		return false;
	*out = (struct relay_event){ RELAY_SIGNAL, (int)info.ssi_signo };
	switch (out->signo) {
	case SIGPIPE:
	case SIGXFSZ:
		return false;
	case SIGCHLD:
		out->kind = RELAY_CHILD;
		break;
	case SIGWINCH:
		pty_copy_size(&relay->pty);
		out->kind = RELAY_RESIZED;
		break;
	case SIGCONT:
		pty_take(&relay->pty);
		pty_copy_size(&relay->pty);
		break;
	case SIGTSTP:
		relay->stop_asked = true;
		break;
	case SIGTERM:
		out->kind = relay->terminated ? RELAY_KILL : RELAY_SIGNAL;
		relay->terminated = true;
	}
	return true;
}

static int patience_ms(const struct relay *relay)
{
	const struct redactor *screen = &relay->flows[SCREEN].redactor;
	int64_t left_ms = relay->kill_sent ? INT_MAX : relay->deadline_ms - clock_now_ms();

	/* A shell's `fg` sends no signal to a job that is running. */
	if (relay->pty.has_keyboard && !relay->pty.raw)
		left_ms = MIN(left_ms, BACKGROUND_MS);
	if (screen->word.len > screen->shown || relay->pty.by_line)
		left_ms = MIN(left_ms, QUIET_MS);
	return (int)MAX(0, MIN(left_ms, INT_MAX));
}

int relay_wait(struct relay *relay, int watch, struct relay_event *out, struct error *err)
{
	for (;;) {
		struct pollfd fds[FLOW_COUNT + 2] = { [FLOW_COUNT] = { watch, POLLIN, 0 },
						      { relay->signals, POLLIN, 0 } };
		struct flow *screen = &relay->flows[SCREEN];

		if (relay->limit && !relay->kill_sent) {
			relay->kill_sent = true;
			*out = (struct relay_event){ RELAY_KILL, SIGKILL };
			return 0;
		}
		for (int i = 0; i < FLOW_COUNT; i++)
			fds[i] = interest(relay, &relay->flows[i]);
		int ready = poll(fds, ARRAY_LEN(fds), patience_ms(relay));
		if (ready < 0 && errno != EINTR)
			return error_set(err, errno, "poll");
		if (ready == 0 && !screen->waiting.len)
			redactor_pause(&screen->redactor, &screen->waiting);
		if (!relay->pty.raw)
			pty_take(&relay->pty);
		for (int i = 0; i < FLOW_COUNT; i++) {
			if (fds[i].revents && fds[i].events == POLLOUT)
				drain(&relay->flows[i]);
			else if (fds[i].revents)
				fill(relay, &relay->flows[i]);
		}
		if (fds[FLOW_COUNT + 1].revents && take_signal(relay, out))
			return 0;
		/* A workload that has ended in time is not late because we were slow to look. */
		if (!relay->limit && clock_now_ms() >= relay->deadline_ms &&
		    !(fds[FLOW_COUNT].revents & POLLHUP))
			relay->limit = LIMIT_TIMEOUT;
		else if (fds[FLOW_COUNT].revents) {
			*out = (struct relay_event){ RELAY_READY, 0 };
			return 0;
		}
	}
}

/* Returns false if we were told to end, or if after a timeout nobody is reading. */
static bool deliver(struct relay *relay, struct flow *flow)
{
	while (flow->waiting.len) {
		struct pollfd fds[] = { { flow->to, POLLOUT, 0 }, { relay->signals, POLLIN, 0 } };
		struct relay_event event;

		if (poll(fds, ARRAY_LEN(fds), relay->limit == LIMIT_TIMEOUT ? LAST_WORDS_MS : -1) ==
		    0)
			return false;
		if (fds[0].revents)
			drain(flow);
		else if (take_signal(relay, &event) &&
			 (event.signo == SIGINT || event.signo == SIGTERM || event.signo == SIGHUP))
			return false;
	}
	return true;
}

/* An editor puts the screen back just before it stops, and that must arrive before the shell's
 * prompt. Its background jobs could go on writing for ever. */
static void flush_screen(struct relay *relay)
{
	struct flow *screen = &relay->flows[SCREEN];

	for (int reads = 0; reads < FLUSH_READS && screen->from >= 0; reads++)
		if (!deliver(relay, screen) || !fill(relay, screen))
			break;
	redactor_pause(&screen->redactor, &screen->waiting);
	deliver(relay, screen);
}

bool relay_suspend(struct relay *relay)
{
	sigset_t stop, old;

	if (!relay->stop_asked && !relay->pty.raw)
		return false;
	flush_screen(relay);
	pty_give_back(&relay->pty);
	sigemptyset(&stop);
	sigaddset(&stop, SIGTSTP);
	/* Ctrl-Z was meant for our whole job. A workload that stops itself gets to stop only us. */
	kill(relay->stop_typed ? 0 : getpid(), SIGTSTP);
	sigprocmask(SIG_UNBLOCK, &stop, &old);
	sigprocmask(SIG_SETMASK, &old, NULL);
	relay->stop_asked = relay->stop_typed = false;
	pty_take(&relay->pty);
	return true;
}

static void deliver_all(struct relay *relay, struct flow *flow)
{
	while (deliver(relay, flow) && flow->from >= 0)
		if (!fill(relay, flow))
			end_flow(flow);
}

enum limit relay_finish(struct relay *relay)
{
	/* The screen first: a terminal in its own modes would add a second \r to each line. */
	deliver_all(relay, &relay->flows[SCREEN]);
	pty_give_back(&relay->pty);
	deliver_all(relay, &relay->flows[OUTPUT]);
	deliver_all(relay, &relay->flows[ERRORS]);
	return relay->limit;
}

void relay_report_loss(const struct relay *relay, struct launch_result *result)
{
	for (int stream = OUTPUT; stream <= ERRORS; stream++) {
		int errnum = relay->flows[stream].errnum;

		/* A reader that left, or a stream that was closed, wanted no more. */
		if (errnum == 0 || errnum == EPIPE || errnum == ECONNRESET || errnum == EBADF)
			continue;
		/* A limit that ended the workload is the greater news. */
		if (result->exit_code && *result->message)
			return;
		snprintf(result->message, sizeof(result->message),
			 "cannot write the workload's %s: %s",
			 stream == OUTPUT ? "output" : "errors", strerror(errnum));
		result->exit_code = result->exit_code ?: 125;
	}
}

void relay_close(struct relay **pointer)
{
	auto_free struct relay *relay = take_ptr(pointer);
	struct signalfd_siginfo info;

	if (!relay)
		return;
	pty_close(&relay->pty);
	for (struct flow *flow = relay->flows; flow < relay->flows + FLOW_COUNT; flow++) {
		end_flow(flow);
		fd_close(&flow->pipe_end);
		strbuf_free(&flow->waiting);
	}
	for (int i = 0; i < 3; i++)
		fd_close(&relay->inner_pipes[i]);
	if (relay->signals < 0)
		return;
	/* What is still pending was meant for the workload. */
	while (read(relay->signals, &info, sizeof(info)) > 0)
		;
	sigprocmask(SIG_SETMASK, &relay->old_mask, NULL);
	close(relay->signals);
}
