// SPDX-License-Identifier: 0BSD
/* Asks the engine of `why` which wall refused. */
#include "routes/verify/receipt/wall.h"

#include "base/alloc.h"
#include "base/redact.h"
#include "base/text.h"
#include "guide/engine/judge.h"

static void summarise(const struct diagnosis *diagnosis, struct named_wall *out)
{
	auto_strbuf struct strbuf behind = { 0 };

	*out = (struct named_wall){ 0 };
	for (size_t i = 0; i < diagnosis->candidate_count; i++) {
		const struct candidate *cause = &diagnosis->candidates[i];

		if (!candidate_is_cause(cause) || cause->entry == judge_innocent())
			continue;
		if (*out->id) {
			if (cause->standing >= STANDING_LIKELY)
				strbuf_join(&behind, " ", cause->entry->id);
			continue;
		}
		/* Masked before they are cut, or half a token would slip through. */
		auto_free char *subject = redact_text(cause->subject);
		auto_free char *evidence = redact_text(cause->evidence.items[0]);

		text_copy(out->id, sizeof(out->id), cause->entry->id);
		text_copy(out->certainty, sizeof(out->certainty), standing_name(cause->standing));
		text_copy(out->subject, sizeof(out->subject), subject);
		text_copy(out->evidence, sizeof(out->evidence), evidence);
		out->firm = cause->standing >= STANDING_LIKELY;
	}
	text_copy(out->behind, sizeof(out->behind), strbuf_text(&behind));
}

void wall_name_inquiry(struct inquiry *inquiry, struct named_wall *out)
{
	AUTO(diagnosis_free) struct diagnosis diagnosis = { 0 };

	judge(inquiry, STANDING_PROVEN, &diagnosis);
	diagnosis_settle(&diagnosis);
	summarise(&diagnosis, out);
}

void wall_name(const struct attempt *attempt, pid_t pid, struct named_wall *out)
{
	struct memo memo = { 0 };
	AUTO(inquiry_free) struct inquiry inquiry = { .scene.memo = &memo };

	actor_read(pid_dir_open(pid, NULL), &inquiry.scene.actor);
	inquiry.scene.actor.has_our_walls = !pid;
	/* A datagram's refusal comes back after the call that sent it. */
	inquiry.scene.aftermath =
		attempt->socket_type == SOCK_DGRAM && attempt->errnum == ECONNREFUSED;
	attempt_copy(attempt, &inquiry.scene.attempt);
	inquiry_open(&inquiry);
	wall_name_inquiry(&inquiry, out);
}

void wall_name_text(const char *text, struct named_wall *out)
{
	AUTO(diagnosis_free) struct diagnosis diagnosis = { 0 };

	why_run(&(struct why_request){ .text = text }, &diagnosis, NULL);
	summarise(&diagnosis, out);
}

void wall_to_cause(const struct named_wall *wall, struct receipt_cause *out)
{
	if (!*wall->id)
		return;
	out->id = xstrdup(wall->id);
	out->certainty = xstrdup(wall->certainty);
	out->subject = xstrdup(wall->subject);
	out->evidence = xstrdup(wall->evidence);
	strlist_split(&out->behind, wall->behind, " ");
}
