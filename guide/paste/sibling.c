// SPDX-License-Identifier: 0BSD
/* Carries the paths of a message from one run's temporary folder over to another's. */
#include <string.h>

#include "base/alloc.h"
#include "base/cleanup.h"
#include "base/text.h"
#include "guide/paste/paste.h"

/* mktemp's names keep their length, and begin with the template's fixed part. */
enum { SHORTEST_TEMPLATE = 3 };

static bool is_sibling(const char *path, const char *folder)
{
	size_t len = strlen(folder), same = 0, name = 0;

	if (strlen(path) < len || (path[len] && path[len] != '/'))
		return false;
	for (; same < len && path[same] == folder[same]; same++)
		name = folder[same] == '/' ? same + 1 : name;

	size_t end = same + strcspn(folder + same, "/");

	return same < len && same - name >= SHORTEST_TEMPLATE &&
	       same + strcspn(path + same, "/") == end &&
	       strncmp(path + end, folder + end, len - end) == 0;
}

char *paste_sibling_folder(const struct paste *paste, const char *folder)
{
	for (size_t i = 0; i < paste->grounded; i++)
		if (paste->attempts[i].path && is_sibling(paste->attempts[i].path, folder))
			return xstrndup(paste->attempts[i].path, strlen(folder));
	return NULL;
}

static void move_path(char **path, const char *from, const char *to)
{
	if (!*path || !text_path_within(*path, from))
		return;

	auto_free char *old = *path;

	*path = xasprintf("%s%s", to, old + strlen(from));
}

void paste_move(struct paste *paste, const char *from, const char *to)
{
	for (size_t i = 0; i < paste->count; i++) {
		move_path(&paste->attempts[i].path, from, to);
		move_path(&paste->attempts[i].path2, from, to);
	}
	paste->call_named = false;
}
