// SPDX-License-Identifier: 0BSD
/* The files that a guest sees: which folders the host exports, and where each goes. */
#pragma once

#include "routes/route.h"

enum { LAYOUT_SHARE_LIMIT = 128 };

/* A folder of the host. QEMU refuses every write to one that is not writable. */
struct share {
	char *path;
	bool writable;
};

enum placement_kind {
	PLACE_SHARE,   /* `source` is a name within the share, or "" for all of it */
	PLACE_TMP,     /* an empty tmpfs */
	PLACE_PRIVATE, /* the same, but not asked for: left out if a share has no room for it */
	PLACE_LINK,    /* a symbolic link to `source` */
};

struct placement {
	enum placement_kind kind;
	size_t share;
	char *source, *target;
};

struct layout {
	struct share *shares;
	struct placement *placements; /* each after those that it lies in */
	size_t share_count, placement_count;
};

/* Adds an obstacle to `refusals` for each grant that cannot be enforced on the host's side. Some
 * can only if QEMU has a mount namespace, which `jailed` says. */
void layout_make(const struct intent *intent, bool jailed, struct layout *out,
		 struct assessment *refusals);
/* Adds a placement, in the stead of any other at that target. */
void layout_place(struct layout *layout, enum placement_kind kind, size_t share, const char *source,
		  const char *target);
/* The index of that share, which is added if it is new. */
size_t layout_share(struct layout *layout, const char *path, bool writable);
void layout_free(struct layout *layout);
