// SPDX-License-Identifier: 0BSD
/* Finds a cgroup v2 folder whose children may have a controller. A cgroup that holds processes
 * cannot hand controllers down, so unless it is the root we must be alone in it, and step aside. */
#pragma once

#include "base/strlist.h"
#include "probes/state/cgroups.h"

/* A zeroed one holds nothing. */
struct delegation {
	char *parent;		/* the cgroup that we found ourselves in, or were given */
	char *leaf;		/* where we stepped aside to, or NULL */
	bool in_scope;		/* systemd has moved us out of the caller's cgroup, for good */
	struct strlist enabled; /* the controllers that we turned on after that */
};

/* Sets delegation->parent, with `controller` enabled for its children. `own` is our cgroup. Where
 * others share it, this asks systemd for a scope, which we stay in. */
int delegation_obtain(struct delegation *delegation, const struct cgroup *own,
		      const char *controller, struct error *err);
/* Steps back, and leaves the cgroup as it was. */
void delegation_release(struct delegation *delegation);
