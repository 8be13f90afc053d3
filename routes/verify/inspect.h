// SPDX-License-Identifier: 0BSD
/* The job behind `heptad inspect` and the Inspect screen. */
#pragma once

#include "routes/verify/report.h"

struct intent;

struct inspect_request {
	pid_t pid;
	/* An intent file, an OCI config.json or a systemd unit. With neither this nor `intent`, the
	 * intent that `heptad run` recorded is used, and failing that, each process's parent. */
	const char *intent_file;
	const struct intent *intent;
	bool alone; /* leave out descendants */
	/* Leave filters unread. Reading one stops its process for a moment, so whatever refreshes
	 * on a timer should set this unless the tree has changed. */
	bool no_attach;
};

/* ESRCH if the process is gone. Release `out` with inspect_report_free(); after a failure it is
 * empty. */
int inspect_run(const struct inspect_request *request, struct inspect_report *out,
		struct error *err);
