// SPDX-License-Identifier: 0BSD
/* The user's private cache folder. */
#include "base/cache.h"

#include <string.h>
#include <sys/stat.h>

#include "base/alloc.h"
#include "base/file.h"

static int make_private(const char *path, struct error *err)
{
	struct stat st;

	if (lstat(path, &st) < 0 &&
	    ((mkdir(path, 0700) < 0 && errno != EEXIST) || lstat(path, &st) < 0))
		return error_set(err, errno, "cannot make the cache folder %s", path);
	if (!S_ISDIR(st.st_mode) || st.st_uid != geteuid() || (st.st_mode & 077))
		return error_set(err, 0, "the cache folder %s is not private to uid %u", path,
				 geteuid());
	return 0;
}

/* Under sudo or setpriv the variables may still name another user's folders, where anything we made
 * would be in that user's way, and theirs to swap. */
static char *folder_within(const char *parent)
{
	struct stat st;

	if (stat(parent, &st) < 0 || (st.st_uid != geteuid() && st.st_uid != 0))
		return NULL;
	auto_free char *path = xasprintf("%s/heptad", parent);
	return make_private(path, NULL) < 0 ? NULL : take_ptr(&path);
}

static char *top_folder(struct error *err)
{
	const char *xdg = getenv("XDG_CACHE_HOME"), *home = getenv("HOME");
	auto_free char *parent = NULL;
	struct stat st;

	if (xdg && *xdg == '/')
		parent = xstrdup(xdg);
	else if (home && *home == '/' && stat(home, &st) == 0 && st.st_uid == geteuid())
		parent = xasprintf("%s/.cache", home);
	if (parent)
		mkdir(parent, 0700);

	auto_free char *path = parent ? folder_within(parent) : NULL;
	if (path)
		return take_ptr(&path);
	path = xasprintf("/var/tmp/heptad-%u", geteuid());
	return make_private(path, err) < 0 ? NULL : take_ptr(&path);
}

char *cache_folder(const char *subfolder, struct error *err)
{
	auto_free char *top = top_folder(err);

	if (!top || !subfolder)
		return take_ptr(&top);
	auto_free char *path = xasprintf("%s/%s", top, subfolder);
	return make_private(path, err) < 0 ? NULL : take_ptr(&path);
}

int cache_read(const char *name, size_t limit, struct strbuf *out, struct error *err)
{
	auto_free char *folder = top_folder(err);
	struct stat st;

	if (!folder)
		return -1;
	auto_free char *path = xasprintf("%s/%s", folder, name);
	auto_close int fd = open(path, O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK);
	if (fd < 0 || fstat(fd, &st) < 0)
		return error_set(err, errno, "cannot open %s", path);
	if (!S_ISREG(st.st_mode) || st.st_uid != geteuid())
		return error_set(err, 0, "%s is not a file of ours", path);
	return file_read_fd(fd, limit, out, err);
}

int cache_write(const char *name, const void *data, size_t len, struct error *err)
{
	auto_free char *folder = top_folder(err);
	struct stat st;

	if (!folder)
		return -1;
	auto_free char *path = xasprintf("%s/%s", folder, name);
	/* file_save() would write through a link or a pipe. */
	if (lstat(path, &st) == 0 && !S_ISREG(st.st_mode) && unlink(path) < 0)
		return error_set(err, errno, "cannot replace %s", path);
	return file_save(path, data, len, 0600, err);
}
