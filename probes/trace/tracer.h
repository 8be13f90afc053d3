// SPDX-License-Identifier: 0BSD
/* The ptrace back end. It follows children and threads, adds no filter, and lets go of a process
 * rather than change what it does: before an exec that would gain privilege, and before another
 * tracer takes hold. If heptad dies, the kernel detaches and the tracees run on. */
#pragma once

#include <signal.h>
#include <stdbool.h>
#include <stdint.h>

#include "base/error.h"
#include "probes/trace/calls.h"

/* One thread. Its call stays readable after it has returned, until the next one begins. */
struct task {
	pid_t tid, tgid;
	void *data; /* the hooks' own */

	uint32_t arch; /* AUDIT_ARCH_* */
	uint64_t number, args[6];
	const char *call; /* its name; "" before the first */
	const struct call_shape *shape;
	bool in_call;
	int64_t result; /* from leave() on: the value, or minus the errno */
};

/* Every hook may be NULL. The task is stopped during each, except gone(). */
struct tracer_hooks {
	/* `parent` is NULL for the first task, and for one whose parent was killed as it forked. */
	void (*born)(void *context, struct task *task, struct task *parent);
	/* Returns true to keep the call from running; it then returns task->result. */
	bool (*enter)(void *context, struct task *task);
	/* A call that a signal interrupted, and that may be restarted, has the result -EINTR. */
	void (*leave)(void *context, struct task *task);
	/* Between enter() and leave() of an exec that worked. The old arguments are gone. */
	void (*executed)(void *context, struct task *task);
	void (*signalled)(void *context, struct task *task, const siginfo_t *info);
	/* The last look at its memory and /proc folder. It may not come after SIGKILL. */
	void (*exiting)(void *context, struct task *task, int status);
	/* It ended with that wait status; or, if `let_go` gives a reason, it is no longer traced.
	 */
	void (*gone)(void *context, struct task *task, int status, const char *let_go);
};

/* Whether asking for ptrace is safe under our own filters. If not, `err` says why. */
int tracer_check(struct error *err);
/* Takes hold of a process that waits to be released, such as a subject at its gate. */
int tracer_seize(pid_t pid, struct error *err);
/* Serves events until the seized process ends, then lets go of whatever it left running. It waits
 * for any child, so the caller must have no other whose status it needs. Returns the wait status;
 * or -1, also when the process was let go and is not our child. */
int tracer_run(pid_t pid, const struct tracer_hooks *hooks, void *context, struct error *err);

/* tracee_decode() on the task's call. */
void task_decode(const struct task *task, struct attempt *out);
