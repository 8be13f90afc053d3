// SPDX-License-Identifier: 0BSD
/* Inquiries into an attempt that is known only from text, as it would fare now. */
#pragma once

#include "probes/discriminators/inquiry.h"

struct reported_context {
	pid_t pid;	     /* whose facts to use; 0 for heptad's own */
	const char *program; /* who complained, or NULL */
	const char *text;    /* all that it said */
	struct memo *memo;
	struct layer *filters; /* that process's, newest first, where they could be read */
	size_t filter_count;
};

/* Reads the filters of `pid` back from the kernel, which takes real root and stops it for a moment.
 */
void reported_context_read_filters(struct reported_context *context);
void reported_context_free(struct reported_context *context);

/* `guessed` is set if a path did not exist as written, and a like one nearby was taken instead;
 * or if a port was. */
int inquiry_open_reported(const struct attempt *attempt, const struct reported_context *context,
			  struct inquiry *out, bool *guessed, struct error *err);
