// SPDX-License-Identifier: 0BSD
/* The identity plane, for capabilities: not held, held in the wrong place, or lost at exec. */
#include <linux/capability.h>
#include <stdio.h>

#include "base/text.h"
#include "probes/discriminators/need.h"
#include "probes/discriminators/refusal.h"

static void say_why_not_held(const struct actor *actor, int cap, struct verdict *out)
{
	const char *why = "it is in the bounding set, but was dropped from the permitted set";

	if (status_has_cap(&actor->status, CAPS_PERMITTED, cap)) {
		why = "it is permitted, but was not made effective";
	} else if (!status_has_cap(&actor->status, CAPS_BOUNDING, cap)) {
		why = "it is outside the bounding set, so not even sudo or a setuid program can regain it";
		verdict_detail(out, DETAIL_OBSTACLE, "bounding-set");
	} else if (!actor_maps(actor, &actor->uids, actor->status.uid[ID_EFFECTIVE])) {
		why = "the uid is not mapped, so exec cleared the capabilities that the user namespace gave";
	} else if (!actor_is_root(actor)) {
		why = "it is in the bounding set, but a process that is not root gets it only as an ambient or file capability";
		verdict_detail(out, DETAIL_OBSTACLE, "uid");
	}
	strlist_add(&out->evidence, why);
}

static void lacks(const struct scene *scene, enum wall wall, int errnum, int cap, const char *what,
		  struct verdict *out)
{
	verdict_set(out, wall, errnum, "%s needs %s, which is not in the effective set", what,
		    capability_name(cap).text);
	say_why_not_held(&scene->actor, cap, out);
	verdict_detail(out, DETAIL_CAP, "%s", capability_name(cap).text);
}

/* With a limit or tunable as the other remedy, the capability is not the only thing to change. */
static enum wall firmness_of(const struct need *need)
{
	return need->firmness == ALWAYS	   ? WALL_MEASURED
	       : need->firmness == USUALLY ? WALL_DEDUCED
					   : WALL_INDICATED;
}

/* A new user namespace's maps are checked against what the writer held outside it, which by now
 * only heptad's own sets, or those of a writer that stayed outside, can show. */
static bool lacks_for_map(const struct scene *scene, struct verdict *out)
{
	const char *path = scene->place.path;
	bool uids = path && text_ends(path, "/uid_map");
	auto_close int own_dir = pid_dir_open(0, NULL);
	auto_status struct status ours = { 0 };
	unsigned inside = 0, outside = 0, count = 1;

	if (!scene_failed(scene, "write", EPERM) ||
	    !(uids || (path && text_ends(path, "/gid_map"))) ||
	    status_read(own_dir, &ours, NULL) < 0)
		return false;

	bool stayed = scene->actor.shares[NAMESPACE_USER];
	const struct status *writer = stayed ? &scene->actor.status : &ours;
	uint32_t own_id = uids ? writer->uid[ID_EFFECTIVE] : writer->gid[ID_EFFECTIVE];
	if (!scene->attempt.data ||
	    sscanf(scene->attempt.data, "%u %u %u", &inside, &outside, &count) != 3)
		outside = own_id;

	int cap = uids ? CAP_SETUID : CAP_SETGID;
	if (uids && outside == 0 && !status_has_cap(writer, CAPS_EFFECTIVE, CAP_SETFCAP))
		cap = CAP_SETFCAP;
	else if (status_has_cap(writer, CAPS_EFFECTIVE, cap) ||
		 (uids && count == 1 && outside == own_id))
		return false;
	verdict_set(out, WALL_DEDUCED, EPERM,
		    "mapping %s needs %s outside the new user namespace, where it was not held",
		    cap == CAP_SETFCAP ? "uid 0" : "ids other than one's own",
		    capability_name(cap).text);
	verdict_detail(out, DETAIL_CAP, "%s", capability_name(cap).text);
	return true;
}

static void cap_missing(const struct scene *scene, struct verdict *out)
{
	const struct actor *actor = &scene->actor;
	uint64_t beyond = need_beyond_reach(scene);
	struct refusal refusal;

	if (lacks_for_map(scene, out))
		return;
	if (beyond) {
		lacks(scene, WALL_MEASURED, EPERM, __builtin_ctzll(beyond),
		      scene->effect == EFFECT_EXEC
			      ? "starting a program with these file capabilities"
			      : "keeping or passing on a capability",
		      out);
		return;
	}
	for (const struct need *need = NULL; (need = need_next(scene, need));) {
		if (actor_has(actor, need->cap)) {
			verdict_absent(out, "%s is in the effective set",
				       capability_name(need->cap).text);
			continue;
		}
		/* An ordinary user is not expected to have it; the limit is what refused them. */
		if (need->cap == CAP_IPC_LOCK && !actor_is_root(actor))
			continue;
		lacks(scene, firmness_of(need), need->errnum, need->cap, need->what, out);
		return;
	}
	if (actor_is_root(actor) && refusal_find(scene, &refusal) && refusal.cap >= 0 &&
	    !actor_has(actor, refusal.cap) && node_is_mapped(actor, refusal.node)) {
		lacks(scene, WALL_MEASURED, refusal.errnum, refusal.cap,
		      "overriding a file's owner and mode, even as root,", out);
		refusal_describe(scene, &refusal, out);
	}
}

static bool is_foreign(const struct actor *actor, enum scope scope)
{
	return scope >= OVER_MACHINE ? !actor->initial_userns
				     : actor_is_guest_in(actor, (enum namespace_kind)scope);
}

static void cap_foreign_userns(const struct scene *scene, struct verdict *out)
{
	const struct actor *actor = &scene->actor;
	struct refusal refusal;

	for (const struct need *need = NULL; (need = need_next(scene, need));) {
		struct capability_name cap = capability_name(need->cap);
		bool held = actor_has(actor, need->cap);

		if (!is_foreign(actor, need->scope)) {
			verdict_absent(
				out, "%s",
				actor->initial_userns
					? "the process is in the initial user namespace"
					: "the process's own user namespace owns the object");
			continue;
		}
		if (!held && (need->scope == OVER_OBJECT || need->firmness == OR_LIMIT))
			continue;

		enum wall wall = need->scope == OVER_OBJECT ? WALL_DEDUCED : firmness_of(need);
		if (need->scope >= OVER_MACHINE)
			verdict_set(out, wall, need->errnum, "%s needs %s in %s", need->what,
				    cap.text,
				    need->scope == OVER_MACHINE
					    ? "the initial user namespace"
					    : "the user namespace that owns the object");
		else
			verdict_set(
				out, wall, need->errnum,
				"%s needs %s over the %s namespace, which an outer user namespace owns",
				need->what, cap.text, namespace_kinds[need->scope].long_name);
		strlist_addf(&out->evidence,
			     held ? "the process holds %s only in a user namespace of its own"
				  : "granting %s inside this user namespace would not help",
			     cap.text);
		if (!held)
			out->wall = WALL_INDICATED;
		verdict_detail(out, DETAIL_CAP, "%s", cap.text);
		return;
	}
	if (refusal_find(scene, &refusal) && refusal.unmapped && refusal_is_kernel_file(&refusal)) {
		verdict_set(out, WALL_INDICATED, refusal.errnum,
			    "this kernel file belongs to an outer user namespace's root");
		refusal_describe(scene, &refusal, out);
	}
}

/* Whether the scene is a program that would have gained something. Such an exec does not fail. */
static bool promises_privilege(const struct scene *scene, struct verdict *out)
{
	const struct privilege *privilege = &scene->privilege;

	if (scene->effect != EFFECT_EXEC || !privilege_is_gain(privilege, &scene->actor.status))
		return false;
	verdict_place(out, scene, &scene->place, &scene->place.object);
	if (privilege->caps)
		verdict_detail(out, DETAIL_CAP, "%s",
			       capability_name(__builtin_ctzll(privilege->caps)).text);
	return true;
}

static const char *promise_of(const struct privilege *privilege)
{
	return privilege->sets_uid   ? "setuid bit"
	       : privilege->sets_gid ? "setgid bit"
				     : "file capabilities";
}

static void no_new_privs(const struct scene *scene, struct verdict *out)
{
	if (scene->attempt.errnum || !promises_privilege(scene, out))
		return;
	if (scene->actor.status.no_new_privs == 1)
		verdict_set(out, WALL_MEASURED, 0,
			    "no_new_privs is set, so exec ignored the %s of %s",
			    promise_of(&scene->privilege), scene->place.path);
	else
		verdict_absent(out, "no_new_privs is not set");
}

static void mount_nosuid(const struct scene *scene, struct verdict *out)
{
	if (scene->attempt.errnum || !promises_privilege(scene, out))
		return;
	if (scene->privilege.nosuid)
		verdict_set(out, WALL_MEASURED, 0,
			    "%s is on a nosuid mount, so exec ignored its %s", scene->place.path,
			    promise_of(&scene->privilege));
	else
		verdict_absent(out, "the program's mount honours setuid bits");
}

const struct discriminator capability_discriminators[] = {
	{ .name = "cap-missing", .ask = cap_missing },
	{ .name = "cap-foreign-userns", .ask = cap_foreign_userns },
	{ .name = "no-new-privs", .ask = no_new_privs },
	{ .name = "mount-nosuid", .ask = mount_nosuid },
	{ 0 },
};
