// SPDX-License-Identifier: 0BSD
/* From the discriminators' verdicts on one failure to candidates with a standing. */
#pragma once

#include "guide/diagnosis.h"
#include "probes/discriminators/inquiry.h"

/* The firmest wall that gives the errno or signal that was seen; WALL_ABSENT if none does. */
enum wall judge_best(struct inquiry *inquiry);
/* Whether some wall gives that errno, which any process anywhere would not get as well. */
bool judge_is_walled(struct inquiry *inquiry);
/* Adds the failure's candidates to the diagnosis, none standing higher than `ceiling`. */
void judge(struct inquiry *inquiry, enum standing ceiling, struct diagnosis *out);

/* Adds a candidate that no discriminator stands behind, or raises the one that is there. */
struct candidate *judge_declare(struct diagnosis *diagnosis, const struct entry *entry,
				enum standing standing, const char *format, ...) PRINTF_LIKE(4, 5);
/* Whether some candidate stands at least that high. */
bool judge_has(const struct diagnosis *diagnosis, enum standing standing);
/* The entry for a failure that no wall explains. */
const struct entry *judge_innocent(void);
