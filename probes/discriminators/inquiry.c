// SPDX-License-Identifier: 0BSD
/* Every discriminator's verdict on one scene. */
#include "probes/discriminators/inquiry.h"

#include <linux/capability.h>

#include "base/alloc.h"
#include "base/names.h"
#include "base/text.h"

static void ask(struct inquiry *inquiry, struct inquiry_answer *answer)
{
	if (!answer->asked)
		answer->discriminator->ask(&inquiry->scene, &answer->verdict);
	answer->asked = true;
}

void inquiry_open(struct inquiry *inquiry)
{
	const struct discriminator *row;

	scene_survey(&inquiry->scene);
	for (size_t i = 0; (row = discriminator_at(i)); i++) {
		struct inquiry_answer *answer = ARRAY_PUSH(inquiry->answers, inquiry->count);

		answer->discriminator = row;
		if (!row->late)
			ask(inquiry, answer);
	}
	scene_detach(&inquiry->scene);
}

const struct verdict *inquiry_verdict(struct inquiry *inquiry, const char *name)
{
	for (size_t i = 0; i < inquiry->count; i++) {
		struct inquiry_answer *answer = &inquiry->answers[i];

		if (text_equal(answer->discriminator->name, name)) {
			ask(inquiry, answer);
			return answer->verdict.evidence.count ? &answer->verdict : NULL;
		}
	}
	return NULL;
}

bool inquiry_wants_privilege(struct inquiry *inquiry)
{
	static const char *const lifted[] = { "cap-missing", "file-mode", "ptrace-denied",
					      "sysctl-limit" };

	for (size_t i = 0; i < ARRAY_LEN(lifted); i++) {
		const struct verdict *verdict = inquiry_verdict(inquiry, lifted[i]);

		if (verdict && verdict->wall >= WALL_INDICATED)
			return true;
	}
	return false;
}

static bool grants(const struct scene *scene, const struct privilege *privilege, int cap)
{
	return status_has_cap(&scene->actor.status, CAPS_BOUNDING, cap) &&
	       ((privilege->sets_uid && privilege->uid == 0) || privilege->caps >> cap & 1);
}

static bool grants_named(const struct scene *scene, const struct privilege *privilege,
			 const char *name)
{
	for (int cap = 0; cap <= CAP_LAST_CAP; cap++)
		if (text_equal(capability_name(cap).text, name))
			return grants(scene, privilege, cap);
	return false;
}

static bool grants_file(const struct scene *scene, const struct privilege *privilege,
			const struct verdict *mode)
{
	return grants(scene, privilege, CAP_DAC_OVERRIDE) ||
	       grants(scene, privilege, CAP_DAC_READ_SEARCH) ||
	       (privilege->sets_uid && privilege->uid == mode->owner) ||
	       (privilege->sets_gid && privilege->gid == mode->group);
}

static bool is_lifted(const struct scene *scene, const struct privilege *privilege,
		      const struct inquiry_answer *answer)
{
	const char *name = answer->discriminator->name;

	if (text_equal(name, "cap-missing"))
		return grants_named(scene, privilege, answer->verdict.details.of[DETAIL_CAP]);
	if (text_equal(name, "port-privileged"))
		return grants(scene, privilege, CAP_NET_BIND_SERVICE);
	if (text_equal(name, "ptrace-denied"))
		return grants(scene, privilege, CAP_SYS_PTRACE);
	return text_equal(name, "file-mode") && grants_file(scene, privilege, &answer->verdict);
}

bool inquiry_note_lost(struct inquiry *inquiry, const struct privilege *privilege)
{
	bool any = false;

	for (size_t i = 0; i < inquiry->count; i++) {
		struct verdict *verdict = &inquiry->answers[i].verdict;

		if (verdict->wall < WALL_SUSPECTED || verdict->is_consequence ||
		    !is_lifted(&inquiry->scene, privilege, &inquiry->answers[i]))
			continue;
		any = verdict->is_consequence = true;
		strlist_add(&verdict->evidence,
			    "the privilege that exec ignored would have got past this");
	}
	return any;
}

void inquiry_free(struct inquiry *inquiry)
{
	if (!inquiry->count)
		return;
	for (size_t i = 0; i < inquiry->count; i++)
		verdict_free(&inquiry->answers[i].verdict);
	free(inquiry->answers);
	scene_free(&inquiry->scene);
	*inquiry = (struct inquiry){ 0 };
}
