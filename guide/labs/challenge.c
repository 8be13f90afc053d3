// SPDX-License-Identifier: 0BSD
/* The rules of a challenge. */
#include "guide/labs/challenge.h"

#include <string.h>

#include "base/alloc.h"
#include "base/clock.h"
#include "base/text.h"
#include "guide/engine/judge.h"
#include "guide/labs/story.h"

enum { SEED_BOUND = 100000 };

uint32_t challenge_new_seed(void)
{
	return (uint32_t)(((uint64_t)clock_now_ms() + (uint64_t)getpid() * 7919) % SEED_BOUND);
}

/* Knuth's MMIX generator, whose high bits are the good ones. */
static size_t random_below(uint64_t *state, size_t bound)
{
	*state = *state * 6364136223846793005ULL + 1442695040888963407ULL;
	return (size_t)(*state >> 33) % bound;
}

int challenge_stage(const struct challenge_request *request, struct lab_report *out,
		    struct error *err)
{
	auto_free const struct lab **left = xcalloc(lab_count(), sizeof(const struct lab *));
	auto_free char *reason = NULL;
	uint64_t state = request->seed;
	size_t count = 0;

	for (size_t i = 0; lab_at(i); i++)
		if (request->plane == PLANE_NONE || lab_plane(lab_at(i)) == request->plane)
			left[count++] = lab_at(i);
	while (count) {
		size_t drawn = random_below(&state, count);
		const struct lab *lab = left[drawn];

		left[drawn] = left[--count];
		if (!request->recording)
			lab_run(lab, out);
		else if (lab_recording(lab, out, err) < 0)
			return -1;
		if (!out->unavailable && out->diagnosed &&
		    judge_has(&out->diagnosis, STANDING_LIKELY))
			return 0;
		if (!reason)
			reason = take_ptr(&out->unavailable);
		lab_report_free(out);
	}
	return error_set(err, 0, "no wall can be staged here: %s",
			 reason ?: "none could be diagnosed");
}

char *challenge_command(const struct challenge_request *request)
{
	bool any = request->plane == PLANE_NONE;

	return xasprintf("heptad lab --challenge --seed %u%s%s%s", request->seed,
			 request->recording ? " --recording" : "", any ? "" : " ",
			 any ? "" : plane_name(request->plane));
}

const struct clue *challenge_suspect(const struct challenge *challenge, const char *word,
				     struct error *err)
{
	const struct lab_report *report = &challenge->report;
	uint64_t number = 0;

	text_to_u64(word, &number);
	for (size_t i = 0; i < report->clue_count; i++) {
		const struct entry *entry = report->clues[i].entry;

		if (number == i + 1 || strcasecmp(word, entry->id) == 0 ||
		    strcasecmp(word, entry->label) == 0)
			return &report->clues[i];
	}
	error_set(err, 0,
		  "'%s' is not a suspect: give a number from 1 to %zu, or an id from the list",
		  word, report->clue_count);
	return NULL;
}

void challenge_ask(struct challenge *challenge, const struct clue *suspect)
{
	strlist_add_once(&challenge->asked, suspect->entry->id);
}

bool challenge_name(struct challenge *challenge, const struct clue *suspect)
{
	const struct lab_report *report = &challenge->report;

	/* Where a capability would override the wall, the engine names both, and either is right.
	 */
	challenge->solved = text_equal(suspect->entry->id, report->lab->cause);
	for (size_t i = 0; i < report->diagnosis.candidate_count; i++)
		challenge->solved |= report->diagnosis.candidates[i].entry == suspect->entry &&
				     report->diagnosis.candidates[i].standing >= STANDING_LIKELY;
	if (!challenge->solved)
		strlist_add_once(&challenge->missed, suspect->entry->id);
	return challenge->solved;
}

struct mark challenge_mark(const struct clue *suspect)
{
	static const struct mark marks[] = {
		[CLUE_UNKNOWN] = { "? unknown", INK_UNKNOWN },
		[CLUE_NO_BEARING] = { "o silent", INK_PLAIN },
		[CLUE_CLEAR] = { "x clear", INK_PLAIN },
		[CLUE_SUSPECT] = { "? could be", INK_UNKNOWN },
		[CLUE_REFUSES] = { "- REFUSES", INK_REFUSED },
	};

	return marks[suspect->verdict];
}

void challenge_tell_symptom(const struct challenge *challenge, struct passage *out)
{
	const struct lab_report *report = &challenge->report;

	passage_add(out, INK_REFUSED, "Failed", "%s (%s)", story_call(report).text,
		    story_meaning(report->lab->outcome));
}

void challenge_tell_ending(const struct challenge *challenge, struct passage *out)
{
	const struct lab *lab = challenge->report.lab;
	size_t asked = challenge->asked.count, missed = challenge->missed.count;

	if (challenge->solved)
		passage_add(out, INK_GOOD, "Solved",
			    "It took %zu question%s and %zu wrong answer%s.", asked,
			    asked == 1 ? "" : "s", missed, missed == 1 ? "" : "s");
	passage_add(out, INK_BOLD, "Wall", "%s", entry_find(lab->cause)->label);
	passage_add(out, INK_BOLD, "Staged", "%s", lab->setup);
	passage_add(out, INK_BOLD, "Lesson", "%s", lab->moral);
	passage_add(out, INK_BOLD, "More", "heptad lab %s", lab->name);
}

json_t *challenge_to_json(const struct challenge *challenge, uint32_t seed)
{
	const struct lab_report *report = &challenge->report;
	json_t *document = json_document("challenge"), *suspects = json_array(),
	       *asked = json_array();
	bool over = challenge_is_over(challenge);

	for (size_t i = 0; i < report->clue_count; i++) {
		const struct entry *entry = report->clues[i].entry;

		json_array_append_new(
			suspects, json_pack("{s:s, s:s}", "id", entry->id, "label", entry->label));
		if (strlist_has(&challenge->asked, entry->id))
			json_array_append_new(asked, clue_to_json(&report->clues[i]));
	}
	json_put(document, "seed", json_integer(seed));
	json_put(document, "recording", json_boolean(report->recording));
	json_put_text(document, "call", report->call);
	json_put(document, "suspects", suspects);
	json_put(document, "asked", asked);
	json_put(document, "missed", json_texts(&challenge->missed));
	json_put(document, "solved", json_boolean(challenge->solved));
	json_put_text(document, "name", over ? report->lab->name : NULL);
	json_put_text(document, "cause", over ? report->lab->cause : NULL);
	return document;
}

void challenge_free(struct challenge *challenge)
{
	lab_report_free(&challenge->report);
	strlist_free(&challenge->asked);
	strlist_free(&challenge->missed);
	*challenge = (struct challenge){ 0 };
}
