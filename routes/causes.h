// SPDX-License-Identifier: 0BSD
/* Links an obstacle to the guide's cause. Only explanations are cached: whether a route fits is
 * rehearsed each time, and a launch checks each control as it applies it. */
#pragma once

#include "probes/report.h"
#include "routes/route.h"

/* The probes that explanations rest on: from the cache if its epoch is ours, else measured now. */
void causes_gather(struct probe_report *facts);
/* Sets obstacle->cause, if it is not set and the facts or a diagnosis can tell. */
void causes_explain(const struct probe_report *facts, struct obstacle *obstacle);
