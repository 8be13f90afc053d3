// SPDX-License-Identifier: 0BSD
/* Starts the job's command in the guest, with the intent's ids, capabilities and limits. */
#pragma once

#include "routes/launch/limits.h"
#include "routes/launch/vm/frame.h"
#include "routes/launch/vm/job.h"

/* The descriptors are the init's ends, and do not block. An output that is not in use is -1. */
struct workload {
	pid_t pid;
	int input, outputs[OUTPUTS];
	int exec_errno; /* if it is not 0, the process is gone */
	bool held;	/* stopped just after execve, until workload_release() */
	struct limits limits;
};

int workload_start(const struct job *job, struct workload *out, struct error *err);
void workload_release(struct workload *workload);
