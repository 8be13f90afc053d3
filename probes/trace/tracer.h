// SPDX-License-Identifier: 0BSD
/* The ptrace back end. It follows children and threads, adds no filter, and lets go of a process
 * rather than change what it does: before an exec that would gain privilege, and before another
 * tracer takes hold. If heptad dies, the kernel detaches and the tracees run on. */
#pragma once

#include "base/error.h"
#include "probes/trace/task.h"

/* Whether asking for ptrace is safe under our own filters. If not, `err` says why. */
int tracer_check(struct error *err);
/* Takes hold of a process that waits to be released, such as a subject at its gate. */
int tracer_seize(pid_t pid, struct error *err);
/* The same for hooks that never let go: the kernel kills the tracees if heptad dies. */
int tracer_seize_for_good(pid_t pid, struct error *err);
/* Serves events until the seized process ends, then lets go of whatever it left running. It waits
 * for any child, so the caller must have no other whose status it needs. Returns the wait status;
 * or -1, also when the process was let go and is not our child. */
int tracer_run(pid_t pid, const struct tracer_hooks *hooks, void *context, struct error *err);
