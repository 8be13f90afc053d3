// SPDX-License-Identifier: 0BSD
/* The one module that forks, applies deadlines and reaps. */
#include "base/child.h"

#include <dirent.h>
#include <fcntl.h>
#include <signal.h>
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

static void become_throwaway(pid_t parent)
{
	/* A limit of 1 also stops a piped core_pattern, which ignores 0 (fs/coredump.c). */
	struct rlimit no_core = { 1, 1 };
	int null = open("/dev/null", O_RDWR);

	setrlimit(RLIMIT_CORE, &no_core);
	setsid();
	prctl(PR_SET_PDEATHSIG, SIGKILL);
	/* 0 is a parent outside our PID namespace. */
	if (getppid() != parent && getppid() != 0)
		_exit(125);
	for (int fd = 0; fd <= STDERR_FILENO; fd++)
		if (null < 0 || dup2(null, fd) < 0)
			close(fd);
	if (null > STDERR_FILENO)
		close(null);
}

pid_t child_fork(enum child_kind kind, struct error *err)
{
	pid_t parent = getpid();

	before_fork();
	pid_t pid = fork();
	if (pid < 0)
		return error_set(err, errno, "cannot fork");
	if (pid > 0)
		return pid;
	reset_signals(kind == CHILD_SUBJECT);
	if (kind == CHILD_THROWAWAY)
		become_throwaway(parent);
	return 0;
}

pid_t child_clone(unsigned long flags, struct error *err)
{
	before_fork();
	pid_t pid = (pid_t)syscall(SYS_clone, flags | SIGCHLD, NULL, NULL, NULL, NULL);
	if (pid < 0)
		return error_set(err, errno, "clone");
	if (pid == 0)
		reset_signals(false);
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
	void *shared = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);

	if (shared == MAP_FAILED)
		return error_set(err, errno, "cannot map memory for a child");
	memcpy(shared, result, size);
	pid_t pid = child_fork(CHILD_THROWAWAY, err);
	if (pid == 0) {
		job(context, shared);
		_exit(0);
	}
	int waited = pid < 0 ? -1 : child_wait(pid, timeout_ms, out, err);
	memcpy(result, shared, size);
	munmap(shared, size);
	return waited;
}

int child_exit_code(int status)
{
	return WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
}
