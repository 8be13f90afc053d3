// SPDX-License-Identifier: 0BSD
/* The file tree as a process sees it: its root, its mounts and the device nodes in reach. */
#pragma once

#include <stdint.h>

#include "base/strlist.h"
#include "probes/state/mounts.h"

struct device_node {
	char *path;
	bool block;
	uint32_t major, minor;
};

/* What a path led to, with its links resolved inside the process's root. */
struct place {
	char *path;
	char *resolved; /* the path without links, or NULL */
	int errnum;	/* ENOENT if nothing is there */
	int mount_id;
	uint32_t mode;
	uint64_t dev, inode, rdev;
};

struct view {
	char *mountinfo;	   /* NULL if it could not be read */
	struct mount_table mounts; /* parsed from it */
	struct place root;	   /* its path is from the top of the mount namespace */
	struct place *places;	   /* the paths that were asked about */
	size_t place_count;
	struct device_node *devices; /* below /dev or on a devtmpfs, except on nodev mounts */
	size_t device_count;
	int devices_errnum; /* why the list may be incomplete */
};

/* Fills in all but `out->path`, following links. An empty `path` means `dir` itself. */
int place_stat(int dir, const char *path, struct place *out);

/* What /proc/PID/root leads to, without its path. It tells one view from another. */
struct place view_root(int pid_dir);
/* Reads the rest, given `out->root`. `paths` may be NULL. */
void view_read(int pid_dir, const struct strlist *paths, struct view *out);

const struct place *view_place(const struct view *view, const char *path);
/* Whether a file on that mount, at `path` from the top of the namespace, lies below the root. */
bool view_contains(const struct view *view, int mount_id, const char *path);
