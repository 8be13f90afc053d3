// SPDX-License-Identifier: 0BSD
/* What a guest's init last said about its workload. The supervisor holds it in a memfd, where
 * `inspect` finds it. It is the guest's own word: a workload that owns that kernel can forge it. */
#pragma once

#include <sys/types.h>

#include "base/json.h"

/* Returns the descriptor to hold until there is a newer state, or -1. */
int vm_state_publish(const json_t *snapshot);
/* `pid` is the supervisor of a launch, or a process below it. Returns 1 with the snapshot's JSON
 * and its "taken_at", 0 if that is no launch by the vm route, or -1 if the guest has not spoken. */
int vm_guest_state(pid_t pid, json_t **out, struct error *err);
