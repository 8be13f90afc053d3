// SPDX-License-Identifier: 0BSD
/* Probes are rows. A row records a call and its errno, changes nothing that outlives its child, and
 * never names a cause. Ids are public: never reuse one. */
#pragma once

#include <stddef.h>

#include "probes/finding.h"

struct trial;

struct probe {
	const char *id;
	const char *asks;
	void (*run)(struct trial *trial);
	/* Space-separated ids of the earlier stages, which run in the same child. Unless all of
	 * them are allowed, this probe is unknown. */
	const char *needs;
	/* For a `run` that several rows share. */
	const char *subject;
	long number;
	const void *data;
};

enum group_kind {
	GROUP_READS,	/* only reads; runs in the shared child, or in heptad if it cannot fork */
	GROUP_HARMLESS, /* leaves the shared child as it found it */
	GROUP_ALONE,	/* changes its process for good, so it gets a child of its own */
};

struct probe_group {
	enum plane plane;
	enum group_kind kind;
	const struct probe *probes;
	size_t count;
	/* Optional. Fills in what is cheaper to learn for all chosen rows at once, before any runs.
	 */
	void (*prepare)(const struct probe *const *probes, struct finding *const *out,
			size_t count);
	bool has_helpers; /* one outlives the row that forks it; for GROUP_ALONE */
};

#define PROBE_ROWS(table) .probes = (table), .count = ARRAY_LEN(table)

/* In the order of a report; NULL ends it. */
extern const struct probe_group *const probe_groups[];

extern const struct probe_group identity_state_group, identity_power_group, rootless_group,
	privileged_group, filter_group, syscall_group, path_state_group, path_group, landlock_group,
	network_group, device_group, resource_state_group, resource_group, machine_group,
	execution_group, ptrace_group, notify_group;

/* The rows behind probe_target(). They are not in the catalogue. */
extern const struct probe_group target_group;
