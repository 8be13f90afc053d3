// SPDX-License-Identifier: 0BSD
/* The path plane, for files: mode, attributes, and the flags of the mount that holds them. */
#include <fcntl.h>
#include <linux/magic.h>
#include <sys/mman.h>
#include <sys/statvfs.h>

#include "base/text.h"
#include "probes/discriminators/refusal.h"

static const char *mount_point(const struct scene *scene, const struct node *node)
{
	const struct mount *mount = scene_mount(scene, node);

	return mount ? mount->point : node->path;
}

/* There the server decides, and the mode that we see is only its word. */
static bool is_remote(const struct node *node)
{
	long type = node->filesystem.f_type;

	return type == FUSE_SUPER_MAGIC || type == NFS_SUPER_MAGIC || type == CIFS_SUPER_MAGIC ||
	       type == SMB2_SUPER_MAGIC;
}

static void file_mode(const struct scene *scene, struct verdict *out)
{
	const struct node *nearest = place_nearest(&scene->place);
	struct demand demands[MOST_DEMANDS];
	struct refusal refusal;

	if (!refusal_find(scene, &refusal)) {
		if (scene->place.errnum == EACCES || scene->place2.errnum == EACCES)
			verdict_unknown(out, "heptad cannot walk the whole path itself");
		else if (nearest && is_remote(nearest))
			verdict_unknown(out, "the filesystem's server makes its own checks");
		else if (scene_demands(scene, demands))
			verdict_absent(out, "owner and mode allow it, all along the path");
		return;
	}
	/* Its own part of the story is told by id-unmapped or cap-foreign-userns. */
	if (refusal.unmapped) {
		verdict_absent(out, "the mode would be overridden, if the owner were mapped");
		return;
	}

	/* For root the usual remedy is the capability, so the mode comes second. */
	bool second = is_remote(refusal.node) || (refusal.cap >= 0 && actor_is_root(&scene->actor));
	const char *what = refusal.sticky
				   ? "the folder is sticky, and the entry belongs to another user"
			   : !refusal.access		 ? "only the file's owner may do this"
			   : refusal.access & W_OK	 ? "the mode withholds write permission"
			   : refusal.access & R_OK	 ? "the mode withholds read permission"
			   : S_ISDIR(refusal.node->mode) ? "a folder on the way may not be searched"
							 : "the mode withholds execute permission";
	verdict_set(out, second ? WALL_INDICATED : WALL_MEASURED, refusal.errnum, "%s", what);
	refusal_describe(scene, &refusal, out);
}

/* The attribute of `node` that refuses the demand, or NULL. */
static const char *guarding_attribute(const struct scene *scene, const struct demand *demand,
				      const struct node *node)
{
	bool appends =
		scene->effect == EFFECT_OPEN && (scene->flags & (O_APPEND | O_TRUNC)) == O_APPEND;
	bool only_adds = S_ISDIR(node->mode) && demand->access && !demand->victim;

	if (node->attributes & STATX_ATTR_IMMUTABLE)
		return "immutable";
	if (node->attributes & STATX_ATTR_APPEND && !appends && !only_adds &&
	    scene->effect != EFFECT_ACCESS)
		return "append-only";
	return NULL;
}

static void file_immutable(const struct scene *scene, struct verdict *out)
{
	struct demand demands[MOST_DEMANDS + 1];
	size_t count = scene_demands(scene, demands);

	if (scene->effect == EFFECT_LINK ||
	    (scene->effect == EFFECT_WRITE && scene->attempt.errnum == EPERM))
		demands[count++] =
			(struct demand){ &scene->place, &scene->place.object, .modifies = true };
	for (const struct demand *demand = demands; demand < demands + count; demand++) {
		const struct node *node = demand->node;

		if (!demand->modifies)
			continue;
		const char *attribute = guarding_attribute(scene, demand, node);
		if (!attribute && demand->victim)
			attribute = guarding_attribute(scene, demand, node = demand->victim);
		if (!attribute) {
			verdict_absent(
				out,
				"neither the immutable nor the append-only attribute is in the way");
			continue;
		}
		verdict_set(out, WALL_MEASURED, EPERM,
			    "%s has the %s attribute, which binds root too", node->path, attribute);
		verdict_place(out, scene, demand->place, node);
		verdict_detail(out, DETAIL_PATH, "%s", node->path);
		return;
	}
}

static void mount_readonly(const struct scene *scene, struct verdict *out)
{
	struct demand demands[MOST_DEMANDS];
	size_t count = scene_demands(scene, demands);

	for (const struct demand *demand = demands; demand < demands + count; demand++) {
		if (!demand->modifies)
			continue;
		bool read_only = demand->node->filesystem.f_flags & ST_RDONLY;
		verdict_set(out, read_only ? WALL_MEASURED : WALL_ABSENT, EROFS,
			    "the mount at %s is %s", mount_point(scene, demand->node),
			    read_only ? "read-only" : "writable");
		verdict_place(out, scene, demand->place, demand->node);
		if (read_only)
			return;
	}
	if (scene->attempt.errnum == EROFS && out->wall != WALL_ABSENT) {
		verdict_set(out, WALL_DEDUCED, EROFS,
			    "EROFS comes only from a read-only mount, filesystem or device");
		verdict_place(out, scene, &scene->place, place_nearest(&scene->place));
	}
}

static void mount_noexec(const struct scene *scene, struct verdict *out)
{
	const struct attempt *attempt = &scene->attempt;
	bool maps = scene_is(scene, "mmap mmap2") && attempt->args[2] & PROT_EXEC;
	bool asks = scene->effect == EFFECT_ACCESS && attempt_argument(attempt, 'M', 0) & X_OK;
	const struct place *places[] = { &scene->place, &scene->place2 };

	if (scene->effect != EFFECT_EXEC && !maps && !asks)
		return;
	for (size_t i = 0; i < ARRAY_LEN(places) && S_ISREG(places[i]->object.mode); i++) {
		const struct node *node = &places[i]->object;
		bool noexec = node->filesystem.f_flags & ST_NOEXEC;

		verdict_set(out, noexec ? WALL_MEASURED : WALL_ABSENT, maps ? EPERM : EACCES,
			    "the mount at %s %s", mount_point(scene, node),
			    noexec ? "is noexec" : "allows execution");
		verdict_place(out, scene, places[i], node);
		if (noexec)
			return;
	}
}

static void mount_crossing(const struct scene *scene, struct verdict *out)
{
	const struct node *from =
		scene->effect == EFFECT_LINK ? &scene->place.object : &scene->place.parent;
	const struct node *to = &scene->place2.parent;

	if (scene->effect != EFFECT_LINK && scene->effect != EFFECT_RENAME) {
		if (scene->attempt.errnum == EXDEV && scene_is(scene, "ioctl copy_file_range"))
			verdict_set(out, WALL_DEDUCED, EXDEV,
				    "the two files are on different filesystems");
		return;
	}
	if (!from->exists || !to->exists || from->mount_id < 0) {
		verdict_set(out, WALL_SUSPECTED, EXDEV, "one of the two paths cannot be found");
	} else if (from->mount_id == to->mount_id) {
		verdict_absent(out, "both names are on the mount at %s", mount_point(scene, to));
	} else {
		verdict_set(out, WALL_MEASURED, EXDEV,
			    "one name is on the mount at %s, the other on the mount at %s",
			    mount_point(scene, from), mount_point(scene, to));
		if (from->dev == to->dev)
			strlist_add(&out->evidence,
				    "they share a filesystem, but the kernel compares mounts");
		verdict_place(out, scene, &scene->place2, to);
	}
}

static void interpreter_missing(const struct scene *scene, struct verdict *out)
{
	const char *name = scene->interpreter;

	if (scene->effect != EFFECT_EXEC || !scene->place.object.exists)
		return;
	if (name && (scene->place2.errnum == ENOENT || scene->place2.errnum == ENOTDIR)) {
		verdict_set(out, WALL_MEASURED, scene->place2.errnum,
			    "%s exists, but its %s %s does not", scene->place.path,
			    scene->is_script ? "#! interpreter" : "ELF loader", name);
		if (text_ends(name, "\r"))
			strlist_add(
				&out->evidence,
				"the first line ends in a carriage return: the script has CRLF line ends");
		verdict_detail(out, DETAIL_VALUE, "%s", name);
	} else if (scene->attempt.errnum == ENOENT && !scene->reported) {
		verdict_set(out, WALL_DEDUCED, ENOENT,
			    "%s exists, so what is missing is a program that runs it",
			    scene->place.path);
	} else if (name) {
		verdict_absent(out, "its interpreter %s exists", name);
	}
	verdict_place(out, scene, &scene->place, &scene->place.object);
}

const struct discriminator file_discriminators[] = {
	{ .name = "file-mode", .ask = file_mode },
	{ .name = "file-immutable", .ask = file_immutable },
	{ .name = "mount-readonly", .ask = mount_readonly },
	{ .name = "mount-noexec", .ask = mount_noexec },
	{ .name = "mount-crossing", .ask = mount_crossing },
	{ .name = "interpreter-missing", .ask = interpreter_missing },
	{ 0 },
};
