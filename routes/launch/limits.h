// SPDX-License-Identifier: 0BSD
/* Memory, task, CPU and I/O limits, as cgroups made for one launch. */
#pragma once

#include "routes/launch/delegation.h"
#include "routes/launch/launch.h"
#include "routes/route.h"

/* One for each hierarchy in use: at most one for each limit. */
struct limit_group {
	char *path;
	int dir;   /* locked for as long as the launch lasts */
	int procs; /* cgroup.procs, open for writing */
	bool v2;
};

/* A zeroed one holds nothing. */
struct limits {
	struct limit_group groups[4];
	size_t count;
	bool has_memory, has_pids;
	struct delegation delegation;
	enum control failed; /* the limit that limits_create() could not set */
};

/* Makes the cgroups that the intent calls for, if any, and removes those that a killed launch left.
 * On cgroup v2 the calling process may move to a leaf or a systemd scope of its own. */
int limits_create(const struct intent *intent, struct limits *out, struct error *err);
/* Moves the calling process in. For a child: returns -1 with errno set, and never allocates. */
int limits_join(const struct limits *limits);
/* LIMIT_MEMORY or LIMIT_PIDS if the kernel enforced one. */
enum limit limits_fired(const struct limits *limits);
/* Kills whatever is still inside, and removes the cgroups. */
void limits_remove(struct limits *limits);
/* Removes the cgroups that a killed launch left beneath our own. */
void limits_sweep(void);
/* Tries each limit that the intent calls for, and adds an obstacle for each that cannot be had. */
void limits_assess(const struct intent *intent, struct assessment *out);
