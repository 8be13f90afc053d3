// SPDX-License-Identifier: 0BSD
/* /proc/PID/mountinfo: the mounts that a process can reach from its root. */
#pragma once

#include <stdbool.h>
#include <sys/mount.h>
#include <sys/types.h>

#include "base/cleanup.h"
#include "base/error.h"

/* The strings belong to the table, and the kernel's \040 escapes are undone. */
struct mount {
	int id, parent;
	dev_t dev;
	const char *root;    /* the folder of the filesystem that is mounted */
	const char *point;   /* as the process sees it */
	const char *options; /* of this mount: "ro,nosuid" */
	/* MS_RDONLY, MS_NOSUID, MS_NODEV, MS_NOEXEC, MS_NOSYMFOLLOW and the atime flags. */
	unsigned long flags;
	bool idmapped;
	/* MS_SHARED, MS_SLAVE (or both), MS_UNBINDABLE, or else MS_PRIVATE. */
	unsigned long propagation;
	int peer_group, master; /* 0 for none */
	const char *fstype, *source;
	const char *super_options; /* of the filesystem, whichever mount it is reached by */
};

struct mount_table {
	struct mount *mounts;
	size_t count;
	char *strings;
};

enum { MOUNTINFO_LIMIT = 64 * MIB };

/* Release `out` with mount_table_free(); after a failure it is empty. */
int mount_table_read(int pid_dir, struct mount_table *out, struct error *err);
int mount_table_parse(const char *text, struct mount_table *out, struct error *err);
void mount_table_free(struct mount_table *table);

#define auto_mount_table AUTO(mount_table_free)

const struct mount *mount_by_id(const struct mount_table *table, int id);
/* The mount that an absolute path without links or ".." lands on; one that is covered by another
 * is never the answer. NULL in a chroot, for a path on the mount that holds the root folder. */
const struct mount *mount_by_path(const struct mount_table *table, const char *path);
/* For each mount, whether mount_by_path() of its own point gives it; in linear time. Free the
 * array. */
bool *mounts_in_reach(const struct mount_table *table) NEVER_NULL;
/* The id of the mount that our own descriptor (O_PATH will do) is on, or -1. */
int mount_id_of_fd(int fd);

/* Whether the mount or its filesystem is read-only. */
bool mount_is_read_only(const struct mount *mount);
/* Finds `name` in a comma-separated list, alone or as "name=value". Returns where its value begins
 * (it ends at a comma or the NUL), or NULL. */
const char *mount_option(const char *options, const char *name);
