// SPDX-License-Identifier: 0BSD
/* Reads one task into a snapshot. Private to probes/state/. */
#pragma once

#include "base/index.h"
#include "probes/state/snapshot.h"
#include "probes/state/sockets.h"

struct capture {
	const struct snapshot_request *request;
	struct snapshot *snapshot;
	/* What has been stored in the snapshot's shared tables. */
	struct index namespaces, views, limits;
	struct socket_tables sockets;
	int viewer_dir, outside_dir; /* -1 until they are known */
	struct mount_table viewer_mounts;
	char *viewer_cgroups;
	bool no_labels; /* no security module here gives any */
};

/* `dir` is /proc/PID or /proc/PID/task/TID. False, with `out` empty, if the task was not alive from
 * the first read to the last. Filters are left for later. */
bool capture_task(struct capture *capture, int dir, struct process *out);
/* Whether the thread's credentials, filters, namespaces, root or descriptor table are its own. */
bool capture_thread_differs(struct capture *capture, int dir, const struct process *process);
void capture_free(struct capture *capture);

void process_free(struct process *process);
