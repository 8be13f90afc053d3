// SPDX-License-Identifier: 0BSD
/* The file tree as a process sees it. Nothing in it is opened for reading but folders of devices.
 */
#include "probes/state/view.h"

#include <dirent.h>
#include <linux/openat2.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/sysmacros.h>

#include "base/alloc.h"
#include "base/file.h"
#include "base/text.h"

/* Bounds on a walk through folders that the process may have filled itself. */
enum { DEVICE_DEPTH = 4, DEVICE_ENTRIES = 50000 };

int place_stat(int dir, const char *path, struct place *out)
{
	struct statx info;
	/* DONT_SYNC: a file on a dead NFS or FUSE server must not hang us. */
	int flags = AT_EMPTY_PATH | AT_NO_AUTOMOUNT | AT_STATX_DONT_SYNC;

	out->mount_id = -1;
	if (statx(dir, path, flags, STATX_TYPE | STATX_MODE | STATX_INO | STATX_MNT_ID, &info) <
	    0) {
		out->errnum = errno;
		return -1;
	}
	out->mode = info.stx_mode;
	out->dev = makedev(info.stx_dev_major, info.stx_dev_minor);
	out->rdev = makedev(info.stx_rdev_major, info.stx_rdev_minor);
	out->inode = info.stx_ino;
	if (info.stx_mask & STATX_MNT_ID) {
		out->mount_id = (int)info.stx_mnt_id;
	} else { /* before Linux 5.8 */
		auto_close int fd = *path ? openat(dir, path, O_PATH | O_CLOEXEC) : -1;

		out->mount_id = mount_id_of_fd(*path ? fd : dir);
	}
	return 0;
}

/* Without openat2() (Linux 5.6), a path with a link in it is refused, since a link would be
 * followed from our root and not from the process's. */
static int open_without_links(int root, const char *path)
{
	auto_strlist struct strlist names = { 0 };
	auto_close int at = openat(root, ".", O_PATH | O_CLOEXEC);
	struct stat info;

	strlist_split(&names, path, "/");
	for (size_t i = 0; at >= 0 && i < names.count; i++) {
		auto_close int above = take_fd(&at);

		at = openat(above, names.items[i], O_PATH | O_NOFOLLOW | O_CLOEXEC);
		if (at >= 0 && (text_equal(names.items[i], "..") || fstat(at, &info) < 0 ||
				S_ISLNK(info.st_mode))) {
			errno = ELOOP;
			return -1;
		}
	}
	return take_fd(&at);
}

static int open_in_root(int root, const char *path)
{
	struct open_how how = { .flags = O_PATH | O_CLOEXEC,
				.resolve = RESOLVE_IN_ROOT | RESOLVE_NO_MAGICLINKS };
	int fd = (int)syscall(SYS_openat2, root, path, &how, sizeof(how));

	if (fd < 0 && (errno == ENOSYS || errno == EPERM || errno == EAGAIN))
		return open_without_links(root, path);
	return fd;
}

struct device_walk {
	struct view *view;
	size_t entries;
};

static void add_device(struct view *view, const char *path, const struct place *node)
{
	const struct mount *mount = mount_by_id(&view->mounts, node->mount_id);

	if (!mount || !(mount->flags & MS_NODEV))
		*ARRAY_PUSH(view->devices, view->device_count) =
			(struct device_node){ xstrdup(path), S_ISBLK(node->mode), major(node->rdev),
					      minor(node->rdev) };
}

/* `fd` is an O_PATH descriptor for `path`, or -1 with errno set. */
static void walk_devices(struct device_walk *walk, int fd, const char *path, int depth)
{
	struct place node = { .errnum = errno };

	if (fd < 0 || place_stat(fd, "", &node) < 0) {
		if (node.errnum != ENOENT)
			walk->view->devices_errnum = node.errnum;
		return;
	}
	if (S_ISCHR(node.mode) || S_ISBLK(node.mode))
		add_device(walk->view, path, &node);

	/* /dev/shm and its like: no node there can be opened, and they can be large. */
	const struct mount *mount = mount_by_id(&walk->view->mounts, node.mount_id);
	if (!S_ISDIR(node.mode) || depth > DEVICE_DEPTH ||
	    (depth && mount && mount->flags & MS_NODEV))
		return;
	auto_close int readable = openat(fd, ".", O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	DIR *listing = readable < 0 ? NULL : fdopendir(readable);
	if (!listing) {
		walk->view->devices_errnum = errno;
		return;
	}
	take_fd(&readable);
	for (const struct dirent *entry; (entry = readdir(listing));) {
		if (++walk->entries > DEVICE_ENTRIES) {
			walk->view->devices_errnum = E2BIG;
			break;
		}
		/* A node is often mounted over an empty file, so only links can be skipped by type.
		 */
		if (entry->d_type == DT_LNK || text_equal(entry->d_name, ".") ||
		    text_equal(entry->d_name, ".."))
			continue;
		auto_free char *below = xasprintf("%s/%s", path, entry->d_name);
		auto_close int child = openat(fd, entry->d_name, O_PATH | O_NOFOLLOW | O_CLOEXEC);
		walk_devices(walk, child, below, depth + 1);
	}
	closedir(listing);
}

static int by_path(const void *a, const void *b)
{
	return strverscmp(((const struct device_node *)a)->path,
			  ((const struct device_node *)b)->path);
}

static void read_devices(int root, struct view *view)
{
	struct device_walk walk = { .view = view };
	auto_free bool *in_reach = mounts_in_reach(&view->mounts);
	auto_close int dev = open_in_root(root, "/dev");

	walk_devices(&walk, dev, "/dev", 0);
	for (size_t i = 0; i < view->mounts.count; i++) {
		const struct mount *mount = &view->mounts.mounts[i];

		if (!text_among(mount->fstype, "devtmpfs devpts") || mount->flags & MS_NODEV ||
		    text_path_within(mount->point, "/dev") || !in_reach[i])
			continue;
		auto_close int elsewhere = open_in_root(root, mount->point);
		walk_devices(&walk, elsewhere, mount->point, 0);
	}
	if (view->device_count)
		qsort(view->devices, view->device_count, sizeof(*view->devices), by_path);
}

/* The kernel spells our descriptor's path from the top of its mount namespace, not from `root`. */
static char *path_below(int fd, const char *root)
{
	auto_free char *link = xasprintf("/proc/self/fd/%d", fd);
	auto_free char *path = file_read_link(AT_FDCWD, link);

	if (!path || !root || !text_path_within(path, root) || text_ends(path, " (deleted)"))
		return NULL;
	const char *below = path + (text_equal(root, "/") ? 0 : strlen(root));
	return xstrdup(*below ? below : "/");
}

struct place view_root(int pid_dir)
{
	struct place root = { 0 };

	place_stat(pid_dir, "root", &root);
	return root;
}

void view_read(int pid_dir, const struct strlist *paths, struct view *out)
{
	auto_strbuf struct strbuf text = { 0 };

	if (file_read(pid_dir, "mountinfo", MOUNTINFO_LIMIT, &text, NULL) == 0 &&
	    mount_table_parse(text.data, &out->mounts, NULL) == 0)
		out->mountinfo = strbuf_take(&text);
	out->root.path = file_read_link(pid_dir, "root");

	auto_close int root = openat(pid_dir, "root", O_PATH | O_CLOEXEC);
	if (root < 0) {
		out->devices_errnum = errno;
		return;
	}
	read_devices(root, out);
	for (size_t i = 0; paths && i < paths->count; i++) {
		struct place *place = ARRAY_PUSH(out->places, out->place_count);
		auto_close int fd = open_in_root(root, paths->items[i]);

		if (fd < 0)
			place->errnum = errno;
		else if (place_stat(fd, "", place) == 0)
			place->resolved = path_below(fd, out->root.path);
		place->path = xstrdup(paths->items[i]);
	}
}

const struct place *view_place(const struct view *view, const char *path)
{
	for (size_t i = 0; i < view->place_count; i++)
		if (text_equal(view->places[i].path, path))
			return &view->places[i];
	return NULL;
}

bool view_contains(const struct view *view, int mount_id, const char *path)
{
	/* In a chroot, mountinfo leaves out the mount that the root folder is on. */
	return mount_by_id(&view->mounts, mount_id) ||
	       (mount_id == view->root.mount_id && view->root.path &&
		text_path_within(path, view->root.path));
}
