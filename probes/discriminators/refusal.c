// SPDX-License-Identifier: 0BSD
/* The owner-and-mode check. */
#include "probes/discriminators/refusal.h"

#include <fcntl.h>
#include <linux/capability.h>
#include <linux/magic.h>

#include "base/text.h"

static bool owns(const struct actor *actor, const struct node *node)
{
	return node->uid == actor->status.uid[ID_FILESYSTEM] && !node->foreign_owner;
}

static bool acts_as_owner(const struct actor *actor, const struct node *node)
{
	return owns(actor, node) ||
	       (actor_has(actor, CAP_FOWNER) && actor_maps(actor, &actor->uids, node->uid));
}

/* chown and privileged attributes have capabilities of their own. */
static bool takes_owner(const struct scene *scene, const struct demand *demand)
{
	const char *attribute = scene->attempt.name;

	if (scene->effect == EFFECT_OPEN)
		return scene->flags & O_NOATIME && demand->node == &scene->place.object;
	return !demand->access && !scene_is(scene, "chown chown32 lchown fchown fchownat") &&
	       (!attribute || text_starts(attribute, "system."));
}

bool refusal_find(const struct scene *scene, struct refusal *out)
{
	const struct actor *actor = &scene->actor;
	struct demand demands[MOST_DEMANDS];
	size_t count = scene_demands(scene, demands);

	for (const struct demand *demand = demands; demand < demands + count; demand++) {
		const struct node *node = demand->node, *guarded = node;

		*out = (struct refusal){ demand->place, node, .errnum = EPERM, .cap = CAP_FOWNER };
		if (!node_allows(actor, node, demand->access)) {
			out->access = demand->access & ~node->granted;
			out->errnum = EACCES;
			out->cap = node_override(node, demand->access);
		} else if (demand->victim && node->mode & S_ISVTX && !owns(actor, node) &&
			   !acts_as_owner(actor, demand->victim)) {
			out->sticky = true;
			guarded = demand->victim;
		} else if (!takes_owner(scene, demand) || acts_as_owner(actor, node)) {
			continue;
		}
		if (actor_has(actor, out->cap < 0 ? CAP_DAC_OVERRIDE : out->cap) &&
		    !node_is_mapped(actor, guarded) &&
		    (out->cap >= 0 || refusal_is_kernel_file(out)))
			out->unmapped = guarded;
		return true;
	}
	return false;
}

bool refusal_is_kernel_file(const struct refusal *refusal)
{
	long type = refusal->node->filesystem.f_type;

	return type == PROC_SUPER_MAGIC || type == SYSFS_MAGIC || type == CGROUP_SUPER_MAGIC ||
	       type == CGROUP2_SUPER_MAGIC;
}

void refusal_describe(const struct scene *scene, const struct refusal *refusal, struct verdict *out)
{
	const struct node *node = refusal->node;
	const struct status *status = &scene->actor.status;
	int access = refusal->access;

	strlist_addf(&out->evidence, "%s has mode %04o%s and owner %u:%u; the process is %u:%u",
		     node->path, node->mode & ALLPERMS, node->has_acl ? " with an ACL" : "",
		     node->uid, node->gid, status->uid[ID_FILESYSTEM], status->gid[ID_FILESYSTEM]);
	if (node->foreign_owner)
		strlist_add(
			&out->evidence,
			"that owner is not the process's: it is how an id without a mapping is shown");
	out->owner = node->uid;
	out->group = node->gid;
	verdict_place(out, scene, refusal->place, node);
	verdict_detail(out, DETAIL_PATH, "%s", node->path);
	verdict_detail(out, DETAIL_ID, "%u", status->uid[ID_FILESYSTEM]);
	if (access)
		verdict_detail(out, DETAIL_ACCESS, "%s%s%s", access & R_OK ? "r" : "",
			       access & W_OK ? "w" : "", access & X_OK ? "x" : "");
}
