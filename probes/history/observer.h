// SPDX-License-Identifier: 0BSD
/* Turns a tracer's events into a history: which calls and deaths are incidents, which are routine,
 * and what counts as a complaint, as progress, or as recovery. */
#pragma once

#include "probes/history/history.h"

/* Their context is a struct history. They leave task->data alone, so other hooks can call them. */
extern const struct tracer_hooks observer_hooks;

/* Whether programs open this path for their own upkeep (locale, libraries), not for their work. */
bool observer_is_upkeep(const char *path);
