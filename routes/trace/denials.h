// SPDX-License-Identifier: 0BSD
/* Picks the refusals out of a trace, each with its causes from the guide and, in a sandbox of ours,
 * the line of intent that would allow it. */
#pragma once

#include "guide/diagnosis.h"
#include "probes/history/history.h"
#include "probes/trace/trace.h"
#include "routes/trace/allowance.h"

/* What it points to lasts only until the receiver returns. */
struct denial {
	struct trace_event
		event; /* an EVENT_SYSCALL; the call has no name if a signal came alone */
	const struct diagnosis *diagnosis; /* it may hold no cause */
	char *allow;			   /* "ro = /srv/data", or NULL */
};

/* Set the first three fields, and zero the rest. */
struct denials {
	const struct intent *intent; /* resolved; NULL outside a sandbox of ours */
	void (*receive)(void *context, const struct denial *denial);
	void *context;

	uint64_t count;
	struct trace_request inner; /* the request as it was */
	struct tracer_hooks witness;
	struct history history;
	uint64_t seen;
};

/* Makes a run of the request report its refusals too. Its own receiver still gets every event. */
void denials_attach(struct denials *denials, struct trace_request *request);
void denials_free(struct denials *denials);

/* The syscall event, with "causes" as `why` gives them, and "allow". */
json_t *denial_to_json(const struct denial *denial);
