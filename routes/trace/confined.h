// SPDX-License-Identifier: 0BSD
/* Launches a workload with a tracer on it, to tell what the sandbox refuses. */
#pragma once

#include "routes/launch/launch.h"
#include "routes/trace/denials.h"

enum { CONFINED_REFUSAL_LIMIT = 256 };

/* Hears of each distinct refusal as it happens. It runs in the tracer's own process, where `fd` is
 * a copy of our standard error. */
typedef void confined_teller(int fd, const struct denial *denial);

/* launch_run(), whose before_exec hook it takes. `out_trace` gets {refusals: [...], allow: [...],
 * notes: [...]}: the distinct refusals, the lines that would allow them, and what was not seen. If
 * the workload cannot be traced, it does not start. */
int confined_run(const struct launch_request *launch, confined_teller *tell,
		 struct launch_result *out, json_t **out_trace, struct error *err);
