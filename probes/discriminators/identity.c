// SPDX-License-Identifier: 0BSD
/* The identity plane, for namespaces: id maps, and what forbids making or using a namespace. */
#include <inttypes.h>
#include <linux/capability.h>
#include <sched.h>
#include <string.h>

#include "base/alloc.h"
#include "base/file.h"
#include "base/text.h"
#include "probes/discriminators/need.h"
#include "probes/discriminators/refusal.h"

enum { MOST_ANCESTORS = 32, DEEPEST_NESTING = 32 };

static void unmapped(const struct scene *scene, enum wall wall, int errnum, bool is_gid,
		     uint32_t id, const char *role, struct verdict *out)
{
	auto_free char *map = idmap_format(is_gid ? &scene->actor.gids : &scene->actor.uids);
	const char *kind = is_gid ? "gid" : "uid";

	verdict_set(out, wall, errnum, "%s has no mapping in this user namespace", role);
	strlist_addf(&out->evidence, "the %s map is: %s", kind, map);
	if (id != UINT32_MAX) {
		strlist_addf(&out->evidence, "the %s in question is %u", kind, id);
		verdict_detail(out, DETAIL_ID, "%u", id);
	}
	if (scene->place.path)
		verdict_detail(out, DETAIL_PATH, "%s", scene->place.path);
}

static bool option_is_unmapped(const struct scene *scene, bool is_gid, struct verdict *out)
{
	const char *value = scene->effect == EFFECT_MOUNT && scene->attempt.data
				    ? mount_option(scene->attempt.data, is_gid ? "gid" : "uid")
				    : NULL;
	uint32_t id = value ? strtoul(value, NULL, 10) : 0;

	if (!value || idmap_to_outside(is_gid ? &scene->actor.gids : &scene->actor.uids, id, NULL))
		return false;
	unmapped(scene, WALL_MEASURED, EINVAL, is_gid, id, "the id in the mount options", out);
	return true;
}

static bool owner_is_unmapped(const struct scene *scene, struct verdict *out)
{
	const struct actor *actor = &scene->actor;
	const struct node *file = &scene->place.object;
	struct refusal refusal;

	if (refusal_find(scene, &refusal) && refusal.unmapped &&
	    !refusal_is_kernel_file(&refusal)) {
		unmapped(scene, actor->in_gvisor ? WALL_INDICATED : WALL_MEASURED, refusal.errnum,
			 actor_maps(actor, &actor->uids, refusal.unmapped->uid), UINT32_MAX,
			 "the file's owner or group", out);
		strlist_add(&out->evidence,
			    "so the capability that overrides modes does not count for it");
		refusal_describe(scene, &refusal, out);
		free(take_ptr(&out->details.of[DETAIL_ID]));
		return true;
	}
	if (scene->effect != EFFECT_ALTER || !file->exists || node_is_mapped(actor, file) ||
	    scene->attempt.errnum != EPERM)
		return false;
	unmapped(scene, WALL_INDICATED, EPERM, actor_maps(actor, &actor->uids, file->uid),
		 UINT32_MAX, "the file's owner or group", out);
	return true;
}

/* Such an exec does not fail: it leaves the ids as they were (bprm_fill_uid() in fs/exec.c). */
static bool setuid_is_unmapped(const struct scene *scene, struct verdict *out)
{
	const struct actor *actor = &scene->actor;
	const struct node *program = &scene->place.object;

	if (!scene->setid_unmapped || scene->attempt.errnum)
		return false;
	unmapped(scene, WALL_MEASURED, 0, actor_maps(actor, &actor->uids, program->uid), UINT32_MAX,
		 "the program's owner or group", out);
	strlist_addf(&out->evidence, "so exec ignored the %s bit of %s",
		     scene->privilege.sets_uid ? "setuid" : "setgid", scene->place.path);
	return true;
}

static void id_unmapped(const struct scene *scene, struct verdict *out)
{
	const struct actor *actor = &scene->actor;
	bool is_gid = false,
	     own_uid = actor_maps(actor, &actor->uids, actor->status.uid[ID_EFFECTIVE]);
	bool own_gid = actor_maps(actor, &actor->gids, actor->status.gid[ID_EFFECTIVE]);
	uint32_t id = need_unmapped_id(scene, &is_gid);
	int errnum = scene->attempt.errnum;

	if (actor->initial_userns && !actor->in_gvisor)
		return;
	if (id != UINT32_MAX) {
		unmapped(scene, WALL_MEASURED, EINVAL, is_gid, id, "the id that was asked for",
			 out);
	} else if (option_is_unmapped(scene, false, out) || option_is_unmapped(scene, true, out) ||
		   setuid_is_unmapped(scene, out) || owner_is_unmapped(scene, out)) {
		return;
	} else if (scene_new_namespaces(scene) & CLONE_NEWUSER && !(own_uid && own_gid)) {
		unmapped(scene, WALL_MEASURED, EPERM, own_uid, UINT32_MAX, "the process's own id",
			 out);
	} else if (errnum == EOVERFLOW && (scene_creates(scene) || scene->effect == EFFECT_RENAME ||
					   scene->effect == EFFECT_REMOVE)) {
		unmapped(scene, WALL_DEDUCED, EOVERFLOW, own_uid, UINT32_MAX,
			 "the id that the file has or would get", out);
	} else if (scene_failed(scene, "write", EPERM) && scene->place.path &&
		   text_ends(scene->place.path, "id_map")) {
		unmapped(scene, WALL_SUSPECTED, EPERM, text_ends(scene->place.path, "gid_map"),
			 UINT32_MAX, "part of the range to be mapped", out);
	} else if (errnum == EINVAL && !actor->initial_userns &&
		   ((scene->effect == EFFECT_ALTER && (scene->reported || scene->attempt.name)) ||
		    (scene->reported &&
		     scene_is(scene, "mount setuid setgid setresuid setresgid setgroups")))) {
		unmapped(scene, WALL_SUSPECTED, EINVAL, false, UINT32_MAX, "an id that it names",
			 out);
	}
}

static void setgroups_denied(const struct scene *scene, struct verdict *out)
{
	if (!scene_is(scene, "setgroups"))
		return;

	enum setgroups policy =
		scene->actor.initial_userns ? SETGROUPS_ALLOWED : setgroups_read(scene->actor.dir);
	if (policy == SETGROUPS_DENIED)
		verdict_set(out, WALL_MEASURED, EPERM,
			    "/proc/PID/setgroups reads \"deny\", and cannot be changed back");
	else if (policy == SETGROUPS_ALLOWED)
		verdict_absent(out, "setgroups is allowed in this user namespace");
	else
		verdict_unknown(out, "/proc/PID/setgroups cannot be read");
}

static void namespace_limit(const struct scene *scene, struct verdict *out)
{
	uint64_t wanted = scene_new_namespaces(scene);
	auto_free char *tightest = NULL;
	int64_t lowest = INT64_MAX;

	for (enum namespace_kind kind = 0; kind < NAMESPACE_KINDS; kind++) {
		if (!(wanted & namespace_kinds[kind].flag))
			continue;
		auto_free char *name =
			xasprintf("user.max_%s_namespaces", namespace_kinds[kind].name);
		int64_t limit = actor_sysctl(&scene->actor, name, INT64_MAX);

		if (limit < lowest) {
			lowest = limit;
			free(tightest);
			tightest = take_ptr(&name);
		}
	}
	if (lowest == 0)
		verdict_set(out, WALL_MEASURED, ENOSPC, "%s = 0", tightest);
	else if (wanted && scene->attempt.errnum == ENOSPC)
		verdict_set(
			out, WALL_DEDUCED, ENOSPC,
			"here ENOSPC means that a count of namespaces, or the nesting depth of %d, is used up",
			DEEPEST_NESTING);
	else if (tightest)
		verdict_absent(out, "%s = %" PRId64, tightest, lowest);
	if (out->wall == WALL_DEDUCED && tightest)
		strlist_addf(&out->evidence,
			     "%s = %" PRId64 "; an outer user namespace may have a lower one",
			     tightest, lowest);
	if (tightest)
		verdict_sysctl(out, tightest, lowest, lowest < 5000 ? 10000 : lowest * 2);
}

/* Mount ids are unique in the system, so where an ancestor's table shows the actor's root mount
 * somewhere below its own root, the actor has been chrooted. */
static char *root_seen_from_outside(const struct actor *actor, int mount_id)
{
	pid_t pid = actor->status.ppid;

	for (int i = 0; i < MOST_ANCESTORS && pid > 0; i++) {
		auto_close int dir = pid_dir_open(pid, NULL);
		auto_mount_table struct mount_table table = { 0 };
		auto_status struct status status = { 0 };

		if (status_read(dir, &status, NULL) < 0)
			break;
		mount_table_read(dir, &table, NULL);

		const struct mount *mount = mount_by_id(&table, mount_id);
		if (mount && !text_equal(mount->point, "/"))
			return xstrdup(mount->point);
		pid = status.ppid;
	}
	return NULL;
}

static void userns_in_chroot(const struct scene *scene, struct verdict *out)
{
	AUTO(place_free) struct place root = { 0 };

	if (!(scene_new_namespaces(scene) & CLONE_NEWUSER))
		return;
	place_walk(&scene->actor, AT_FDCWD, "/", true, &root);

	auto_free char *seen_at = root_seen_from_outside(&scene->actor, root.object.mount_id);
	bool listed = scene->actor.mounts.count ? scene_mount(scene, &root.object) != NULL
						: root.object.attributes & STATX_ATTR_MOUNT_ROOT;
	if (seen_at)
		verdict_set(out, WALL_MEASURED, EPERM,
			    "its root is not the mount namespace's: an ancestor sees it at %s",
			    seen_at);
	else if (!listed)
		verdict_set(out, WALL_MEASURED, EPERM,
			    "its root is a plain folder, not the top of a mount");
	else
		verdict_set(out, WALL_SUSPECTED, EPERM,
			    "a chroot into the top of a mount cannot be seen from inside");
}

static void userns_disabled(const struct scene *scene, struct verdict *out)
{
	static const char debian[] = "kernel.unprivileged_userns_clone";
	static const char ubuntu[] = "kernel.apparmor_restrict_unprivileged_userns";
	const struct actor *actor = &scene->actor;
	bool creates = scene_new_namespaces(scene) & CLONE_NEWUSER;
	int errnum = scene->attempt.errnum;
	char label[128];

	if (!creates && actor->initial_userns)
		return;
	file_read_line(actor->dir, "attr/apparmor/current", label, sizeof(label));
	if (text_starts(label, "unprivileged_userns") && (errnum == EPERM || errnum == EACCES)) {
		verdict_set(
			out, WALL_DEDUCED, errnum,
			"AppArmor moved it to the profile unprivileged_userns, which denies capabilities");
		verdict_sysctl(out, ubuntu, 1, 0);
	} else if (!creates) {
		return;
	} else if (actor->initial_userns && actor_has(actor, CAP_SYS_ADMIN)) {
		verdict_absent(out,
			       "the distributions' switches do not bind a holder of CAP_SYS_ADMIN");
	} else if (actor_sysctl(actor, debian, 1) == 0) {
		verdict_set(out, WALL_MEASURED, EPERM, "%s = 0", debian);
		verdict_sysctl(out, debian, 0, 1);
	} else if (actor_sysctl(actor, ubuntu, 0) == 1) {
		verdict_set(out, WALL_INDICATED, errnum == EPERM ? EPERM : EACCES, "%s = 1",
			    ubuntu);
		verdict_sysctl(out, ubuntu, 1, 0);
	} else {
		verdict_absent(out, "neither Debian's nor Ubuntu's switch is set");
	}
}

static void multithreaded_caller(const struct scene *scene, struct verdict *out)
{
	const char *target = scene->place.path ? scene->place.path : "";
	int threads = scene->actor.status.threads;
	bool joins = scene_is(scene, "setns") &&
		     (scene->flags & (CLONE_NEWUSER | CLONE_NEWNS | CLONE_NEWTIME) ||
		      text_starts(target, "user:") || text_starts(target, "mnt:") ||
		      text_starts(target, "time:"));

	if (!joins && !(scene_is(scene, "unshare") && scene->flags & CLONE_NEWUSER))
		return;
	/* A thread that has called unshare(CLONE_FS) may join mounts after all, so the errno must
	 * agree. */
	if (threads > 1)
		verdict_set(out, joins ? WALL_DEDUCED : WALL_MEASURED,
			    scene->attempt.errnum == EUSERS ? EUSERS : EINVAL,
			    "the process has %d threads", threads);
	else if (scene->reported || threads < 0)
		verdict_set(out, WALL_SUSPECTED, EINVAL,
			    "the caller's threads cannot be counted after the fact");
	else
		verdict_absent(out, "the process has one thread");
}

static void pidns_unentered(const struct scene *scene, struct verdict *out)
{
	if (scene->effect != EFFECT_FORK)
		return;

	auto_free char *own = file_read_link(scene->actor.dir, "ns/pid");
	auto_free char *children = file_read_link(scene->actor.dir, "ns/pid_for_children");
	if (!own)
		verdict_unknown(out, "its namespaces cannot be read");
	else if (text_equal(own, children) && scene->reported && scene->actor.has_our_walls)
		verdict_set(
			out, WALL_SUSPECTED, ENOMEM,
			"a fork fails so once the init of its children's PID namespace has exited");
	else if (text_equal(own, children))
		verdict_absent(out, "its children are born in its own PID namespace");
	else if (scene->flags & CLONE_THREAD)
		verdict_set(
			out, children ? WALL_MEASURED : WALL_DEDUCED, EINVAL,
			"it unshared a PID namespace and stayed outside, and threads cannot span two");
	else
		verdict_set(
			out, WALL_DEDUCED, ENOMEM,
			"its children go to another PID namespace, which ended with its first process");
}

const struct discriminator identity_discriminators[] = {
	{ .name = "id-unmapped", .ask = id_unmapped },
	{ .name = "setgroups-denied", .ask = setgroups_denied },
	{ .name = "namespace-limit", .ask = namespace_limit },
	{ .name = "userns-in-chroot", .ask = userns_in_chroot },
	{ .name = "userns-disabled", .ask = userns_disabled },
	{ .name = "multithreaded-caller", .ask = multithreaded_caller },
	{ .name = "pidns-unentered", .ask = pidns_unentered },
	{ 0 },
};
