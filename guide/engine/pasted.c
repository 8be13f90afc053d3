// SPDX-License-Identifier: 0BSD
/* Diagnoses a failure that is known only from text. */
#include "guide/engine/pasted.h"

#include <string.h>

#include "base/alloc.h"
#include "base/names.h"
#include "base/strbuf.h"
#include "base/text.h"
#include "guide/engine/judge.h"
#include "guide/paste/paste.h"
#include "guide/search.h"

enum { MOST_READINGS = 32, MOST_NEAREST = 5 };

static int firmness(enum wall wall)
{
	return wall == WALL_MEASURED || wall == WALL_INDICATED ? 3
	       : wall == WALL_DEDUCED			       ? 2
							       : wall == WALL_SUSPECTED;
}

/* Keeps in `best` the most plausible of the readings that a wall explains most firmly. `agreed`
 * says whether every reading of that same call met a measured wall. */
static int choose_reading(const struct pasted_request *request, const struct paste *paste,
			  struct inquiry *best, bool *agreed, struct error *err)
{
	int best_score = -1;

	*agreed = paste->call_named && paste->grounded;
	for (size_t i = 0; i < paste->count && i < MOST_READINGS; i++) {
		AUTO(inquiry_free) struct inquiry reading = { 0 };

		if (inquiry_open_reported(&paste->attempts[i], request->pid, request->memo,
					  &reading, err) < 0)
			return -1;

		enum wall wall = judge_best(&reading);
		if (text_equal(paste->attempts[i].call, paste->attempts[0].call) &&
		    i < paste->grounded && wall != WALL_MEASURED)
			*agreed = false;
		/* A reading that the words bear out beats a guess, unless no wall explains it. */
		int score = firmness(wall) * (i < paste->grounded ? 2 : 1) +
			    (i < paste->grounded && firmness(wall) > 1);
		if (score > best_score) {
			struct inquiry worse = *best;

			*best = reading;
			reading = worse;
			best_score = score;
			*agreed &= i == 0;
		}
	}
	return 0;
}

/* What the text itself points to: a kernel's record of a refusal, or an entry's own phrase. */
static void add_pointed(const struct paste *paste, struct diagnosis *out)
{
	const struct entry *entry = paste->entry_id ? entry_find(paste->entry_id) : NULL;

	if (!entry)
		return;

	struct candidate *candidate = judge_declare(
		out, entry, paste->recorded ? STANDING_LIKELY : STANDING_POSSIBLE,
		paste->recorded ? "the text is the kernel's own record of this refusal"
				: "the text reads like this entry's symptom");
	struct strbuf subject = { 0 };
	for (size_t i = 0; i < DETAIL_COUNT && !*candidate->subject; i++) {
		if (!candidate->details.of[i])
			candidate->details.of[i] = xstrdup(paste->details.of[i]);
		if (paste->details.of[i] && (i == DETAIL_CALL || i == DETAIL_CAP ||
					     i == DETAIL_PATH || i == DETAIL_PROFILE))
			strbuf_join(&subject, " ", paste->details.of[i]);
	}
	if (subject.len) {
		free(candidate->subject);
		candidate->subject = strbuf_take(&subject);
	}
}

/* With an errno and nothing else, every entry that can give it is left to the user's answers. */
static void add_open_rivals(const struct attempt *attempt, struct diagnosis *out)
{
	const char *name =
		attempt->signo ? signal_name(attempt->signo) : errno_name(attempt->errnum);

	for (size_t i = 0; i < entry_count(); i++)
		if (entry_produces(entry_at(i), name))
			judge_declare(out, entry_at(i), STANDING_OPEN,
				      "it can give %s, and the text does not say what was tried",
				      name);
}

static void add_nearest(const char *text, struct diagnosis *out)
{
	auto_strlist struct strlist ids = { 0 };

	entry_search(text, &ids);
	for (size_t i = 0; i < ids.count && i < MOST_NEAREST; i++)
		strlist_add(&out->nearest, ids.items[i]);
}

static void conclude_without_wall(const struct pasted_request *request, const struct paste *paste,
				  const struct attempt *attempt, struct diagnosis *out)
{
	const char *name =
		attempt->signo ? signal_name(attempt->signo) : errno_name(attempt->errnum);
	bool recognised = attempt->errnum || attempt->signo;

	if (recognised && !attempt->call[0])
		add_open_rivals(attempt, out);
	if (judge_has(out, STANDING_POSSIBLE))
		return;
	if (recognised && entry_produces(judge_innocent(), name))
		judge_declare(out, judge_innocent(), STANDING_LIKELY,
			      "%s is an ordinary failure, and no wall that gives it is present",
			      name);
	else if (request->watched)
		judge_declare(out, judge_innocent(),
			      recognised ? STANDING_POSSIBLE : STANDING_LIKELY, "%s",
			      recognised ? "no wall that gives this error is in sight"
					 : "its error output names no refusal by the kernel");
	else if (text_equal(paste->entry_id, judge_innocent()->id))
		judge_declare(
			out, judge_innocent(), STANDING_LIKELY,
			"the text is a program's own complaint, and names no refusal by the kernel");
	else if (attempt->call[0])
		judge_declare(
			out, judge_innocent(), STANDING_POSSIBLE,
			"no wall refuses this here; if it failed elsewhere, name that process with --pid");
	else
		add_nearest(request->text, out);
}

int pasted_diagnose(const struct pasted_request *request, struct diagnosis *out, struct error *err)
{
	AUTO(paste_free) struct paste paste = { 0 };
	AUTO(inquiry_free) struct inquiry inquiry = { 0 };
	struct attempt bare = { .signo = request->signo };
	bool agreed = false;

	paste_read(request->text, &paste);
	if (request->signo || !paste.count) {
		if (inquiry_open_reported(&bare, request->pid, request->memo, &inquiry, err) < 0)
			return -1;
		if (paste.count && judge_best(&inquiry) == WALL_ABSENT)
			inquiry_free(&inquiry);
	}
	if (!inquiry.count && choose_reading(request, &paste, &inquiry, &agreed, err) < 0)
		return -1;

	const struct attempt *attempt = &inquiry.scene.attempt;
	free(out->view);
	out->view = actor_describe(&inquiry.scene.actor);
	if (paste.line)
		strlist_addf(&out->trail, "\"%s\"", paste.line);
	if (attempt->errnum || attempt->signo)
		strlist_add(&out->trail, attempt->signo ? signal_name(attempt->signo)
							: errno_name(attempt->errnum));
	if (attempt->call[0])
		strlist_add(&out->trail, attempt->call);

	if (paste.recorded)
		add_pointed(&paste, out);
	else
		judge(&inquiry, agreed ? STANDING_PROVEN : STANDING_LIKELY, out);
	if (!paste.recorded && !judge_has(out, STANDING_LIKELY) &&
	    !text_equal(paste.entry_id, judge_innocent()->id))
		add_pointed(&paste, out);
	if (!judge_has(out, STANDING_LIKELY))
		conclude_without_wall(request, &paste, attempt, out);
	return 0;
}
