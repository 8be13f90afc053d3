// SPDX-License-Identifier: 0BSD
/* The child that stands between the supervisor and runsc. `runsc run` passes no signal on and owns
 * no terminal, so the keeper does both; and it clears up even if the supervisor is killed. */
#pragma once

#include <signal.h>

#include "routes/launch/gvisor/bundle.h"
#include "routes/launch/limits.h"

/* Ends the sandbox at once. Any other signal to the keeper goes to the workload. */
enum { KEEPER_END = SIGALRM };

struct keeper_request {
	struct bundle_request bundle;
	const char *runsc;
	const struct limits *limits;
	const int *streams;
	int terminal; /* or -1 */
};

/* The keeper's last words. */
struct keeper_report {
	bool started;
	int status;	/* as from waitpid() */
	int exec_errno; /* if the workload's program could not be executed */
	struct error err;
};

/* Returns the keeper's pid. One struct keeper_report can be read from `*report` as it ends. */
pid_t runsc_keeper_start(const struct keeper_request *request, int *report, struct error *err);
