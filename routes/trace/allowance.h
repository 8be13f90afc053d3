// SPDX-License-Identifier: 0BSD
/* The line of intent that would let one call through. */
#pragma once

#include <limits.h>

#include "probes/trace/event.h"
#include "routes/intent/intent.h"

struct allowance {
	const char *key; /* NULL if the intent is not what stands in the way */
	char value[PATH_MAX];
	bool is_for_filter; /* the intent's seccomp filter is what refuses the call */
};

/* "ro = /srv/data", quoted as an intent file wants it; or NULL if no intent would take it. */
char *allowance_format(const struct allowance *allowance);

/* Whether the call has arguments that the default filter refuses, though it allows others. */
bool allowance_is_guarded(const struct attempt *attempt);
/* For a call that the intent's filter refuses, unless the C library does without it. */
struct allowance allowance_for_call(const struct intent *intent, const char *call, bool guarded);
/* For a call that failed in a sandbox made from the resolved `intent`. It consults the host's
 * files: a path that is missing there too is no refusal. */
struct allowance allowance_for_failure(const struct intent *intent, const struct trace_call *call);
