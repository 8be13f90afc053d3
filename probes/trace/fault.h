// SPDX-License-Identifier: 0BSD
/* Failures that the user asks for, to see how a program copes. An aid, and no security boundary:
 * paths are matched by name, and the process can change them once they have been read. */
#pragma once

#include "base/error.h"
#include "probes/trace/locus.h"

struct fault {
	char *text; /* as the user wrote it */
	struct strlist calls;
	int errnum;
	struct strlist paths; /* the one path, as written and with its links followed; or none */
	uint64_t hits;
};

/* Reads CALL=ERRNO or CALL=ERRNO:PATH. A call stands for its twins too: open for openat, and so on.
 * Release `out` with fault_free(), on failure too. */
int fault_parse(const char *text, struct fault *out, struct error *err);
/* Whether the call is the fault's, and names its path or something below it. */
bool fault_matches(const struct fault *fault, struct locus *locus, const struct trace_call *call);
void fault_free(struct fault *fault);
