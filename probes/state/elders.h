// SPDX-License-Identifier: 0BSD
/* Finds namespaces that a sandbox joined, and did not get new. Private to probes/state/. */
#pragma once

#include "probes/state/processes.h"
#include "probes/state/snapshot.h"

/* Sets `elder` for each namespace whose oldest member in sight belongs to another sandbox. An empty
 * `list` is read if it is needed. */
void elders_find(struct process_list *list, struct snapshot *snapshot);
