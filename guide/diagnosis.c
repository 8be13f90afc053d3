// SPDX-License-Identifier: 0BSD
/* A diagnosis: its order, and the user's replies. */
#include "guide/diagnosis.h"

#include "base/text.h"

bool candidate_is_cause(const struct candidate *candidate)
{
	return candidate->standing >= STANDING_POSSIBLE;
}

const char *standing_name(enum standing standing)
{
	static const char *const names[] = {
		[STANDING_OPEN] = "open",	  [STANDING_RULED_OUT] = "ruled out",
		[STANDING_POSSIBLE] = "possible", [STANDING_LIKELY] = "likely",
		[STANDING_PROVEN] = "proven",
	};

	return names[standing];
}

/* Proven and likely causes keep the order in which their walls are met. */
static int rank(const struct candidate *candidate)
{
	static const int ranks[] = { [STANDING_POSSIBLE] = 1,
				     [STANDING_OPEN] = 2,
				     [STANDING_RULED_OUT] = 3,
				     [STANDING_PROVEN] = 0 };

	return ranks[candidate->standing];
}

static bool goes_before(const struct candidate *a, const struct candidate *b)
{
	return rank(a) != rank(b) ? rank(a) < rank(b) : a->order < b->order;
}

void diagnosis_settle(struct diagnosis *diagnosis)
{
	struct candidate *all = diagnosis->candidates;

	for (size_t i = 0; i < diagnosis->candidate_count; i++) {
		struct candidate moving = all[i];
		size_t at = i;

		if (!moving.order)
			moving.order = i + 1;
		if (moving.standing != STANDING_RULED_OUT && !moving.advice.count)
			advice_build(moving.entry, &moving.details, diagnosis->runtime,
				     &moving.advice);
		for (; at > 0 && goes_before(&moving, &all[at - 1]); at--)
			all[at] = all[at - 1];
		all[at] = moving;
	}
}

const struct candidate *diagnosis_question(const struct diagnosis *diagnosis)
{
	for (size_t i = 0; i < diagnosis->candidate_count; i++) {
		const struct candidate *candidate = &diagnosis->candidates[i];

		if (candidate->standing >= STANDING_LIKELY)
			return NULL;
		if (candidate->standing != STANDING_RULED_OUT && candidate->reply == REPLY_NONE &&
		    candidate->entry->question)
			return candidate;
	}
	return NULL;
}

void diagnosis_reply(struct diagnosis *diagnosis, const char *entry_id, enum reply reply)
{
	for (size_t i = 0; i < diagnosis->candidate_count; i++) {
		struct candidate *candidate = &diagnosis->candidates[i];

		/* What was measured is not up for discussion. */
		if (!text_equal(candidate->entry->id, entry_id) ||
		    (candidate->measured != STANDING_OPEN &&
		     candidate->measured != STANDING_POSSIBLE))
			continue;
		candidate->reply = reply;
		candidate->standing = reply == REPLY_YES  ? STANDING_LIKELY
				      : reply == REPLY_NO ? STANDING_RULED_OUT
							  : candidate->measured;
	}
	diagnosis_settle(diagnosis);
}

void candidate_free(struct candidate *candidate)
{
	free(candidate->subject);
	strlist_free(&candidate->evidence);
	for (size_t i = 0; i < DETAIL_COUNT; i++)
		free(candidate->details.of[i]);
	advice_free(&candidate->advice);
}

void diagnosis_free(struct diagnosis *diagnosis)
{
	for (size_t i = 0; i < diagnosis->candidate_count; i++)
		candidate_free(&diagnosis->candidates[i]);
	for (size_t i = 0; i < diagnosis->call_count; i++)
		free(diagnosis->calls[i].text);
	free(diagnosis->candidates);
	free(diagnosis->calls);
	free(diagnosis->view);
	free(diagnosis->runtime);
	strlist_free(&diagnosis->trail);
	strlist_free(&diagnosis->notes);
	strlist_free(&diagnosis->nearest);
	strlist_free(&diagnosis->command);
	*diagnosis = (struct diagnosis){ 0 };
}
