// SPDX-License-Identifier: 0BSD
/* The system call policy: the lists that meaning_call() reads, and what varies between intents. */
#pragma once

#include "routes/intent/meaning.h"

/* Each closes a gap that the intent would otherwise leave, or opens what it asks for. */
enum call_option {
	/* The workload stands in for the owner of a writable folder, who may be root. */
	CALLS_NO_SETID = 1 << 0,
	CALLS_NO_SOCKETS = 1 << 1,  /* no network was asked for, and no namespace gives that */
	CALLS_NO_IPC = 1 << 2,	    /* the IPC namespace is the host's */
	CALLS_NO_DEBUGGER = 1 << 3, /* the PID namespace is the host's */
	CALLS_PLAIN_TCP = 1 << 4,   /* port rules apply, and Landlock sees only connect() on TCP */
	CALLS_MOUNT = 1 << 5,
	CALLS_CHROOT = 1 << 6,
	CALLS_HOSTNAME = 1 << 7,
	CALLS_PACKET = 1 << 8,
};

/* All that the filter depends on. The lists may be NULL. */
struct call_policy {
	unsigned options;
	const struct strlist *allowed, *denied;
};

struct call_policy call_policy_of(const struct intent *intent, const struct caller *caller);
enum call_verdict call_policy_verdict(const struct call_policy *policy, const char *name);
