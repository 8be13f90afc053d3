// SPDX-License-Identifier: 0BSD
/* Where a traced thread stands: its root, working directory and descriptors. Unlike those of
 * tracee_resolve(), paths here begin with the thread's root, so that a chroot's /etc/passwd is
 * never taken for ours. */
#pragma once

#include <sys/stat.h>

#include "probes/trace/event.h"

/* Keeps the last thread's /proc folder open, since calls come in runs. */
struct locus {
	pid_t tid;
	int dir;
	uint64_t listeners[64]; /* the inodes of the latest sockets that were told to listen */
	size_t listener_count;
};

#define LOCUS_NONE                                                                                 \
	(struct locus)                                                                             \
	{                                                                                          \
		.dir = -1                                                                          \
	}

void locus_enter(struct locus *locus, pid_t tid);
void locus_leave(struct locus *locus);

/* Decodes the task's call and resolves its paths. Release `out` with trace_call_free(). */
void locus_decode(struct locus *locus, const struct task *task, struct trace_call *out);
/* Adds the object behind the descriptor that the call works on, which locus_decode() leaves out. */
void locus_describe_descriptor(struct locus *locus, struct trace_call *call);
/* Notes a listen(), and tells of a connect() whether it goes to one of those. A server that was
 * bound to port 0 has its real port only in the kernel's table. */
void locus_match_listeners(struct locus *locus, struct trace_call *call);
void trace_call_free(struct trace_call *call);

/* Our own way to a resolved path, through the thread's root and mounts; or NULL. */
char *locus_route(struct locus *locus, const char *path);
/* stat() or lstat() by that route. */
bool locus_stat(struct locus *locus, const char *path, bool follow, struct stat *out);
