// SPDX-License-Identifier: 0BSD
/* Turns either back end's hooks into events, and applies the request's faults and dry run. */
#pragma once

#include "probes/trace/trace.h"

/* The context of the hooks. */
struct stream {
	const struct trace_request *request;
	struct trace_summary summary;
	struct locus locus;
	bool got_further; /* some call other than an exec was seen */
};

struct tracer_hooks stream_open(const struct trace_request *request, enum backend backend,
				struct stream *out);
void stream_close(struct stream *stream);
