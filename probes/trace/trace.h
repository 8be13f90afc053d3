// SPDX-License-Identifier: 0BSD
/* Runs a command under whichever back end works here, and tells what it does. */
#pragma once

#include "probes/trace/fault.h"
#include "probes/trace/ledger.h"

struct trace_request {
	char *const *argv;
	bool stdout_to_stderr;
	enum backend backend;
	bool needs_results; /* refuse a back end that cannot see them */
	/* Spares the look-up of the descriptor that a call works on, unless it failed. */
	bool brief;

	struct fault *faults; /* their hits are counted */
	size_t fault_count;
	bool dry_run;	       /* needs a ledger */
	struct ledger *ledger; /* filled in, unless NULL */

	/* Under ptrace, these hear of each step just before its event. All must be set, and must
	 * leave task->data alone. A call that is kept from running has no leave(). */
	const struct tracer_hooks *witness;
	void *witness_context;

	/* EVENT_BEGIN comes after the command has been forked, and before it is executed. */
	void (*receive)(void *context, const struct trace_event *event);
	void *context;
};

/* Returns -1 if the command was not started, or was lost track of. A command that fails, or cannot
 * be executed, is no error. It waits for any child, as tracer_run() does. */
int trace_run(const struct trace_request *request, struct trace_summary *out, struct error *err);
/* The same for a process that tracer_seize() has taken, and that is about to execute `argv`. */
int trace_seized(const struct trace_request *request, pid_t pid, struct trace_summary *out,
		 struct error *err);
