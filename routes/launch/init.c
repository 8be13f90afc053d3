// SPDX-License-Identifier: 0BSD
/* The sandbox's init: starts the workload, passes signals on, reaps, and leaves nothing behind. It
 * is the child of a raw clone, so it must not use raise(), abort() or stdio's streams. */
#include <fcntl.h>
#include <poll.h>
#include <sched.h>
#include <signal.h>
#include <sys/capability.h>
#include <sys/param.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/wait.h>

#include "base/child.h"
#include "base/clock.h"
#include "base/file.h"
#include "base/tree.h"
#include "routes/launch/sandbox.h"

struct init {
	const struct sandbox *box;
	pid_t workload;
	int channel, signals;
	int status; /* the workload's, once it has ended */
	bool ended, orphaned;
};

static void tell(const struct init *init, int kind, int status)
{
	struct notice notice = { kind, status };

	send(init->channel, &notice, sizeof(notice), MSG_NOSIGNAL | MSG_DONTWAIT);
}

/* Returns false once no child is left. */
static bool reap(struct init *init, int options)
{
	int status;
	pid_t pid;

	for (; (pid = waitpid(-1, &status, options | __WALL)) > 0; options |= WNOHANG) {
		if (pid == init->workload && WIFSTOPPED(status)) {
			tell(init, NOTICE_STOPPED, status);
		} else if (pid == init->workload) {
			init->status = status;
			init->ended = true;
		}
	}
	return pid == 0;
}

/* What a terminal would send goes to the whole job, as it would from there. */
static void pass_on(const struct init *init, int signo)
{
	bool to_job = signo == SIGINT || signo == SIGQUIT || signo == SIGTSTP || signo == SIGCONT;

	if (!to_job || kill(-init->workload, signo) < 0)
		kill(init->workload, signo);
}

/* Returns false if the supervisor is gone, or wants an end. */
static bool take_order(struct init *init)
{
	int signo = 0;

	init->orphaned = recv(init->channel, &signo, sizeof(signo), 0) <= 0;
	if (init->orphaned || signo == SIGKILL)
		return false;
	pass_on(init, signo);
	return true;
}

/* The supervisor keeps the time too, but it can be stopped while the workload's children run on. */
static void serve(struct init *init)
{
	uint64_t timeout_ms = init->box->intent->timeout_ms;
	int64_t deadline = timeout_ms ? clock_now_ms() + (int64_t)timeout_ms : INT64_MAX;
	struct pollfd fds[] = { { init->channel, POLLIN, 0 }, { init->signals, POLLIN, 0 } };
	struct signalfd_siginfo info;

	while (reap(init, WNOHANG | WUNTRACED) && !init->ended) {
		int64_t left_ms = deadline - clock_now_ms();

		if (left_ms <= 0) {
			tell(init, NOTICE_TIMED_OUT, 0);
			return;
		}
		if (poll(fds, ARRAY_LEN(fds), (int)MIN(left_ms, INT_MAX)) < 0 && errno != EINTR)
			return;
		if (fds[0].revents && !take_order(init))
			return;
		if (fds[1].revents && read(init->signals, &info, sizeof(info)) == sizeof(info) &&
		    info.ssi_signo == SIGHUP && !(init->box->namespaces & CLONE_NEWPID)) {
			init->orphaned = true;
			return;
		}
	}
}

/* As a subreaper we inherit each generation when the one before it dies. */
static bool kill_children(void)
{
	char list[4096], *end;

	if (file_read_line(AT_FDCWD, "/proc/thread-self/children", list, sizeof(list)) < 0)
		return false;
	/* A list that fills the buffer may end in half a number, which is somebody else's pid. */
	const char *safe = list + sizeof(list) - 16;
	for (char *next = list; *next && next < safe; next = end) {
		long pid = strtol(next, &end, 10);

		if (pid <= 0)
			break;
		kill((pid_t)pid, SIGKILL);
	}
	return true;
}

static void kill_everything(struct init *init)
{
	/* kill(-1) reaches every process in view, so the kernel must agree that they are ours. */
	if (init->box->namespaces & CLONE_NEWPID && getpid() == 1) {
		/* The kernel kills and reaps the rest when we exit. */
		if (!init->ended)
			kill(-1, SIGKILL);
		while (!init->ended && reap(init, 0))
			;
		return;
	}
	if (!init->ended)
		kill(init->workload, SIGKILL);
	kill(-init->workload, SIGKILL);
	while (reap(init, WNOHANG) && (kill_children() || !init->ended))
		reap(init, 0);
}

/* Keeps the channel, as descriptor 0, and only the privilege that killing the workload takes. */
static void shed(struct init *init, const sigset_t *signals)
{
	init->channel = dup2(init->box->channel, 0);
	if (close_range(1, ~0U, 0) < 0)
		for (long fd = 1, end = sysconf(_SC_OPEN_MAX); fd < end; fd++)
			close((int)fd);
	init->signals = signalfd(-1, signals, SFD_NONBLOCK);
	prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0);
	if (geteuid() == init->box->id.uid && init->box->intent->isolation != ISOLATION_NONE) {
		cap_t kept = cap_init();

		/* An unmapped uid reads as nobody's, so the two may only seem to be the same. */
		if (init->box->namespaces & CLONE_NEWUSER) {
			cap_set_flag(kept, CAP_PERMITTED, 1, (cap_value_t[]){ CAP_KILL }, CAP_SET);
			cap_set_flag(kept, CAP_EFFECTIVE, 1, (cap_value_t[]){ CAP_KILL }, CAP_SET);
		}
		cap_set_proc(kept);
		cap_free(kept);
	}
}

void init_main(const struct sandbox *box)
{
	struct init init = { .box = box, .status = SIGKILL };
	sigset_t signals;

	steps_take(box, false);
	sigemptyset(&signals);
	sigaddset(&signals, SIGCHLD);
	sigaddset(&signals, SIGHUP);
	sigprocmask(SIG_BLOCK, &signals, NULL);
	init.workload = child_clone(0, NULL);
	if (init.workload == 0) {
		steps_take(box, true);
		program_execute(box);
	}
	if (init.workload < 0) {
		step_failed(box, "clone", NULL);
		box->progress->failed = true;
		_exit(125);
	}
	shed(&init, &signals);
	if (init.signals >= 0)
		serve(&init);
	kill_everything(&init);
	if (init.orphaned && box->scratch)
		tree_remove(AT_FDCWD, box->scratch);
	tell(&init, NOTICE_ENDED, init.status);
	_exit(0);
}
