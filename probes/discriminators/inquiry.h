// SPDX-License-Identifier: 0BSD
/* Every discriminator's verdict on one scene: the named facts that the guide's engine asks for. */
#pragma once

#include "probes/discriminators/discriminator.h"

struct inquiry {
	struct scene scene;
	struct inquiry_answer {
		const struct discriminator *discriminator;
		struct verdict verdict;
		bool asked;
	} * answers;
	size_t count;
};

/* Surveys the scene, whose attempt and actor are set, and asks everything that cannot wait. The
 * process may move on afterwards. */
void inquiry_open(struct inquiry *inquiry);
/* The named discriminator's verdict, or NULL if it has no bearing on the attempt. */
const struct verdict *inquiry_verdict(struct inquiry *inquiry, const char *name);
/* Whether a capability or another uid would have let the attempt through. */
bool inquiry_wants_privilege(struct inquiry *inquiry);
/* An earlier exec ignored this privilege. Marks the walls that it would have lifted, and returns
 * whether there were any. */
bool inquiry_note_lost(struct inquiry *inquiry, const struct privilege *privilege);
void inquiry_free(struct inquiry *inquiry);
