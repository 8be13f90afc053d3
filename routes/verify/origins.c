// SPDX-License-Identifier: 0BSD
/* Which files a path shows: a device, and a path from the top of that filesystem. */
#include "routes/verify/origins.h"

#include <string.h>

#include "base/alloc.h"
#include "base/text.h"

char *origin_rebase(const char *path, const char *from, const char *to)
{
	const char *rest = path + (text_equal(from, "/") && path[1] ? 0 : strlen(from));

	return xasprintf("%s%s", text_equal(to, "/") && *rest ? "" : to, rest);
}

/* The path by which the table reaches that file of that filesystem, or NULL. */
static char *path_in(const struct mount_table *table, dev_t dev, const char *file)
{
	for (const struct mount *mount = table->mounts;
	     mount && mount < table->mounts + table->count; mount++)
		if (mount->dev == dev && text_path_within(file, mount->root))
			return origin_rebase(file, mount->root, mount->point);
	return NULL;
}

enum kinship origin_compare(const struct mount *mount, const char *path,
			    const struct mount_table *outer, const char *source, char **shown)
{
	const struct mount *holder = mount_by_path(outer, source);

	/* A file that was replaced after it was bound, as resolv.conf often is. */
	if (!holder || text_ends(mount->root, "//deleted"))
		return KINSHIP_UNKNOWN;

	auto_free char *wanted = origin_rebase(source, holder->point, holder->root);
	auto_free char *got = origin_rebase(path, mount->point, mount->root);
	bool within = holder->dev == mount->dev && text_path_within(got, wanted);
	if (within && text_equal(got, wanted))
		return KINSHIP_SAME;
	*shown = path_in(outer, mount->dev, got);
	return !*shown ? KINSHIP_UNKNOWN : within ? KINSHIP_PART : KINSHIP_OTHER;
}
