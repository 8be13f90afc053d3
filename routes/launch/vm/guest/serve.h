// SPDX-License-Identifier: 0BSD
/* The guest's side of a job: starts the workload, carries its streams, and reaps. */
#pragma once

#include "routes/launch/vm/frame.h"
#include "routes/launch/vm/job.h"

/* Returns once the last frame is queued, or -1 if the workload never started. */
int serve_job(struct channel *channel, const struct job *job, struct error *err);
