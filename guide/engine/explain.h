// SPDX-License-Identifier: 0BSD
/* The cause of each refusal as it happens, for callers that run the tracer themselves. */
#pragma once

#include "guide/diagnosis.h"
#include "probes/history/observer.h"

/* Pass every tracer event to observer_hooks, with a zeroed struct history as their context. After
 * leave() or exiting(), this gives the walls behind what just failed; or false, if it was routine
 * or no wall explains it. Release `out` with diagnosis_free(), and the history with history_free().
 * `seen` starts at 0, and keeps track of what has been explained. */
bool explain_latest(struct history *history, uint64_t *seen, struct diagnosis *out);
