// SPDX-License-Identifier: 0BSD
/* The effective state of a process tree, whoever launched it. Plain data: what many processes have
 * in common is stored once, and they refer to it by an index that is always valid. */
#pragma once

#include "base/json.h"
#include "probes/state/cgroups.h"
#include "probes/state/descriptors.h"
#include "probes/state/filters.h"
#include "probes/state/idmap.h"
#include "probes/state/namespaces.h"
#include "probes/state/rlimits.h"
#include "probes/state/status.h"
#include "probes/state/view.h"

struct namespace_set {
	struct namespace_id of[NAMESPACE_KINDS];
	struct idmap uid_map, gid_map;
	enum setgroups setgroups;
};

struct effective_limit {
	uint64_t value, used;
	char *file;	  /* that sets it, or NULL */
	char *unreadable; /* why there is no value, or NULL */
	bool hidden_above;
};

struct limit_set {
	struct effective_limit cgroup[CGROUP_RESOURCES];
	struct rlimits rlimits;
	bool rlimits_known;
};

struct process {
	struct status status; /* status.pid is 0 if there is no such process */
	uint64_t start_time;
	unsigned depth; /* below the first process of the snapshot */
	bool thread;	/* listed because it differs from its process, which is one level up */
	pid_t session;
	uint32_t terminal;
	char *command;
	char *program; /* where its executable is, or NULL */
	char *label;   /* from AppArmor or SELinux, or NULL */
	struct descriptor_list descriptors;
	size_t namespaces, view, filter, limits;
};

struct snapshot {
	struct process *processes; /* each before its children; never empty */
	size_t process_count;
	struct process parent; /* of the first process */
	/* The nearest ancestor beyond the sandbox of the first process, as far as one can be seen.
	 */
	struct process outside;
	struct process viewer; /* whoever took the snapshot */

	struct namespace_set *namespaces;
	struct view *views;
	struct filter *filters;
	struct limit_set *limits;
	size_t namespace_count, view_count, filter_count, limit_count;
};

struct snapshot_request {
	pid_t pid;
	bool alone; /* leave out descendants */
	/* Leave filters unread: reading one stops its process for a moment, with ptrace. */
	bool no_attach;
	const struct filter_memory *memory; /* may be NULL */
	pid_t outside;			    /* the launcher, if it is known; else 0 */
	const struct strlist *paths;	    /* to look up in each view; may be NULL */
};

/* A process that exits meanwhile is left out whole; what may not be read is kept, with the reason.
 * ESRCH if `pid` itself is gone. Release `out` with snapshot_free(); after a failure it is empty.
 */
int snapshot_take(const struct snapshot_request *request, struct snapshot *out, struct error *err);
void snapshot_free(struct snapshot *snapshot);

#define auto_snapshot AUTO(snapshot_free)

/* Release `out` with shape_free(). */
void snapshot_remember_filters(const struct snapshot *snapshot, struct filter_memory *out);

json_t *snapshot_to_json(const struct snapshot *snapshot);
/* Trusts nothing in the document: it may come from a guest. */
int snapshot_from_json(const json_t *document, struct snapshot *out, struct error *err);
