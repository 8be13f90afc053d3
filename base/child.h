// SPDX-License-Identifier: 0BSD
/* The one module that forks, applies deadlines and reaps. */
#pragma once

#include <stdbool.h>
#include <sys/types.h>

#include "base/error.h"

enum child_kind {
	/* Signal handlers and the mask are reset. */
	CHILD_PLAIN,
	/* The same, and no terminal, no standard streams, no core dump; it dies with its parent. */
	CHILD_THROWAWAY,
	/* Handlers are reset, but ignored and blocked signals stay so, as if heptad were not there.
	 */
	CHILD_SUBJECT,
};

struct child_end {
	int status; /* as from waitpid() */
	bool timed_out;
};

enum { CHILD_NO_DEADLINE = -1 };

/* Forks. Returns 0 in the child, which must leave by _exit() or exec. */
pid_t child_fork(enum child_kind kind, struct error *err);
/* A CHILD_PLAIN from a raw clone with CLONE_* `flags`. libc is not told, so in the child its cached
 * thread id is stale: raise(), abort() and the pthread functions must not be used there. */
pid_t child_clone(unsigned long flags, struct error *err);

/* In a child that will not exec: closes every descriptor above 2 but these, since a pipe that
 * stayed open would keep its other end waiting. It needs /proc; a filter may kill for close_range.
 */
void child_close_others(const int *kept, size_t count);

/* Reaps the child. At the deadline it is killed first, with the process group that it leads. */
int child_wait(pid_t pid, int timeout_ms, struct child_end *out, struct error *err);
/* Kills the child and the process group that it leads, and reaps it. */
void child_kill(pid_t pid);

/* Runs job(context, result) in a CHILD_THROWAWAY. The `size` bytes at `result` are shared, so what
 * the job stored comes back even if it was then killed. Only a failure to fork is an error. */
int child_call(void (*job)(const void *context, void *result), const void *context, void *result,
	       size_t size, int timeout_ms, struct child_end *out, struct error *err);

/* In a child: has `signo` sent to it when its parent dies, or at once if that has happened.
 * Returns whether the signal was set while the parent was seen to be alive. */
bool child_follow_parent(int signo);

/* prctl(), for a setting that a child can do without. It is left out once child_call() has seen a
 * filter kill for prctl(). */
void child_try_prctl(int option, unsigned long value);

/* A wait status as a shell gives it: the exit code, or 128 + the signal. */
int child_exit_code(int status);
