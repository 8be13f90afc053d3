// SPDX-License-Identifier: 0BSD
/* Where a process's cgroups are, in v1, v2 or a mixture, and what they limit. */
#pragma once

#include <limits.h>
#include <stdbool.h>
#include <stdint.h>

#include "base/error.h"
#include "probes/state/mounts.h"

struct cgroup {
	int version;	     /* 1 or 2 */
	char path[PATH_MAX]; /* as in /proc/PID/cgroup */
	char dir[PATH_MAX];  /* where we can see it: "/sys/fs/cgroup/memory/a/b" */
	size_t top;	     /* how much of `dir` is the mount point */
	bool hidden_above;   /* the mount does not begin at the hierarchy's root */
};

/* The cgroup that governs `controller` ("memory", "pids", "cpu", "devices", ...): its v1 hierarchy
 * if it has one, else the v2 cgroup, which NULL asks for outright. In v2 the controller may not be
 * enabled there. ENOENT if no mount of ours shows that cgroup. */
int cgroup_find(int pid_dir, const char *controller, struct cgroup *out, struct error *err);
/* The same, given the text of /proc/PID/cgroup and our own mounts. */
int cgroup_locate(const char *membership, const struct mount_table *ours, const char *controller,
		  struct cgroup *out, struct error *err);
/* Fills in `version` and `path` alone, touching no file. False if the text has no such line. */
bool cgroup_parse(const char *membership, const char *controller, struct cgroup *out);
/* Moves `dir` up one level; false at the top of what we can see. */
bool cgroup_ascend(struct cgroup *cgroup);

enum cgroup_resource {
	CGROUP_MEMORY, /* bytes */
	CGROUP_PIDS,   /* tasks */
	CGROUP_CPU,    /* thousandths of a CPU */
	CGROUP_RESOURCES,
};

#define CGROUP_UNLIMITED UINT64_MAX

struct cgroup_limit {
	uint64_t value;	     /* CGROUP_UNLIMITED if no level in sight sets one */
	uint64_t used;	     /* at the level that sets it, else at the nearest; 0 for the CPU */
	char file[PATH_MAX]; /* that sets it; empty if none does */
	bool hidden_above;   /* a tighter one may sit out of sight */
};

/* "memory", "pids" or "cpu": the controller. */
const char *cgroup_resource_name(enum cgroup_resource resource);
/* The lowest limit from the process's cgroup up. */
int cgroup_limit_read(int pid_dir, enum cgroup_resource resource, struct cgroup_limit *out,
		      struct error *err);
/* The same from a cgroup found already. It fails if a level's limit is there but unreadable. */
int cgroup_limit_tightest(const struct cgroup *cgroup, enum cgroup_resource resource,
			  struct cgroup_limit *out, struct error *err);
/* The limit of this one level. With cgroup_ascend(), it finds the level that is nearest to full. */
int cgroup_limit_here(const struct cgroup *cgroup, enum cgroup_resource resource,
		      struct cgroup_limit *out, struct error *err);
/* "512 MiB", "64", "1.5 CPUs" or "unlimited". */
char *cgroup_limit_format(enum cgroup_resource resource, uint64_t value) NEVER_NULL;
