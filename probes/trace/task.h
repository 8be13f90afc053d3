// SPDX-License-Identifier: 0BSD
/* A thread under observation, and the hooks through which either back end reports on it. */
#pragma once

#include <signal.h>
#include <stdbool.h>
#include <stdint.h>

#include "probes/arch.h"
#include "probes/trace/calls.h"

/* A file in memory, which an open that is kept from running returns in place of the real one. */
struct stand_in {
	bool wanted, close_on_exec;
	uint64_t empty_text; /* the address of any NUL in the task's memory */
	int content;	     /* a file of ours to fill it from, or -1. The hooks close it. */
};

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
	bool trapped; /* from leave() on: a filter sent SIGSYS for it, and `result` means nothing */
	struct stand_in stand_in;
	char unlisted_name[32];
};

enum { TASK_STATUS_UNKNOWN = -1 };

/* Every hook may be NULL. Under ptrace the task is stopped during each, except gone().
 * probes/trace/notify.h says how the other back end differs. */
struct tracer_hooks {
	/* `parent` is NULL for the first task, and for one whose parent was killed as it forked. */
	void (*born)(void *context, struct task *task, struct task *parent);
	/* Returns true to keep the call from running; it then returns task->result, or the stand-in
	 * if one is wanted. */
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

	/* No task may run unobserved. One that would be let go is kept, or else killed: when it
	 * outlives the command, and when heptad dies. */
	bool never_let_go;
	/* `leave` needs nothing of the stopped task, so the task runs on meanwhile. Its next call
	 * still waits for the hook to return. */
	bool leave_runs_alongside;
};

/* The reason for letting go of a task that outlives the command. */
const char *task_outliving_reason(const struct tracer_hooks *hooks) NEVER_NULL;

/* Names and shapes by number, native and 32-bit, filled in as they are met. A zeroed one is ready.
 */
struct call_table {
	struct known_call {
		char name[32];
		const struct call_shape *shape;
	} calls[2][ARCH_CALL_LIMIT];
};

/* Makes `call` the task's current one. A 32-bit call is given the name and the arguments of its
 * native twin where they differ: socketcall(SYS_CONNECT, ...) becomes connect(...). */
void task_begin_call(struct task *task, const struct arch_registers *call,
		     struct call_table *table);
/* tracee_decode() on the task's call. */
void task_decode(const struct task *task, struct attempt *out);
/* Copies the stand-in's content, if it has any, into the file behind `fd`. */
void task_fill_stand_in(const struct task *task, int fd);
