// SPDX-License-Identifier: 0BSD
/* AppArmor and SELinux. Neither can be asked without doing the operation, so both are reached by
 * elimination, from the label that the process carries. */
#include <string.h>

#include "base/file.h"
#include "base/text.h"
#include "probes/discriminators/discriminator.h"
#include "probes/discriminators/need.h"

enum { LABEL_SIZE = 256 };

/* Both answer EACCES; for a capability, and for ptrace, the caller turns that into EPERM. */
static void judge_by_label(const struct scene *scene, const char *module, const char *label,
			   struct verdict *out)
{
	bool for_capability = scene->attempt.errnum == EPERM &&
			      (need_next(scene, NULL) || scene_is(scene, "ptrace"));

	verdict_set(out, for_capability ? WALL_SUSPECTED : WALL_DEDUCED,
		    for_capability ? EPERM : EACCES, "%s confines the process as \"%s\"", module,
		    label);
	verdict_place(out, scene, &scene->place, place_nearest(&scene->place));
	verdict_detail(out, DETAIL_PROFILE, "%.*s", (int)strcspn(label, " "), label);
}

static void apparmor(const struct scene *scene, struct verdict *out)
{
	char label[LABEL_SIZE], enabled[4];

	if (!scene->attempt.call[0] || scene->attempt.signo)
		return;
	/* Before Linux 5.1 there is only the shared file, which holds the first module's label. */
	if (file_read_line(scene->actor.dir, "attr/apparmor/current", label, sizeof(label)) < 0 &&
	    file_read_line(AT_FDCWD, "/sys/module/apparmor/parameters/enabled", enabled,
			   sizeof(enabled)) == 0 &&
	    enabled[0] == 'Y')
		file_read_line(scene->actor.dir, "attr/current", label, sizeof(label));

	if (text_ends(label, "(enforce)") || text_ends(label, "(kill)") ||
	    text_ends(label, "(mixed)"))
		judge_by_label(scene, "AppArmor", label, out);
	else if (scene->actor.dir < 0)
		verdict_unknown(out, "without /proc its label cannot be read");
	else
		verdict_absent(out, "no AppArmor profile is enforced on it");
}

static void selinux(const struct scene *scene, struct verdict *out)
{
	char label[LABEL_SIZE], enforcing[4];

	if (!scene->attempt.call[0] || scene->attempt.signo)
		return;
	file_read_line(scene->actor.dir, "attr/current", label, sizeof(label));
	file_read_line(AT_FDCWD, "/sys/fs/selinux/enforce", enforcing, sizeof(enforcing));

	/* A context reads user:role:type; until a policy is loaded it is just "kernel". */
	const char *role = strchr(label, ':');
	if (!role || !strchr(role + 1, ':') || strchr(label, ' ') || enforcing[0] == '0') {
		verdict_absent(out, "no SELinux policy is enforced on it");
		return;
	}
	judge_by_label(scene, "SELinux", label, out);
	/* A container cannot see whether the policy is enforced, and unconfined domains are seldom
	 * refused. */
	if (enforcing[0] != '1' || strstr(label, ":unconfined_t:") || strstr(label, ":spc_t:"))
		out->wall = WALL_SUSPECTED;
}

const struct discriminator lsm_discriminators[] = {
	{ .name = "apparmor", .ask = apparmor },
	{ .name = "selinux", .ask = selinux },
	{ 0 },
};
