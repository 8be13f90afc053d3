// SPDX-License-Identifier: 0BSD
/* The rules of the mount table (fs/namespace.c), and what a filesystem type can do. */
#include <fcntl.h>
#include <linux/capability.h>
#include <linux/fs.h>
#include <linux/magic.h>
#include <string.h>

#include "base/alloc.h"
#include "base/file.h"
#include "base/text.h"
#include "probes/discriminators/discriminator.h"

enum { PROPAGATION = MS_SHARED | MS_PRIVATE | MS_SLAVE | MS_UNBINDABLE };

static bool is_mount_point(const struct scene *scene, const struct node *node)
{
	const struct mount *mount = scene_mount(scene, node);

	return node->attributes & STATX_ATTR_MOUNT_ROOT ||
	       (mount && text_equal(mount->point, node->path));
}

static bool is_mount_call(const struct scene *scene, unsigned long flags)
{
	return scene_is(scene, "mount") && scene->flags & flags;
}

static bool is_move(const struct scene *scene)
{
	return is_mount_call(scene, MS_MOVE) && !(scene->flags & (MS_REMOUNT | MS_BIND));
}

/* The first mount on `parent` strictly below `path`, skipping those that `exempt` lists. */
static const struct mount *mount_below(const struct scene *scene, int parent, const char *path,
				       const char *exempt)
{
	const struct mount_table *table = &scene->actor.mounts;

	for (const struct mount *mount = table->mounts;
	     mount && mount < table->mounts + table->count; mount++)
		if (mount->parent == parent && text_path_within(mount->point, path) &&
		    !text_equal(mount->point, path) &&
		    !text_among(mount->point + strlen(path), exempt))
			return mount;
	return NULL;
}

static bool kernel_knows_type(const char *type)
{
	auto_strbuf struct strbuf known = { 0 };
	auto_free char *line = xasprintf("\t%.*s\n", (int)strcspn(type, "."), type);

	return file_read(AT_FDCWD, "/proc/filesystems", MIB, &known, NULL) < 0 ||
	       strstr(known.data, line);
}

static void fs_not_userns_mountable(const struct scene *scene, struct verdict *out)
{
	/* The types with FS_USERNS_MOUNT, less bpf, which then asks for the initial CAP_SYS_ADMIN.
	 */
	static const char mountable[] =
		"tmpfs ramfs proc sysfs devpts mqueue cgroup cgroup2 cpuset overlay fuse binfmt_misc binder";
	const char *type = scene->attempt.name;

	if (!scene_mounts_anew(scene) || !type || scene->actor.initial_userns ||
	    !kernel_knows_type(type))
		return;
	if (text_among(type, mountable) || text_starts(type, "fuse."))
		verdict_absent(out, "%s may be mounted from a user namespace", type);
	else
		verdict_set(out, WALL_MEASURED, EPERM,
			    "only the initial user namespace may mount %s", type);
	verdict_detail(out, DETAIL_FSTYPE, "%s", type);
}

static void proc_overmounted(const struct scene *scene, struct verdict *out)
{
	/* Folders that are always empty hide nothing. */
	static const char empty[] =
		"/sys/fs/binfmt_misc /fs/nfsd /fs/cgroup /fs/bpf /fs/pstore /fs/selinux /fs/fuse/connections "
		"/kernel/debug /kernel/tracing /kernel/security /kernel/config /firmware/efi/efivars";
	const struct mount_table *table = &scene->actor.mounts;
	const char *type = scene->attempt.name, *hidden = NULL;

	if (!scene_mounts_anew(scene) || !type || !text_among(type, "proc sysfs") ||
	    !actor_mounts_unprivileged(&scene->actor))
		return;
	for (size_t i = 0; i < table->count; i++) {
		const struct mount *visible = &table->mounts[i];

		if (!text_equal(visible->fstype, type) || !text_equal(visible->root, "/"))
			continue;
		const struct mount *cover = mount_below(scene, visible->id, visible->point, empty);
		if (!cover && (!mount_is_read_only(visible) || scene->flags & MS_RDONLY)) {
			verdict_absent(out, "the %s at %s is wholly visible", type, visible->point);
			return;
		}
		hidden = cover ? cover->point : visible->point;
	}
	if (hidden)
		verdict_set(out, WALL_DEDUCED, EPERM,
			    "a fresh %s would undo what covers or protects %s", type, hidden);
	else
		verdict_set(out, WALL_DEDUCED, EPERM,
			    "no whole %s is mounted here, so a fresh one would reveal more", type);
	verdict_detail(out, DETAIL_FSTYPE, "%s", type);
}

/* The restriction that a remount would take off the mount, or NULL. */
static const char *flag_dropped(const struct scene *scene, const struct mount *mount)
{
	static const struct {
		unsigned long flag;
		uint64_t attribute;
		const char *name;
	} lockable[] = {
		{ MS_RDONLY, MOUNT_ATTR_RDONLY, "ro" },
		{ MS_NOSUID, MOUNT_ATTR_NOSUID, "nosuid" },
		{ MS_NODEV, MOUNT_ATTR_NODEV, "nodev" },
		{ MS_NOEXEC, MOUNT_ATTR_NOEXEC, "noexec" },
	};
	const unsigned long atime = MS_NOATIME | MS_NODIRATIME | MS_RELATIME | MS_STRICTATIME;
	bool by_attribute = scene_is(scene, "mount_setattr");

	for (size_t i = 0; i < ARRAY_LEN(lockable); i++)
		if (mount->flags & lockable[i].flag &&
		    (by_attribute ? scene->attempt.pointed[1] & lockable[i].attribute
				  : !(scene->flags & lockable[i].flag)))
			return lockable[i].name;
	if (!by_attribute && scene->flags & atime &&
	    (scene->flags & atime) != (mount->flags & atime))
		return "its atime mode";
	return NULL;
}

/* The kernel does not show which mounts are locked, so these all rest on the errno. */
static void mount_locked(const struct scene *scene, struct verdict *out)
{
	const struct node *target = &scene->place.object, *source = &scene->place2.object;
	const struct mount *mount = scene_mount(scene, target), *child;
	/* Whether EPERM has no source that comes before the locks. */
	bool alone = !scene->actor.status.seccomp_mode && actor_has(&scene->actor, CAP_SYS_ADMIN);
	const char *flag;

	if (scene->effect != EFFECT_MOUNT || !actor_mounts_unprivileged(&scene->actor))
		return;
	if (is_mount_call(scene, MS_REMOUNT) || scene_is(scene, "mount_setattr")) {
		if (mount && (flag = flag_dropped(scene, mount)))
			verdict_set(
				out,
				scene->attempt.errnum != EPERM ? WALL_DEDUCED
				: alone			       ? WALL_MEASURED
							       : WALL_INDICATED,
				EPERM,
				"the remount would take %s off %s, and a more privileged namespace set it",
				flag, mount->point);
		else
			verdict_set(out, WALL_SUSPECTED, EPERM,
				    "flags inherited from a more privileged namespace are locked");
	} else if (scene_is(scene, "umount2 pivot_root") || is_move(scene)) {
		const struct node *moved = is_move(scene) ? source : target;

		if (is_mount_point(scene, moved))
			verdict_set(out, WALL_DEDUCED, EINVAL,
				    "%s is mounted, but came from a more privileged namespace",
				    moved->path);
	} else if (is_mount_call(scene, MS_BIND) && !(scene->flags & MS_REC) && source->exists) {
		if ((child = mount_below(scene, source->mount_id, source->path, "")))
			verdict_set(out, WALL_DEDUCED, EINVAL,
				    "a bind that is not recursive would uncover what %s hides",
				    child->point);
	} else if (text_equal(scene->attempt.name, "overlay") || scene_is(scene, "open_tree")) {
		verdict_set(out, WALL_SUSPECTED, EINVAL,
			    "a folder with inherited mounts below it cannot be copied alone");
	}
	verdict_place(out, scene, &scene->place, target);
}

static bool has_shared_parent(const struct scene *scene, const struct node *node)
{
	const struct mount *mount = scene_mount(scene, node);
	const struct mount *parent =
		mount ? mount_by_id(&scene->actor.mounts, mount->parent) : NULL;

	return parent && parent->propagation & MS_SHARED;
}

/* The precondition of pivot_root(2) that does not hold, or NULL. */
static const char *pivot_obstacle(const struct scene *scene, int *errnum)
{
	const struct node *new_root = &scene->place.object, *put_old = &scene->place2.object;
	const struct mount *old_mount = scene_mount(scene, put_old),
			   *root = mount_by_path(&scene->actor.mounts, "/");

	*errnum = EINVAL;
	if (has_shared_parent(scene, new_root) || (old_mount && old_mount->propagation & MS_SHARED))
		return "the new root's parent mount, or the mount that takes the old root, has shared propagation";
	if (root && (new_root->mount_id == root->id || put_old->mount_id == root->id)) {
		*errnum = EBUSY;
		return "the new root is not a mount of its own: it lies on the current root's mount";
	}
	if (!is_mount_point(scene, new_root))
		return "the new root is a plain folder, not a mount point";
	if (put_old->exists && !text_path_within(put_old->path, new_root->path))
		return "the place for the old root is not below the new root";
	if (scene->actor.mounts.count && (!root || text_equal(root->fstype, "rootfs")))
		return "the current root is a chroot or the initramfs, and cannot be moved";
	return NULL;
}

static void mount_topology(const struct scene *scene, struct verdict *out)
{
	const struct node *target = &scene->place.object, *source = &scene->place2.object;
	const struct mount *from = scene_mount(scene, source);
	const char *obstacle = NULL;
	int errnum = EINVAL;

	if (scene->effect != EFFECT_MOUNT || scene_mounts_anew(scene))
		return;
	if (!target->exists) {
		if (scene_is(scene, "pivot_root") || is_move(scene) ||
		    is_mount_call(scene, PROPAGATION))
			verdict_set(
				out, WALL_SUSPECTED, EINVAL,
				"the paths are not known, so the preconditions cannot be checked");
		return;
	}
	if (scene_is(scene, "pivot_root"))
		obstacle = pivot_obstacle(scene, &errnum);
	else if (is_move(scene) && source->exists && !is_mount_point(scene, source))
		obstacle = "only a mount point can be moved";
	else if ((is_move(scene) || scene_is(scene, "move_mount")) &&
		 has_shared_parent(scene, source))
		obstacle = "the mount's parent has shared propagation";
	else if (is_mount_call(scene, MS_BIND) && from && from->propagation & MS_UNBINDABLE)
		obstacle = "the source is on an unbindable mount";
	else if ((is_mount_call(scene, MS_REMOUNT | PROPAGATION) ||
		  scene_is(scene, "mount_setattr")) &&
		 !is_mount_point(scene, target))
		obstacle =
			"the path is a plain folder, and only a mount point has flags or propagation to change";

	/* Programs change propagation on the off chance, and make the mount point if it is none.
	 * And after the fact, the mounts that the command had made are gone. */
	if (obstacle && (is_mount_call(scene, PROPAGATION) || scene->reported) &&
	    scene->attempt.errnum != errnum)
		verdict_set(out, WALL_SUSPECTED, errnum, "%s", obstacle);
	else if (obstacle)
		verdict_set(out, WALL_MEASURED, errnum, "%s", obstacle);
	else if (scene_failed(scene, "pivot_root", EINVAL) &&
		 !actor_mounts_unprivileged(&scene->actor))
		verdict_set(out, WALL_SUSPECTED, EINVAL,
			    "the mount above the current root is out of sight, and may be shared");
	else
		verdict_absent(out, "mount points and propagation are as the call needs them");
	verdict_place(out, scene, &scene->place, target);
}

static void mount_busy(const struct scene *scene, struct verdict *out)
{
	const struct place *places[] = { &scene->place, &scene->place2 };

	if (scene->effect == EFFECT_MOUNT && scene->attempt.errnum == EBUSY &&
	    !scene_is(scene, "pivot_root")) {
		verdict_set(
			out, WALL_DEDUCED, EBUSY,
			"the mount is in use: by an open file, a working directory or another mount");
		verdict_place(out, scene, &scene->place, &scene->place.object);
	}
	if (scene->effect != EFFECT_REMOVE && scene->effect != EFFECT_RENAME)
		return;
	if (scene->reported && scene->attempt.errnum == EBUSY)
		verdict_set(
			out, WALL_DEDUCED, EBUSY,
			"a rename or removal gets EBUSY when one of its names is a mount point");
	else
		verdict_absent(out, "the path is not a mount point");
	for (size_t i = 0; i < ARRAY_LEN(places); i++) {
		if (is_mount_point(scene, &places[i]->object)) {
			verdict_set(
				out, WALL_MEASURED, EBUSY,
				"%s is a mount point, so its name cannot be removed or replaced",
				places[i]->path);
			verdict_place(out, scene, places[i], &places[i]->object);
			return;
		}
	}
}

static void unsupported_mount(const struct scene *scene, struct verdict *out)
{
	const char *type = scene->attempt.name;
	const char *upper =
		scene->attempt.data ? mount_option(scene->attempt.data, "upperdir") : NULL;
	auto_free char *path = upper ? xstrndup(upper, strcspn(upper, ",")) : NULL;
	AUTO(place_free) struct place layer = { 0 };

	if (path)
		place_walk(&scene->actor, AT_FDCWD, path, true, &layer);

	long below = layer.object.filesystem.f_type;
	if (below == OVERLAYFS_SUPER_MAGIC || below == NFS_SUPER_MAGIC ||
	    below == ECRYPTFS_SUPER_MAGIC) {
		verdict_set(out, WALL_MEASURED, EINVAL,
			    "the upper layer %s is on a filesystem that cannot hold one",
			    layer.path);
		verdict_place(out, scene, &layer, &layer.object);
	} else if (scene->attempt.errnum == ENODEV) {
		verdict_set(out, type && !kernel_knows_type(type) ? WALL_MEASURED : WALL_DEDUCED,
			    ENODEV, "this kernel has no filesystem of type %s",
			    type ? type : "that name");
		if (type)
			verdict_detail(out, DETAIL_FSTYPE, "%s", type);
	} else if (scene->reported && scene->attempt.errnum == EINVAL &&
		   !S_ISDIR(scene->place2.object.mode)) {
		/* A folder as the source means a bind or a move, which ask no filesystem. */
		verdict_set(out, WALL_SUSPECTED, EINVAL,
			    "the filesystem itself may have refused its options or layers");
	} else if (type && kernel_knows_type(type)) {
		verdict_absent(out, "the kernel has %s", type);
	}
}

/* Whether the errno is a filesystem's way of saying that it has no such feature. */
static bool says_unsupported(const struct scene *scene, const struct node *node)
{
	uint32_t request = scene->attempt.args[1];
	long type = node->filesystem.f_type;

	switch (scene->attempt.errnum) {
	case EOPNOTSUPP:
		return true;
	case ENOTTY:
		return scene_is(scene, "ioctl") &&
		       (_IOC_TYPE(request) == 'f' || _IOC_TYPE(request) == 'X' ||
			_IOC_TYPE(request) == 0x94);
	case EINVAL:
		return (scene->effect == EFFECT_OPEN && scene->flags & O_DIRECT) ||
		       (scene_is(scene, "renameat2") && scene->flags) ||
		       scene_is(scene, "fsync fdatasync swapon");
	case ENODEV:
		return scene->effect == EFFECT_MAP;
	case EPERM:
		return (scene->effect == EFFECT_LINK || scene->effect == EFFECT_ALTER ||
			scene_is(scene, "symlink symlinkat mknod mknodat")) &&
		       (type == MSDOS_SUPER_MAGIC || type == EXFAT_SUPER_MAGIC ||
			type == SYSFS_MAGIC || type == DEVPTS_SUPER_MAGIC);
	case EXDEV:
		/* Without redirect_dir, a folder of a lower layer cannot be renamed. */
		return scene->effect == EFFECT_RENAME && type == OVERLAYFS_SUPER_MAGIC &&
		       S_ISDIR(node->mode) && node->mount_id == scene->place2.parent.mount_id;
	default:
		return false;
	}
}

static void fs_unsupported(const struct scene *scene, struct verdict *out)
{
	const struct node *node = place_nearest(&scene->place);
	const struct mount *mount = scene_mount(scene, node);

	if (scene_mounts_anew(scene)) {
		unsupported_mount(scene, out);
	} else if (node && (S_ISREG(node->mode) || S_ISDIR(node->mode)) &&
		   says_unsupported(scene, node)) {
		verdict_set(out, WALL_DEDUCED, scene->attempt.errnum,
			    "the filesystem that holds %s (%s) cannot do this", scene->place.path,
			    mount ? mount->fstype : "of unknown type");
		verdict_place(out, scene, &scene->place, node);
	} else if (scene->reported && !node && scene->attempt.errnum == EOPNOTSUPP) {
		verdict_set(out, WALL_SUSPECTED, EOPNOTSUPP,
			    "filesystems answer so for a feature that they lack");
	}
}

const struct discriminator mount_discriminators[] = {
	{ .name = "fs-not-userns-mountable", .ask = fs_not_userns_mountable },
	{ .name = "proc-overmounted", .ask = proc_overmounted },
	{ .name = "mount-locked", .ask = mount_locked },
	{ .name = "mount-topology", .ask = mount_topology },
	{ .name = "mount-busy", .ask = mount_busy },
	{ .name = "fs-unsupported", .ask = fs_unsupported },
	{ 0 },
};
