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
	/* Leave filters and the peers of sockets unread: reading a filter stops its process for a
	 * moment. */
	bool no_attach;
	/* For a refresh: a process whose filters this report read is not stopped again. */
	const struct inspect_report *earlier;
	/* What a guest has said of itself; if NULL, its supervisor is asked. */
	const json_t *guest_snapshot;
};

/* ESRCH if the process is gone. Release `out` with inspect_report_free(); after a failure it is
 * empty. */
int inspect_run(const struct inspect_request *request, struct inspect_report *out,
		struct error *err);
