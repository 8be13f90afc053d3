// SPDX-License-Identifier: 0BSD
/* The seccomp filter of the notification back end, and the descriptor that hears from it. */
#pragma once

#include <linux/seccomp.h>
#include <stdbool.h>
#include <stdint.h>

#include "base/error.h"
#include "base/strlist.h"

/* Prepared before the fork, so that the child only has to load it. */
struct listener_plan {
	struct sock_filter *code;
	size_t length;
	int ours, theirs; /* the two ends of the socket over which the listener comes */
};

/* Every call is reported but the routine ones, such as read, mmap and fork; of those, the ones in
 * `also` are. Release `out` with listener_plan_free(), on failure too. */
int listener_plan_make(const struct strlist *also, struct listener_plan *out, struct error *err);
void listener_plan_free(struct listener_plan *plan);
/* Whether listener_install() will have to set no_new_privs. */
bool listener_needs_no_new_privs(void);

/* In the child, as a subject's prepare() whose context is the plan: loads the filter and hands the
 * listener over, or exits.
 */
void listener_install(void *context);
/* In the parent: the listener, or -1. */
int listener_receive(struct listener_plan *plan, struct error *err);

/* Takes the next notification. False if it was withdrawn meanwhile. */
bool listener_take(int listener, struct seccomp_notif *out);
/* Both are false if the caller no longer waits: it was interrupted, or killed. */
bool listener_continue(int listener, uint64_t id);
bool listener_answer(int listener, uint64_t id, int64_t result);
