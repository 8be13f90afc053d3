// SPDX-License-Identifier: 0BSD
/* Network failures that no call reports outright: a connect that fails later or never ends, a query
 * without a reply, and an error inside a netlink message. */
#pragma once

#include "probes/history/history.h"

/* To be shown every call that has returned. True if it recorded the call's failure itself. */
bool sockets_observe(struct history *history, struct process *process, const struct task *task);
/* The process is ending: whatever it still waits for has timed out. */
void sockets_abandon(struct history *history, struct process *process, pid_t tid);
