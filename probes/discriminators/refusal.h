// SPDX-License-Identifier: 0BSD
/* The owner-and-mode check, which several discriminators read from their own side. */
#pragma once

#include "probes/discriminators/discriminator.h"

struct refusal {
	const struct place *place;
	const struct node *node;
	int access;  /* what the mode withholds; 0 if it takes an owner */
	bool sticky; /* `node` is a sticky folder, and the entry is someone else's */
	int errnum;
	int cap;		     /* that overrides it, or -1 */
	const struct node *unmapped; /* that capability is held, but not over this file */
};

/* The first demand that owner, mode, ACL and sticky bit refuse, capabilities counted. */
bool refusal_find(const struct scene *scene, struct refusal *out);
/* Adds the owner and mode as evidence, with the path and the access. */
void refusal_describe(const struct scene *scene, const struct refusal *refusal,
		      struct verdict *out);
/* Whether the file is the kernel's own (/proc, /sys, a cgroup), so that no chown or map helps. */
bool refusal_is_kernel_file(const struct refusal *refusal);
