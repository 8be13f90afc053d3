// SPDX-License-Identifier: 0BSD
/* The cause of each refusal as it happens. */
#include "guide/engine/explain.h"

#include "guide/engine/judge.h"

bool explain_latest(struct history *history, uint64_t *seen, struct diagnosis *out)
{
	struct incident *latest =
		history->incident_count ? history->incidents[history->incident_count - 1] : NULL;
	/* In a long run of like failures most are only counted, and share the last one's cause. */
	uint64_t mark = latest ? latest->at << 24 ^ latest->count : 0;

	*out = (struct diagnosis){ 0 };
	if (!latest || mark == *seen)
		return false;
	*seen = mark;
	judge(&latest->inquiry, STANDING_PROVEN, out);
	diagnosis_settle(out);
	return judge_has(out, STANDING_POSSIBLE);
}
