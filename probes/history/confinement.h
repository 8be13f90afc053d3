// SPDX-License-Identifier: 0BSD
/* Copies the seccomp filters and Landlock rules that a watched process puts on itself. */
#pragma once

#include "probes/history/history.h"

/* To be shown every call that succeeded. */
void confinement_observe(struct history *history, struct process *process, const struct task *task);
