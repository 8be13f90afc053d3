// SPDX-License-Identifier: 0BSD
/* A challenge on the command line: as a conversation, or one move at a time by flags. */
#include "cli/challenge.h"

#include <string.h>

#include "base/text.h"
#include "cli/print.h"
#include "cli/teaching.h"
#include "guide/labs/challenge.h"
#include "guide/labs/story.h"

#define MOVES "A number asks that discriminator, name NUMBER answers, and quit gives up."

static void print_opening(const struct challenge *challenge,
			  const struct challenge_request *request)
{
	const struct lab_report *report = &challenge->report;
	auto_free char *view = story_view(report);
	auto_free char *command = challenge_command(request);
	struct passage passage = { 0 };

	print_line(stdout, INK_BOLD, "Something refused this call. Which wall was it?");
	print_line(stdout, report->recording ? INK_UNKNOWN : INK_PLAIN, "%s", view);
	print_line(stdout, INK_PLAIN, "$ %s", command);
	print_blank(stdout);
	challenge_tell_symptom(challenge, &passage);
	teaching_print(&passage);
	for (size_t i = 0; i < report->clue_count; i++)
		passage_add(&passage, INK_PLAIN, NULL, "%4zu  %-30s%s", i + 1,
			    report->clues[i].entry->label, report->clues[i].entry->id);
	teaching_print(&passage);
}

static void move(struct challenge *challenge, const struct clue *suspect, bool naming, bool quiet)
{
	struct mark mark = challenge_mark(suspect);
	struct passage passage = { 0 };

	if (!naming)
		challenge_ask(challenge, suspect);
	if ((naming && challenge_name(challenge, suspect)) || quiet)
		return;
	if (naming) {
		passage_add(&passage, INK_BOLD, "No", "The wall is not: %s.",
			    suspect->entry->label);
	} else {
		passage_add(&passage, mark.ink, NULL, "%s: %s", mark.text, suspect->entry->label);
		for (size_t i = 0; i < suspect->evidence.count; i++)
			passage_add(&passage, INK_BOLD, i ? "" : "Found", "%s",
				    suspect->evidence.items[i]);
		passage_add(&passage, INK_BOLD, "To tell", "%s", suspect->entry->tell);
	}
	teaching_print(&passage);
}

static void converse(struct challenge *challenge)
{
	print_line(stdout, INK_PLAIN, MOVES);
	while (!challenge_is_over(challenge)) {
		auto_free char *reply = teaching_ask(">");
		struct error err;

		if (!reply)
			return;

		bool naming = strncasecmp(reply, "name ", strlen("name ")) == 0;
		const struct clue *suspect = challenge_suspect(
			challenge, naming ? text_trim(reply + strlen("name ")) : reply, &err);
		if (suspect)
			move(challenge, suspect, naming, false);
		else if (strcasecmp(reply, "quit") == 0 || strcasecmp(reply, "q") == 0)
			challenge->given_up = true;
		else
			print_field(stdout, INK_PLAIN, 0, "", "%s%s" MOVES, *reply ? err.text : "",
				    *reply ? ". " : "");
	}
}

static int replay(struct challenge *challenge, const struct arguments *args, struct error *err)
{
	for (size_t i = 0; i < args->flag_count && !challenge->solved; i++) {
		const struct given_flag *flag = &args->flags[i];

		if (!text_among(flag->name, "ask answer"))
			continue;

		const struct clue *suspect = challenge_suspect(challenge, flag->value, err);
		if (!suspect)
			return -1;
		move(challenge, suspect, text_equal(flag->name, "answer"), args->json);
	}
	return 0;
}

int challenge_play(const struct arguments *args, enum plane plane, struct error *err)
{
	AUTO(challenge_free) struct challenge challenge = { 0 };
	const char *given = arguments_get(args, "seed");
	bool scripted = arguments_get(args, "ask") || arguments_get(args, "answer");
	uint64_t seed = challenge_new_seed();
	struct passage passage = { 0 };
	struct error cause;

	if (given && (!text_to_u64(given, &seed) || seed > UINT32_MAX))
		return error_set(err, 0, "--seed '%s' is not a number from 0 to %u", given,
				 UINT32_MAX);
	if (scripted && !given)
		return error_set(err, 0, "--ask and --answer need the --seed of the challenge");

	struct challenge_request request = { (uint32_t)seed, plane,
					     arguments_get(args, "recording") };
	if (challenge_stage(&request, &challenge.report, &cause) < 0)
		return error_set(err, 0, "%s (--recording plays a recorded one)", cause.text);
	if (!args->json)
		print_opening(&challenge, &request);
	if (replay(&challenge, args, err) < 0)
		return -1;
	if (!args->json && !scripted)
		converse(&challenge);
	if (args->json) {
		print_json(challenge_to_json(&challenge, request.seed));
	} else if (challenge_is_over(&challenge)) {
		story_checks(&challenge.report, &passage);
		teaching_print(&passage);
		challenge_tell_ending(&challenge, &passage);
		teaching_print(&passage);
	}
	return !challenge.solved && (challenge.missed.count || challenge.given_up)
		       ? EXIT_CONTRADICTED
		       : EXIT_MATCHED;
}
