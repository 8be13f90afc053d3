// SPDX-License-Identifier: 0BSD
/* How `inspect` learns the intent of a process that heptad launched. The supervisor holds the
 * record in a sealed memfd, so it ends with the launch and is out of the workload's reach. */
#pragma once

#include "routes/intent/meaning.h"
#include "routes/route.h"

struct launch_record {
	struct intent intent; /* resolved */
	const struct route *route;
	struct caller caller;
	/* This process and its direct children (the init) are heptad's own, and the intent does not
	 * describe them. The workload is everything below those. */
	pid_t supervisor;
	unsigned depth; /* of the pid that was asked about: 0 is the supervisor, 1 the init */
};

/* The calling process, as meaning.h wants it. */
struct caller caller_self(void);

/* Returns the descriptor to hold for as long as the launch lasts. */
int record_publish(const struct intent *intent, const struct route *route, struct error *err);

/* Looks at `pid` and its ancestors. A workload can make a record too, so only the outermost counts,
 * and only if its holder shares our namespaces and has no filter that we lack. Returns false if
 * there is none that we may read. Release `out` with record_free(). */
bool record_find(pid_t pid, struct launch_record *out);
void record_free(struct launch_record *record);
