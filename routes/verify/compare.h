// SPDX-License-Identifier: 0BSD
/* The comparison: a pure function of an intent and a snapshot. It never sees a launcher's plan, or
 * a planning bug would verify itself. */
#pragma once

#include "routes/intent/intended.h"
#include "routes/verify/report.h"

struct compare_options {
	/* This many levels at the top of the tree are known to be heptad's own. Besides those,
	 * bwrap, runc and their like are recognised where they stand above the sandbox. */
	unsigned launcher_levels;
	/* The snapshot is a guest's: its processes get ROLE_GUEST, and stand this deep. */
	bool guest;
	unsigned depth;
};

/* Appends processes and rows to `report`, and counts them. With no `intended`, each process is
 * compared with its parent. */
void compare_snapshot(const struct intended *intended, const struct snapshot *snapshot,
		      const struct compare_options *options, struct inspect_report *report);
/* Appends the snapshot's processes with every row unknown, for that reason. */
void compare_opaque(const struct snapshot *snapshot, unsigned launcher_levels, const char *reason,
		    struct inspect_report *report);
