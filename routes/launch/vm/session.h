// SPDX-License-Identifier: 0BSD
/* The host's side of a job: hands it to a guest that is ready, and stands in for the workload. */
#pragma once

#include "routes/launch/launch.h"
#include "routes/launch/vm/qemu.h"

/* As launch_run(). QEMU has ended by the time this returns 0. SIGPIPE must be ignored. */
int session_run(const struct launch_request *request, const struct machine *machine,
		struct qemu *qemu, struct launch_result *out, struct error *err);
