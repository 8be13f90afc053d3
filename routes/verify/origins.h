// SPDX-License-Identifier: 0BSD
/* Which files a path shows, whatever they are called in another mount namespace. Mount tables are
 * enough for that, and anyone may read them. */
#pragma once

#include "probes/state/mounts.h"

enum kinship {
	KINSHIP_UNKNOWN,
	KINSHIP_SAME,
	KINSHIP_PART,  /* a folder or file within the source */
	KINSHIP_OTHER, /* something else that the outer table has */
};

/* How `path`, which lands on `mount`, stands to `source` in the `outer` table. Neither path may
 * have links in it. For the last two answers, `*shown` is its path out there; free it. */
enum kinship origin_compare(const struct mount *mount, const char *path,
			    const struct mount_table *outer, const char *source, char **shown);
/* `path`, which is at or below `from`, moved to the same place below `to`. */
char *origin_rebase(const char *path, const char *from, const char *to) NEVER_NULL;
