// SPDX-License-Identifier: 0BSD
/* The one module that forks, applies deadlines and reaps. */
#include "base/child.h"

#include <dirent.h>
#include <fcntl.h>
#include <signal.h>
#include <stddef.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>

#include "base/cleanup.h"
#include "base/clock.h"

/* A child that SIGKILL has not ended by now is stuck in the kernel, and is left behind. */
enum { KILL_GRACE_MS = 2000 };

/* In a child, the process that forked it. */
static pid_t forked_by;

/* With SIGCHLD ignored the kernel would reap for us and the status be lost. A handler that does
 * nothing takes the place of SIG_IGN, and marks it for a CHILD_SUBJECT to put back. */
static void was_ignored(UNUSED int signo)
{
}

static void before_fork(void)
{
	struct sigaction old, marker = { .sa_handler = was_ignored, .sa_flags = SA_RESTART };

	if (sigaction(SIGCHLD, NULL, &old) == 0 && old.sa_handler == SIG_IGN)
		sigaction(SIGCHLD, &marker, NULL);
	fflush(NULL);
}

static void reset_signals(bool keep_inherited)
{
	sigset_t none;

	for (int signo = 1; signo < NSIG; signo++) {
		struct sigaction old = { .sa_handler = SIG_DFL };

		if (keep_inherited)
			sigaction(signo, NULL, &old);
		signal(signo, old.sa_handler == SIG_IGN || old.sa_handler == was_ignored ? SIG_IGN
											 : SIG_DFL);
	}
	sigemptyset(&none);
	if (!keep_inherited)
		sigprocmask(SIG_SETMASK, &none, NULL);
}

static void forbid_core(void)
{
	/* A limit of 1 also stops a piped core_pattern, which ignores 0 (fs/coredump.c). */
	setrlimit(RLIMIT_CORE, &(struct rlimit){ 1, 1 });
}

static void leave_terminal(void)
{
	setsid();
}

static void die_with_parent(void)
{
	prctl(PR_SET_PDEATHSIG, SIGKILL);
}

static bool is_orphan(void)
{
	pid_t parent = getppid();

	/* 0 is a parent outside our PID namespace. */
	return parent > 0 && parent != forked_by;
}

static void check_parent(void)
{
	if (is_orphan())
		_exit(125);
}

static void silence(void)
{
	int null = open("/dev/null", O_RDWR);

	for (int fd = 0; fd <= STDERR_FILENO; fd++)
		if (null < 0 || dup2(null, fd) < 0)
			close(fd);
	if (null > STDERR_FILENO)
		close(null);
}

/* What makes a child a throwaway. A filter may kill for any of them, and filters are never taken
 * away, so a step that has killed one child is left out for all later ones. */
static struct {
	void (*take)(void);
	bool kills;
} steps[] = {
	{ .take = forbid_core },  { .take = leave_terminal }, { .take = die_with_parent },
	{ .take = check_parent }, { .take = silence },
};

/* In the child, `*taking` is the index of the step under way, or else their number. */
static pid_t fork_noting(enum child_kind kind, volatile size_t *taking, struct error *err)
{
	pid_t parent = getpid();

	before_fork();
	pid_t pid = fork();
	if (pid < 0)
		return error_set(err, errno, "cannot fork");
	if (pid > 0)
		return pid;
	forked_by = parent;
	reset_signals(kind == CHILD_SUBJECT);
	for (*taking = 0; kind == CHILD_THROWAWAY && *taking < ARRAY_LEN(steps); ++*taking)
		if (!steps[*taking].kills)
			steps[*taking].take();
	return 0;
}

pid_t child_fork(enum child_kind kind, struct error *err)
{
	size_t taking;

	return fork_noting(kind, &taking, err);
}

static bool has_killed(void (*take)(void))
{
	for (size_t i = 0; i < ARRAY_LEN(steps); i++)
		if (steps[i].take == take)
			return steps[i].kills;
	return false;
}

void child_try_prctl(int option, unsigned long value)
{
	if (!has_killed(die_with_parent))
		prctl(option, value, 0, 0, 0);
}

bool child_follow_parent(int signo)
{
	bool set = !has_killed(die_with_parent) && prctl(PR_SET_PDEATHSIG, signo) == 0;

	if (has_killed(check_parent))
		return false;
	if (is_orphan())
		kill(getpid(), signo);
	return set && getppid() == forked_by;
}

pid_t child_clone(unsigned long flags, struct error *err)
{
	pid_t parent = getpid();

	before_fork();
	pid_t pid = (pid_t)syscall(SYS_clone, flags | SIGCHLD, NULL, NULL, NULL, NULL);
	if (pid < 0)
		return error_set(err, errno, "clone");
	if (pid == 0) {
		forked_by = parent;
		reset_signals(false);
	}
	return pid;
}

void child_close_others(const int *kept, size_t count)
{
	DIR *open_fds = opendir("/proc/self/fd");

	if (!open_fds)
		return;
	for (const struct dirent *entry; (entry = readdir(open_fds));) {
		int fd = (int)strtol(entry->d_name, NULL, 10);
		bool keep = fd <= STDERR_FILENO || fd == dirfd(open_fds);

		for (size_t i = 0; i < count; i++)
			keep = keep || fd == kept[i];
		if (!keep)
			close(fd);
	}
	closedir(open_fds);
}

/* Returns the pid once reaped, 0 at the deadline, or -1. A pidfd would be simpler, but gVisor has
 * none and a filter may kill for asking. */
static pid_t reap_within(pid_t pid, int timeout_ms, int *status)
{
	int64_t deadline = clock_now_ms() + timeout_ms;
	sigset_t chld, old;
	pid_t reaped;

	sigemptyset(&chld);
	sigaddset(&chld, SIGCHLD);
	sigprocmask(SIG_BLOCK, &chld, &old);
	while ((reaped = waitpid(pid, status, WNOHANG)) == 0) {
		int64_t left_ms = deadline - clock_now_ms();

		if (left_ms <= 0)
			break;
		struct timespec nap = { .tv_nsec = MIN(left_ms, 250) * 1000000 };
		sigtimedwait(&chld, NULL, &nap);
	}
	sigprocmask(SIG_SETMASK, &old, NULL);
	return reaped;
}

void child_kill(pid_t pid)
{
	int status;

	if (pid <= 1)
		return;
	kill(-pid, SIGKILL);
	kill(pid, SIGKILL);
	reap_within(pid, KILL_GRACE_MS, &status);
}

int child_wait(pid_t pid, int timeout_ms, struct child_end *out, struct error *err)
{
	*out = (struct child_end){ 0 };
	pid_t reaped = timeout_ms < 0 ? (pid_t)TEMP_FAILURE_RETRY(waitpid(pid, &out->status, 0))
				      : reap_within(pid, timeout_ms, &out->status);
	if (reaped < 0)
		return error_set(err, errno, "cannot wait for process %d", pid);
	if (reaped == 0) {
		child_kill(pid);
		*out = (struct child_end){ .status = SIGKILL, .timed_out = true };
	}
	return 0;
}

int child_call(void (*job)(const void *context, void *result), const void *context, void *result,
	       size_t size, int timeout_ms, struct child_end *out, struct error *err)
{
	struct {
		size_t taking;
		_Alignas(max_align_t) char result[];
	} *shared = mmap(NULL, sizeof(*shared) + size, PROT_READ | PROT_WRITE,
			 MAP_SHARED | MAP_ANONYMOUS, -1, 0);
	int waited;

	if (shared == MAP_FAILED)
		return error_set(err, errno, "cannot map memory for a child");
	memcpy(shared->result, result, size);
	for (;;) {
		shared->taking = ARRAY_LEN(steps);
		pid_t pid = fork_noting(CHILD_THROWAWAY, &shared->taking, err);
		if (pid == 0) {
			job(context, shared->result);
			_exit(0);
		}
		waited = pid < 0 ? -1 : child_wait(pid, timeout_ms, out, err);
		if (waited < 0 || child_exit_code(out->status) != 128 + SIGSYS ||
		    shared->taking >= ARRAY_LEN(steps) || steps[shared->taking].kills)
			break;
		steps[shared->taking].kills = true;
	}
	memcpy(result, shared->result, size);
	munmap(shared, sizeof(*shared) + size);
	return waited;
}

int child_exit_code(int status)
{
	return WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
}
