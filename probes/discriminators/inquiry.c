// SPDX-License-Identifier: 0BSD
/* Every discriminator's verdict on one scene. */
#include "probes/discriminators/inquiry.h"

#include "base/alloc.h"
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
