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
/* The same program; for the usual policies, from the copy that was compiled with heptad. */
int filter_for(const struct call_policy *policy, struct filter *out, struct error *err);
/* Needs no_new_privs. Returns -1 with errno set. Fit for a launch child. */
int filter_load(const struct filter *filter);
void filter_free(struct filter *filter);
