// SPDX-License-Identifier: 0BSD
/* `heptad lab`: list the labs, go through one, or run them all. */
#include <string.h>

#include "base/alloc.h"
#include "base/text.h"
#include "cli/challenge.h"
#include "cli/print.h"
#include "cli/teaching.h"
#include "guide/labs/story.h"

static int status_of(const struct lab_report *report)
{
	if (report->unavailable)
		return EXIT_TROUBLE;
	return report->diagnosed ? EXIT_MATCHED : EXIT_CONTRADICTED;
}

static int obtain(const struct arguments *args, const struct lab *lab, struct lab_report *out,
		  struct error *err)
{
	if (arguments_get(args, "recording"))
		return lab_recording(lab, out, err);
	lab_run(lab, out);
	return 0;
}

/* The prediction with that number or name. */
static const char *find_prediction(const struct strlist *choices, const char *word)
{
	uint64_t number = 0;

	text_to_u64(word, &number);
	for (size_t i = 0; i < choices->count; i++)
		if (number == i + 1 || strcasecmp(word, choices->items[i]) == 0)
			return choices->items[i];
	return NULL;
}

static const char *ask_prediction(const struct strlist *choices)
{
	for (size_t i = 0; i < choices->count; i++)
		print_line(stdout, INK_PLAIN, "%4zu  %-17s%s", i + 1, choices->items[i],
			   story_meaning(choices->items[i]));
	for (;;) {
		auto_free char *reply =
			teaching_ask("What will the call return? A number, or Enter to skip:");

		if (!reply || !*reply)
			return NULL;
		if (find_prediction(choices, reply))
			return find_prediction(choices, reply);
	}
}

static void pause_before(const char *step)
{
	if (teaching_is_interactive())
		free(teaching_ask(step));
}

static void tell(const struct lab_report *report, const struct strlist *choices,
		 const char *predicted)
{
	auto_free char *view = story_view(report);
	struct passage passage = { 0 };

	print_line(stdout, report->recording ? INK_UNKNOWN : INK_PLAIN, "%s", view);
	print_blank(stdout);
	story_setup(report->lab, &passage);
	teaching_print(&passage);
	if (!predicted && teaching_is_interactive()) {
		predicted = ask_prediction(choices);
		print_blank(stdout);
	}
	story_result(report, predicted, &passage);
	teaching_print(&passage);
	pause_before("Enter diagnoses it.");
	story_diagnosis(report, &passage);
	teaching_print(&passage);
	story_checks(report, &passage);
	teaching_print(&passage);
	pause_before("Enter repairs it.");
	story_repair(report, &passage);
	teaching_print(&passage);
}

static int run_one(const struct arguments *args, const struct lab *lab, struct error *err)
{
	auto_lab_report struct lab_report report = { 0 };
	auto_strlist struct strlist choices = { 0 };
	const char *given = arguments_get(args, "predict");

	lab_predictions(lab, &choices);

	const char *predicted = given ? find_prediction(&choices, given) : NULL;
	if (given && !predicted) {
		auto_free char *all = strlist_join(&choices, ", ");

		return error_set(err, 0, "--predict '%s' is none of this lab's choices: %s", given,
				 all);
	}
	if (obtain(args, lab, &report, err) < 0)
		return -1;
	if (args->json) {
		json_t *document = lab_report_to_json(&report);

		json_put_text(document, "predicted", predicted);
		print_json(document);
		return status_of(&report);
	}
	print_line(stdout, INK_BOLD, "%s: %s", lab->name, lab->title);
	if (report.unavailable) {
		print_field(stdout, INK_UNKNOWN, 0, "", "This lab cannot run here: %s.",
			    report.unavailable);
		print_line(stdout, INK_PLAIN,
			   "To see a recording instead: heptad lab %s --recording", lab->name);
	} else {
		tell(&report, &choices, predicted);
	}
	return status_of(&report);
}

static void print_row(const struct lab_report *report)
{
	const struct candidate *first = report->diagnosis.candidates;

	print_part(stdout, INK_PLAIN, "%-20s", report->lab->name);
	if (report->unavailable)
		print_line(stdout, INK_UNKNOWN, "? cannot run: %s", report->unavailable);
	else if (!report->diagnosed)
		print_line(stdout, INK_REFUSED, "- %-14snot diagnosed as %s", report->lab->outcome,
			   report->lab->cause);
	else
		print_line(stdout, INK_GOOD, "+ %-14s%s %s; repaired%s", report->lab->outcome,
			   standing_name(first->standing), first->entry->id,
			   report->recording ? " (RECORDING)" : "");
}

/* A lab that cannot run here is no contradiction, unless none can. */
static int run_all(const struct arguments *args, enum plane plane, struct error *err)
{
	auto_json json_t *document = json_document("lab");
	size_t counts[EXIT_TROUBLE + 1] = { 0 };
	const struct lab *lab;

	json_put(document, "labs", json_array());
	for (size_t i = 0; (lab = lab_at(i)); i++) {
		auto_lab_report struct lab_report report = { 0 };

		if (plane != PLANE_NONE && lab_plane(lab) != plane)
			continue;
		if (obtain(args, lab, &report, err) < 0)
			return -1;
		counts[status_of(&report)]++;
		if (args->json)
			json_array_append_new(json_object_get(document, "labs"),
					      lab_report_to_json(&report));
		else
			print_row(&report);
	}
	if (args->json)
		print_json(take_ptr(&document));
	else if (counts[EXIT_TROUBLE])
		print_line(stdout, INK_PLAIN,
			   "heptad lab NAME --recording shows one that cannot run here.");
	return counts[EXIT_CONTRADICTED] ? EXIT_CONTRADICTED
	       : counts[EXIT_MATCHED]	 ? EXIT_MATCHED
					 : EXIT_TROUBLE;
}

static int list(const struct arguments *args, enum plane plane)
{
	if (args->json) {
		json_t *document = json_document("lab");

		json_put(document, "labs", teaching_labs_json(plane));
		print_json(document);
	} else {
		teaching_print_labs(plane);
	}
	return EXIT_MATCHED;
}

static int check_flags(const struct arguments *args, const struct lab *lab, struct error *err)
{
	bool all = arguments_get(args, "all"), challenge = arguments_get(args, "challenge");

	if (all + challenge + (lab != NULL) > 1)
		return error_set(err, 0, "give one of a lab's name, --all and --challenge");
	for (size_t i = 0; i < args->flag_count; i++) {
		const char *name = args->flags[i].name;

		if (text_among(name, "seed ask answer") && !challenge)
			return error_set(err, 0, "--%s goes with --challenge", name);
		if (!lab && (text_equal(name, "predict") ||
			     (text_equal(name, "recording") && !all && !challenge)))
			return error_set(err, 0, "--%s needs a lab's name (heptad lab lists them)",
					 name);
	}
	return 0;
}

static int run(const struct arguments *args, struct error *err)
{
	const char *word = args->words.count ? args->words.items[0] : NULL;
	enum plane plane = word ? plane_from_name(word) : PLANE_NONE;
	const struct lab *lab = NULL;

	if (args->words.count > 1 || args->workload.count)
		return error_set(err, 0, "lab takes one name or one plane");
	if ((word && plane == PLANE_NONE && !(lab = lab_find(word, err))) ||
	    check_flags(args, lab, err) < 0)
		return -1;
	if (lab)
		return run_one(args, lab, err);
	if (arguments_get(args, "challenge"))
		return challenge_play(args, plane, err);
	return arguments_get(args, "all") ? run_all(args, plane, err) : list(args, plane);
}

const struct command lab_command = {
	.name = "lab",
	.summary = "Run into a real wall, diagnose it and repair it",
	.usage = "[FLAGS] [PLANE]\n[FLAGS] NAME\n--challenge [FLAGS] [PLANE]",
	.about =
		"Lists the labs, or runs one. A lab puts up a real wall in a throwaway child without privilege, makes a call, diagnoses the failure as heptad why would, and makes the call again after a repair. At a terminal it asks for your prediction first. A challenge shows only the failed call: ask discriminators until you can name the wall. The status is 1 for a wrong diagnosis or answer, and 2 if the lab cannot run here.",
	.example =
		"heptad lab\nheptad lab mode-bits --predict EACCES\nheptad lab --all path\nheptad lab --challenge",
	.flags =
		(const struct flag[]){
			{ "predict", "RESULT", "Predict an errno, a signal, or \"works\"" },
			{ "recording", NULL, "Show a run that was recorded on another machine" },
			{ "all", NULL, "Run every lab, or a plane's, with one line for each" },
			{ "challenge", NULL, "Stage a wall without naming it" },
			{ "seed", "N", "Stage the same challenge again" },
			{ "ask", "SUSPECT",
			  "In a challenge, ask this discriminator; may be repeated" },
			{ "answer", "SUSPECT", "In a challenge, name the wall" },
			{ 0 },
		},
	.run = run,
};
