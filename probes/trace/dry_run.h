// SPDX-License-Identifier: 0BSD
/* Keeps a run from changing files and making connections. An aid, and no security boundary. */
#pragma once

#include "probes/trace/ledger.h"
#include "probes/trace/locus.h"

/* Whether the call must not run. If so, task->result or task->stand_in says what it returns.
 * `ledger` tells what the run believes it has created so far. */
bool dry_run_withholds(struct locus *locus, const struct ledger *ledger,
		       const struct trace_call *call, struct task *task);
