// SPDX-License-Identifier: 0BSD
/* Finding a program, and making room for a file. */
#include "base/path.h"

#include <string.h>
#include <sys/stat.h>

#include "base/alloc.h"
#include "base/strlist.h"
#include "base/tree.h"

char *path_find_program(const char *name)
{
	const char *search = getenv("PATH");
	auto_strlist struct strlist folders = { 0 };

	strlist_split(&folders, search ? search : "/usr/local/bin:/usr/bin:/bin", ":");
	for (size_t i = 0; i < folders.count; i++) {
		auto_free char *path = xasprintf("%s/%s", folders.items[i], name);
		struct stat file;

		if (access(path, X_OK) == 0 && stat(path, &file) == 0 && S_ISREG(file.st_mode))
			return realpath(path, NULL);
	}
	return NULL;
}

void path_make_parents(const char *path)
{
	const char *slash = strrchr(path, '/');
	auto_free char *folder = xstrndup(path, slash ? slash - path : 0);

	if (*folder)
		tree_make(folder, 0755);
}
