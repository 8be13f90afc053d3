// SPDX-License-Identifier: 0BSD
/* Asks the inherited seccomp filters what they do with a call, without the call ever running.
 *
 * A filter sees the number and the six raw arguments and cannot follow a pointer, so any values
 * are safe to ask about. Only calls of the native architecture can be asked. An outer filter that
 * hands a call to a tracer or a supervisor counts as letting it pass. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct shadow_call {
	int number;
	uint64_t args[6];
};

enum shadow_verdict {
	SHADOW_UNKNOWN,
	SHADOW_PASSES, /* the call would reach the kernel */
	SHADOW_ERRNO,  /* a filter answers it */
	SHADOW_KILLS,  /* a filter sends SIGSYS */
};

struct shadow_answer {
	enum shadow_verdict verdict;
	int errnum;	/* SHADOW_ERRNO: the answer, which is 0 if the filter fakes success */
	bool catchable; /* SHADOW_KILLS: by SECCOMP_RET_TRAP, which a handler can survive */
	/* SHADOW_UNKNOWN, yet this much is known: the call passes, or is answered with ENOSYS. */
	bool passes_or_enosys;
	const char *reason; /* SHADOW_UNKNOWN: why; a string constant */
};

/* False only if the caller is known to have no filter. Never forks. */
bool shadow_filter_present(void);

/* With no filter loaded, every call passes and nothing is forked. Otherwise a batch costs one
 * throwaway child, and one more for each call that kills. */
void shadow_ask_all(const struct shadow_call *calls, size_t count, struct shadow_answer *out);
struct shadow_answer shadow_ask(int number, const uint64_t args[static 6]);
