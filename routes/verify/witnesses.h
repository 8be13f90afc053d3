// SPDX-License-Identifier: 0BSD
/* What two stacks of filters do with one call, over arguments chosen to take every branch. */
#pragma once

#include "probes/state/filters.h"

/* How far a call gets. */
enum passage {
	PASSAGE_DENIED,
	PASSAGE_ASKS /* a tracer or a supervisor decides */,
	PASSAGE_ALLOWED
};

struct call_behaviour {
	enum passage least, most;
	uint32_t refusal; /* an action that goes with `least` */
};

struct call_contrast {
	struct call_behaviour intended, effective;
	bool looser, tighter;	     /* for some arguments */
	struct seccomp_data witness; /* arguments that get further than intended */
	bool incomplete;	     /* there were too many branches to take them all */
};

/* Each comparison that either stack makes on an argument yields values on both sides of it, and
 * those are tried in turn. That covers what libseccomp writes; a filter that does arithmetic on
 * arguments may have branches that are missed. An empty stack allows everything. */
struct call_contrast call_contrast(const struct filter *intended, const struct filter *effective,
				   uint32_t arch, int number);
