// SPDX-License-Identifier: 0BSD
/* Folders with everything in them. */
#include "base/tree.h"

#include <dirent.h>
#include <fcntl.h>
#include <limits.h>
#include <string.h>
#include <sys/stat.h>

#include "base/cleanup.h"
#include "base/text.h"

enum { DEPTH_LIMIT = 256 };

int tree_make(const char *path, mode_t mode)
{
	char above[PATH_MAX];

	if (mkdir(path, mode) == 0 || errno == EEXIST)
		return 0;
	if (errno != ENOENT)
		return -1;
	text_copy(above, sizeof(above), path);
	for (char *slash = above; *slash && (slash = strchr(slash + 1, '/'));) {
		*slash = '\0';
		if (mkdir(above, mode) < 0 && errno != EEXIST)
			return -1;
		*slash = '/';
	}
	return mkdir(path, mode);
}

static int remove_below(int dir, const char *name, int depth)
{
	if (unlinkat(dir, name, AT_REMOVEDIR) == 0 || errno == ENOENT)
		return 0;
	if (errno == ENOTDIR)
		return unlinkat(dir, name, 0);

	/* A folder of ours may have been left without the permissions that emptying it takes. */
	if (faccessat(dir, name, R_OK | W_OK | X_OK, 0) < 0 &&
	    fchmodat(dir, name, 0700, AT_SYMLINK_NOFOLLOW) < 0)
		return -1;
	auto_close int fd = openat(dir, name, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
	DIR *list = fd >= 0 && depth < DEPTH_LIMIT ? fdopendir(fd) : NULL;
	if (list) {
		take_fd(&fd);
		for (struct dirent *entry; (entry = readdir(list));)
			if (!text_equal(entry->d_name, ".") && !text_equal(entry->d_name, ".."))
				remove_below(dirfd(list), entry->d_name, depth + 1);
		closedir(list);
	}
	return unlinkat(dir, name, AT_REMOVEDIR);
}

int tree_remove(int dir, const char *name)
{
	return remove_below(dir, name, 0);
}
