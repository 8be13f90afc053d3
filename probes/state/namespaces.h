// SPDX-License-Identifier: 0BSD
/* The kinds of namespace, and which ones a process is in. */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

enum namespace_kind {
	NAMESPACE_USER,
	NAMESPACE_MOUNT,
	NAMESPACE_PID,
	NAMESPACE_NET,
	NAMESPACE_IPC,
	NAMESPACE_UTS,
	NAMESPACE_CGROUP,
	NAMESPACE_TIME,
	NAMESPACE_KINDS,
};

struct namespace_info {
	const char *name;      /* as in /proc/PID/ns, and in the sysctl user.max_NAME_namespaces */
	const char *long_name; /* as in prose and the OCI specification: "mount", "network" */
	int flag;
	const char *flag_name; /* "CLONE_NEWNS" */
};

extern const struct namespace_info namespace_kinds[NAMESPACE_KINDS];

/* The kind with either name, in any letter case, or NAMESPACE_KINDS. */
enum namespace_kind namespace_from_name(const char *name);

/* The inode of the initial user namespace, fixed since Linux 3.8. */
#define INITIAL_USER_NAMESPACE 0xEFFFFFFDU

/* The initial namespaces have inodes just below those that are handed out; the mount and network
 * ones only since Linux 6.18, so false proves nothing about those two. */
static inline bool namespace_is_initial(uint64_t inode)
{
	return inode >= 0xEFFFFFF8U && inode <= 0xEFFFFFFFU;
}

struct namespace_id {
	uint64_t inode; /* 0 if it could not be read */
	int errnum;	/* why not: ENOENT if the kernel lacks this kind, or the process is gone */
	/* The inode of the user namespace that owns it (for a user namespace, its parent), or 0. */
	uint64_t owner;
	int owner_errnum; /* why not: EPERM if the owner lies above our own user namespace */
	pid_t elder;	  /* in a snapshot: a process of another sandbox that had it first, or 0 */
};

struct namespace_id namespace_read(int pid_dir, enum namespace_kind kind);
/* The inode alone, for one system call. 0, with errno set, if it cannot be read. */
uint64_t namespace_inode(int pid_dir, enum namespace_kind kind);
