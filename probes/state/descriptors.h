// SPDX-License-Identifier: 0BSD
/* A process's open descriptors, and how far each one reaches. */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

#include "probes/state/view.h"

enum descriptor_kind {
	DESCRIPTOR_UNKNOWN,
	DESCRIPTOR_FILE,
	DESCRIPTOR_DIRECTORY,
	DESCRIPTOR_CHARACTER_DEVICE,
	DESCRIPTOR_BLOCK_DEVICE,
	DESCRIPTOR_PIPE,
	DESCRIPTOR_SOCKET,
	DESCRIPTOR_MEMORY, /* memfd, or a message queue */
	DESCRIPTOR_NAMESPACE,
	DESCRIPTOR_PROCESS,
	DESCRIPTOR_OBJECT, /* epoll, eventfd, io_uring and their like */
	DESCRIPTOR_KINDS,
};

enum reach {
	REACH_UNKNOWN,
	REACH_INSIDE,
	/* A file beyond the process's root, a socket of another network namespace, or a process
	 * above its pid namespace. */
	REACH_OUTSIDE,
};

/* The working directory is listed too: it opens the same doors as a descriptor. */
enum { DESCRIPTOR_CWD = -1 };

struct descriptor {
	int number;
	enum descriptor_kind kind;
	enum reach reach;
	char *target; /* a path, "pipe:[7]", or a socket's protocol, address and peer */
	int flags;    /* O_*, with O_CLOEXEC */
	int mount_id;
	uint64_t dev, inode, rdev;
	uint64_t network; /* a socket's network namespace, or 0 */
	pid_t peer;	  /* who made the other end of a Unix socket, or whom a pidfd names; or 0 */
	int errnum;	  /* why the kind is unknown */
	bool copied;	  /* from a sibling, and so explained already */
};

struct descriptor_list {
	struct descriptor *items; /* by number */
	size_t count;
	int errnum; /* why none could be listed */
};

struct descriptor_source {
	int pid_dir;
	pid_t pid;
	const struct view *view;
	size_t pid_levels; /* the length of the process's NSpid */
	/* A process with the same view and namespaces that has been read already, or NULL. What the
	 * two have inherited alike is copied, once kcmp() has confirmed it. */
	const struct descriptor_list *sibling;
	pid_t sibling_pid;
};

/* One that closes or changes meanwhile is left out. Sockets are left for sockets_explain(). */
void descriptors_read(const struct descriptor_source *from, struct descriptor_list *out);

const char *descriptor_kind_name(enum descriptor_kind kind);
/* "read", "write", "read-write" or "path only". */
const char *descriptor_access(const struct descriptor *descriptor);
