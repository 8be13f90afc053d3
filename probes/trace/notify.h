// SPDX-License-Identifier: 0BSD
/* The seccomp notification back end, for where ptrace is refused. It drives the same hooks, with
 * these differences:
 * - There is one task for each process, born at its first reported call, with no parent. Its `tid`
 *   is the thread that made the current call.
 * - Only enter() finds it stopped. leave() follows as soon as the call is let run, so `result`
 *   holds only for a call that was kept from running. A call that was withdrawn has no leave().
 * - executed(), signalled() and exiting() never come, and gone() may get TASK_STATUS_UNKNOWN.
 * - Where no pidfd can be had, a task lasts for one call, and gone() gets "" as `let_go`. */
#pragma once

#include "base/error.h"
#include "probes/trace/task.h"

/* Whether all four legs pass: a listener, handing it over, reading arguments and injecting a
 * result. If not, `err` names the first that does not. */
int notify_check(struct error *err);
/* Answers `listener` until our child `pid` ends, and returns its wait status, or -1. Whatever it
 * leaves running goes to a keeper (probes/trace/keeper.h). */
int notify_run(pid_t pid, int listener, const struct tracer_hooks *hooks, void *context,
	       struct error *err);
