// SPDX-License-Identifier: 0BSD
/* Refusals that sound like confinement, and that any process would get anywhere. */
#include <sys/mman.h>
#include <sys/sysmacros.h>

#include "base/text.h"
#include "probes/discriminators/discriminator.h"

static const char *ordinary_reason(const struct scene *scene)
{
	const struct node *object = &scene->place.object;
	int errnum = scene->attempt.errnum;

	if (errnum == EPERM && scene->effect == EFFECT_LINK && S_ISDIR(object->mode))
		return "no one may make a hard link to a folder";
	if (errnum == EACCES && scene->effect == EFFECT_EXEC && object->exists &&
	    !S_ISREG(object->mode))
		return "only a regular file can be executed";
	if (errnum == ENOSPC && S_ISCHR(object->mode) && object->rdev == makedev(1, 7))
		return "/dev/full answers every write with ENOSPC";
	if (errnum == EPERM && scene->effect == EFFECT_ALTER && scene->attempt.name &&
	    text_starts(scene->attempt.name, "user.") && object->exists && !S_ISREG(object->mode) &&
	    !S_ISDIR(object->mode))
		return "only a regular file or a folder can have user attributes";
	if (errnum == EPERM && scene->place.path && text_starts(scene->place.path, "/memfd:") &&
	    (scene->effect == EFFECT_WRITE || scene->effect == EFFECT_TRUNCATE))
		return "a memory file refuses the changes that it was sealed against";
	if (scene_failed(scene, "epoll_ctl", EPERM))
		return "a regular file or a folder cannot be polled";
	if (scene_failed(scene, "setsid", EPERM))
		return "the leader of a process group cannot start a session";
	if (scene_failed(scene, "setpgid", EPERM) || scene_failed(scene, "setpgid", EACCES))
		return "a process group cannot be changed across sessions, or after an exec";
	if (scene_failed(scene, "mmap mmap2", EACCES) && scene->flags & MAP_SHARED &&
	    scene->attempt.args[2] & PROT_WRITE)
		return "a shared, writable mapping needs a file that is open for both reading and writing";
	return NULL;
}

static void not_confinement(const struct scene *scene, struct verdict *out)
{
	const char *reason = ordinary_reason(scene);

	if (!reason)
		return;
	verdict_set(out, WALL_INDICATED, scene->attempt.errnum, "%s", reason);
	out->is_root = true;
}

const struct discriminator ordinary_discriminators[] = {
	{ .name = "not-confinement", .ask = not_confinement },
	{ 0 },
};
