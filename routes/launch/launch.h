// SPDX-License-Identifier: 0BSD
/* Runs a workload under an intent, to its end.
 *
 * The calling process becomes the supervisor: it blocks, relays streams and forwards signals, and
 * if it dies so does the workload. SIGTERM cancels (the workload gets it, and SIGKILL on a second
 * one). A front end that must stay responsive calls this in a child, and reports from the hooks. */
#pragma once

#include "routes/route.h"

/* `workload` is its pid as the caller sees it. Returning -1 fails the launch: nothing runs. */
typedef int launch_hook(void *context, pid_t workload, struct error *err);

struct launch_request {
	const struct intent *intent;
	char *const *argv;
	/* Three descriptors for input, output and error; NULL for 0, 1 and 2. Any that is a
	 * terminal is relayed through a private pty. */
	const int *streams;
	/* Above 2: execute this descriptor instead of looking argv[0] up inside. It does not stay
	 * open. A dynamic program still needs its libraries to be in view. */
	int program_fd;
	/* Kept open under the same numbers, like `keep-fd`, even if they are close-on-exec here. */
	struct numbers extra_fds;

	/* Runs while the workload is fully confined and waits to call execve. A tracer seizes it
	 * here, from a process forked for the purpose, which may outlive the hook. */
	launch_hook *before_exec;
	/* Runs while it is stopped just after execve, before its first instruction: the moment for
	 * a snapshot. Where ptrace is refused or taken this runs before execve instead, when the
	 * command line is still heptad's, and close-on-exec descriptors are still open. */
	launch_hook *at_exec;
	/* For a workload that heptad cannot see into: the state that the guest's init reported. */
	void (*guest_state)(void *context, const json_t *snapshot);
	void *context;
};

enum limit {
	LIMIT_NONE,
	LIMIT_TIMEOUT,
	LIMIT_OUTPUT,
	LIMIT_MEMORY, /* the kernel killed a process for it */
	LIMIT_PIDS,   /* a fork was refused */
};

struct launch_result {
	const char *route;
	int exit_code; /* as a shell gives it: 128 + N for a signal, and 126 or 127 */
	int signo;     /* the signal that ended the workload, or 0 */
	enum limit limit;
	bool never_ran; /* execve failed, or the time ran out before it */
	int64_t elapsed_ms;
	char message[512]; /* for the user, or empty: why execve failed, or which limit fired */
};

/* Returns -1 if the workload never started (plan_make() then explains), or was lost track of. */
int launch_run(const struct launch_request *request, struct launch_result *out, struct error *err);

/* Refuses what no route may serve: an unwaived way to exfiltrate, a descriptor that is not the
 * caller's. launch_run() and plan_make() both begin with it. */
void launch_vet(const struct intent *intent, struct assessment *refusal);

/* "timeout", "max-output", "memory" or "pids", as the intent's keys; NULL for LIMIT_NONE. */
const char *limit_name(enum limit limit);
/* Fills in exit_code and signo from a wait status, and the message for a limit that fired. */
void launch_result_set(struct launch_result *result, const struct intent *intent, int status,
		       enum limit limit);
/* What --report saves, with tokens masked. Resolve `intent` before the launch: afterwards, its
 * paths lead wherever the workload made them. `refusal` is NULL unless the launch failed. */
json_t *launch_report(const struct intent *intent, char *const *argv,
		      const struct launch_result *result, const char *refusal);
