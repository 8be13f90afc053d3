// SPDX-License-Identifier: 0BSD
/* The one stream of events that both back ends feed. */
#pragma once

#include "base/json.h"
#include "base/strlist.h"
#include "probes/trace/task.h"

enum backend { BACKEND_ANY, BACKEND_PTRACE, BACKEND_NOTIFY };

enum outcome {
	OUTCOME_UNKNOWN, /* it was let run, and what it returned was not seen */
	OUTCOME_OK,
	OUTCOME_FAILED,
	OUTCOME_INJECTED, /* it never ran: a fault answered it */
	OUTCOME_WITHHELD, /* it never ran: a dry run answered it */
};

struct trace_begin {
	enum backend backend;
	char *const *argv;
	const char *ptrace_refusal; /* why ptrace is not the back end, or NULL */
	struct strlist blind_spots; /* sentences */
};

/* One of the two paths that a call can name. */
struct trace_path {
	char *given; /* as the process passed it; NULL for a descriptor, or if it was unreadable */
	bool resolved; /* otherwise the attempt holds the path as given */
	bool existed;  /* just before a call that creates or removes; known only with a ledger */
};

struct trace_call {
	/* Paths are absolute, and begin with the process's root where it has changed that. A Unix
	 * socket's path is in `path` too. */
	struct attempt attempt;
	struct trace_path path, path2;
	bool unreadable;    /* a string or an address that it points to could not be read */
	bool served_within; /* the run itself listens on that TCP port; known only with a ledger */
	enum outcome outcome;
	int64_t result; /* minus the errno for a failure; meaningless for OUTCOME_UNKNOWN */
};

struct trace_summary {
	enum backend backend;
	int status;    /* the command's wait status */
	bool executed; /* false if it is known that the command could not be started */
	uint64_t processes, let_go, calls, unreadable, outcomes[OUTCOME_WITHHELD + 1];
};

enum event_kind { EVENT_BEGIN, EVENT_SYSCALL, EVENT_SIGNAL, EVENT_EXIT };

/* What it points to lasts only until the receiver returns. */
struct trace_event {
	enum event_kind kind;
	/* NULL for EVENT_BEGIN. Under ptrace it is still stopped at a signal and, if the request
	 * has a witness or is brief, at a call whose outcome is known. */
	const struct task *task;
	const struct trace_begin *begin;
	const struct trace_call *call;
	const siginfo_t *signal;
	int status;	    /* EVENT_EXIT: a wait status, or TASK_STATUS_UNKNOWN */
	const char *let_go; /* EVENT_EXIT: why it is traced no further, if it has not just ended */
};

/* Whether it works on the descriptor of a file in memory, such as a stand-in. */
bool trace_call_is_in_memory(const struct trace_call *call);

/* "ptrace" or "notify". */
const char *backend_name(enum backend backend);
/* "unknown", "ok", "failed", "injected" or "withheld". */
const char *outcome_name(enum outcome outcome);

/* One line, with its newline. The caller frees it. */
char *trace_event_to_json_line(const struct trace_event *event);
json_t *trace_event_to_json(const struct trace_event *event);
json_t *trace_summary_to_json(const struct trace_summary *summary);
