// SPDX-License-Identifier: 0BSD
/* The seccomp filter for a call policy. */
#pragma once

#include <linux/filter.h>

#include "routes/intent/calls.h"

/* A zeroed one is no filter. */
struct filter {
	struct sock_filter *code;
	size_t length;
};

/* Compiles with libseccomp, which takes several times as long as a whole launch. */
int filter_compile(const struct call_policy *policy, struct filter *out, struct error *err);
/* Replaces the policy's compiled filter by one that gives the same answers and loads faster. This
 * costs more than one launch saves, so it is for the build. */
int filter_shorten(const struct call_policy *policy, struct filter *filter, struct error *err);
/* The policy's filter; for the usual ones, the short copy that was compiled with heptad. */
int filter_for(const struct call_policy *policy, struct filter *out, struct error *err);
/* Needs no_new_privs. Returns -1 with errno set. Fit for a launch child. */
int filter_load(const struct filter *filter);
void filter_free(struct filter *filter);
