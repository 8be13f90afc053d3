// SPDX-License-Identifier: 0BSD
/* The guest's root. */
#include "routes/launch/vm/guest/files.h"

#include <string.h>
#include <sys/mount.h>
#include <sys/stat.h>

#include "base/alloc.h"
#include "base/file.h"
#include "base/path.h"
#include "routes/intent/meaning.h"

#define NEW_ROOT "/root"
/* A share can be mounted only once, so each is mounted here and bound to its places. */
#define STAGE "/dev/.shares"
#define SHARE_OPTIONS "trans=virtio,version=9p2000.L,msize=512000,cache="

enum { PLAIN = MS_NOSUID | MS_NODEV, INERT = PLAIN | MS_NOEXEC };

static const struct {
	const char *type, *target;
	unsigned long flags;
	const char *options;
} own_mounts[] = {
	{ "tmpfs", NEW_ROOT, PLAIN, "mode=755" },
	{ "proc", NEW_ROOT "/proc", INERT, NULL },
	{ "sysfs", NEW_ROOT "/sys", INERT, NULL },
	{ "cgroup2", NEW_ROOT "/sys/fs/cgroup", INERT, NULL },
	{ "tmpfs", NEW_ROOT "/dev", MS_NOSUID | MS_NOEXEC, "mode=755" },
	{ "devpts", NEW_ROOT "/dev/pts", MS_NOSUID | MS_NOEXEC, "ptmxmode=666,mode=620" },
	{ "tmpfs", NEW_ROOT STAGE, INERT, "mode=700" },
};

static const char *const device_links[][2] = {
	{ "pts/ptmx", "/dev/ptmx" },	      { "/proc/self/fd", "/dev/fd" },
	{ "/proc/self/fd/0", "/dev/stdin" },  { "/proc/self/fd/1", "/dev/stdout" },
	{ "/proc/self/fd/2", "/dev/stderr" },
};

static int copy_devices(struct error *err)
{
	for (const char *const *device = meaning_devices; *device; device++) {
		auto_free char *copy = xasprintf(NEW_ROOT "%s", *device);
		struct stat node;

		if (stat(*device, &node) < 0 || mknod(copy, S_IFCHR | 0666, node.st_rdev) < 0)
			return error_set(err, errno, "cannot make %s", *device);
	}
	return 0;
}

int files_prepare(struct error *err)
{
	for (size_t i = 0; i < ARRAY_LEN(own_mounts); i++) {
		mkdir(own_mounts[i].target, 0755);
		if (mount(own_mounts[i].type, own_mounts[i].target, own_mounts[i].type,
			  own_mounts[i].flags, own_mounts[i].options) < 0)
			return error_set(err, errno, "cannot mount %s", own_mounts[i].type);
	}
	if (copy_devices(err) < 0)
		return -1;
	/* The root is moved, since the kernel refuses user namespaces to a mere chroot. */
	if (chdir(NEW_ROOT) < 0 || mount(".", "/", NULL, MS_MOVE, NULL) < 0 || chroot(".") < 0)
		return error_set(err, errno, "cannot switch roots");
	for (size_t i = 0; i < ARRAY_LEN(device_links); i++)
		if (symlink(device_links[i][0], device_links[i][1]) < 0)
			return error_set(err, errno, "cannot make %s", device_links[i][1]);
	return 0;
}

static int stage_share(const struct share *share, size_t index, struct error *err)
{
	auto_free char *point = xasprintf(STAGE "/s%zu", index);

	/* What the guest cannot change it may cache. The rest is cached only so that mmap works.
	 * Since Linux 6.4 that holds back write() too, unless told directio, which 6.1 ignores. */
	if (mkdir(point, 0755) < 0 ||
	    mount(strrchr(point, '/') + 1, point, "9p", PLAIN | (share->writable ? 0 : MS_RDONLY),
		  share->writable ? SHARE_OPTIONS "mmap,directio" : SHARE_OPTIONS "loose") < 0)
		return error_set(err, errno, "cannot mount the share of %s", share->path);
	return 0;
}

static int make_point(const char *path, bool is_folder)
{
	if (access(path, F_OK) == 0)
		return 0;
	path_make_parents(path);
	return is_folder ? mkdir(path, 0755) : mknod(path, S_IFREG | 0644, 0);
}

static int place(const struct placement *placement)
{
	const char *target = placement->target;
	struct stat source;

	if (placement->kind == PLACE_LINK) {
		path_make_parents(target);
		return symlink(placement->source, target) < 0 && errno != EEXIST ? -1 : 0;
	}
	if (placement->kind == PLACE_SHARE) {
		auto_free char *staged =
			xasprintf(STAGE "/s%zu/%s", placement->share, placement->source);

		if (stat(staged, &source) < 0 || make_point(target, S_ISDIR(source.st_mode)) < 0)
			return -1;
		return mount(staged, target, NULL, MS_BIND, NULL);
	}
	if (make_point(target, true) < 0)
		return placement->kind == PLACE_PRIVATE ? 0 : -1;
	return mount("tmpfs", target, "tmpfs", PLAIN, "mode=1777");
}

static int make_read_only(const char *path, unsigned flags)
{
	struct mount_attr read_only = { .attr_set = MOUNT_ATTR_RDONLY };

	return mount_setattr(AT_FDCWD, path, flags, &read_only, sizeof(read_only));
}

int files_place(const struct layout *layout, struct error *err)
{
	for (size_t i = 0; i < layout->share_count; i++)
		if (stage_share(&layout->shares[i], i, err) < 0)
			return -1;
	for (size_t i = 0; i < layout->placement_count; i++)
		if (place(&layout->placements[i]) < 0)
			return error_set(err, errno, "cannot place %s",
					 layout->placements[i].target);
	if (umount2(STAGE, MNT_DETACH) < 0 || rmdir(STAGE) < 0 || make_read_only("/", 0) < 0 ||
	    make_read_only("/dev", 0) < 0)
		return error_set(err, errno, "cannot seal the root");
	return 0;
}

int files_guard_settings(struct error *err)
{
	for (const char *const *path = meaning_proc_read_only; *path; path++)
		if ((mount(*path, *path, NULL, MS_BIND, NULL) < 0 ||
		     make_read_only(*path, 0) < 0) &&
		    errno != ENOENT)
			return error_set(err, errno, "cannot guard %s", *path);
	return make_read_only("/sys", AT_RECURSIVE) < 0 ? error_set(err, errno, "cannot guard /sys")
							: 0;
}
