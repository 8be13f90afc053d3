// SPDX-License-Identifier: 0BSD
/* `heptad learn`: the overview, and a lesson for each plane. */
#include "base/text.h"
#include "cli/command.h"
#include "cli/print.h"
#include "cli/teaching.h"
#include "guide/labs/story.h"
#include "guide/lessons/overview.h"

static json_t *overview_json(const struct lab_report *report, const struct overview *overview)
{
	json_t *document = json_document("learn"), *lessons = json_array();

	for (enum plane plane = 0; plane < PLANE_COUNT; plane++)
		json_array_append_new(lessons, json_pack("{s:s, s:s}", "plane", plane_name(plane),
							 "gist", lesson_of(plane)->gist));
	json_put_text(document, "lab", report->lab->name);
	json_put(document, "recording", json_boolean(report->recording));
	json_put_text(document, "call", report->call);
	json_put(document, "checks", overview_to_json(overview));
	json_put(document, "lessons", lessons);
	return document;
}

static int show_overview(const struct lab *lab, bool json, struct error *err)
{
	auto_lab_report struct lab_report report = { 0 };
	struct passage passage = { 0 };
	struct overview overview;

	if (story_example(lab, &report, err) < 0)
		return -1;
	if (!overview_build(&report.diagnosis, &overview))
		return error_set(err, 0, "the lab %s ran, and no wall was found to draw",
				 lab->name);
	if (json) {
		print_json(overview_json(&report, &overview));
		return EXIT_MATCHED;
	}

	auto_free char *view = story_view(&report);
	print_field(stdout, INK_PLAIN, 0, "", "%s", OVERVIEW_IDEA);
	print_blank(stdout);
	print_line(stdout, report.recording ? INK_UNKNOWN : INK_PLAIN, "%s", view);
	print_field(stdout, INK_PLAIN, 0, "", "%s", lab->setup);
	print_blank(stdout);
	passage_add(&passage, INK_BOLD, NULL, "%s", story_call(&report).text);
	overview_draw(&overview, &passage);
	teaching_print(&passage);
	for (enum plane plane = 0; plane < PLANE_COUNT; plane++)
		passage_add(&passage, INK_PLAIN, NULL, "%c %-16s%s", plane_letter(plane),
			    plane_name(plane), lesson_of(plane)->gist);
	teaching_print(&passage);
	print_line(stdout, INK_PLAIN,
		   "heptad learn PLANE gives a lesson, and heptad lab lists the labs.");
	return EXIT_MATCHED;
}

static json_t *lesson_json(const struct lesson *lesson, const struct probe_report *live)
{
	json_t *document = json_document("learn"), *probes = json_array();

	for (size_t i = 0; i < live->count; i++)
		if (strlist_has(&lesson->probes, live->findings[i].id))
			json_array_append_new(probes, finding_to_json(&live->findings[i]));
	json_put_text(document, "plane", plane_name(lesson->plane));
	json_put_text(document, "gist", lesson->gist);
	json_put_text(document, "idea", lesson->idea);
	json_put_text(document, "misreading", lesson->misreading);
	json_put_text(document, "view", live->seen_from);
	json_put(document, "probes", probes);
	json_put(document, "labs", teaching_labs_json(lesson->plane));
	return document;
}

static int show_lesson(enum plane plane, bool json)
{
	const struct lesson *lesson = lesson_of(plane);
	auto_probe_report struct probe_report live = { 0 };
	struct passage passage = { 0 };

	lesson_measure(lesson, &live);
	if (json) {
		print_json(lesson_json(lesson, &live));
		return EXIT_MATCHED;
	}
	print_line(stdout, INK_BOLD, "%c %s: %s", plane_letter(plane), plane_name(plane),
		   lesson->gist);
	print_line(stdout, INK_PLAIN, "Seen from: %s", live.seen_from);
	print_blank(stdout);
	lesson_tell(lesson, &live, &passage);
	teaching_print(&passage);
	teaching_print_labs(plane);
	return EXIT_MATCHED;
}

static int run(const struct arguments *args, struct error *err)
{
	const char *word = args->words.count ? args->words.items[0] : STORY_EXAMPLE;
	const struct lab *lab = lab_find(word, NULL);
	struct suggestion near = { .word = word };

	if (args->words.count > 1 || args->workload.count)
		return error_set(err, 0, "learn takes one plane or one lab");
	if (plane_from_name(word) != PLANE_NONE)
		return show_lesson(plane_from_name(word), args->json);
	if (lab)
		return show_overview(lab, args->json, err);
	for (enum plane plane = 0; plane < PLANE_COUNT; plane++)
		suggestion_offer(&near, plane_name(plane));
	for (size_t i = 0; lab_at(i); i++)
		suggestion_offer(&near, lab_at(i)->name);
	if (near.best)
		return error_set(err, 0, "there is no plane or lab '%s' (did you mean %s?)", word,
				 near.best);
	return error_set(err, 0, "there is no plane or lab '%s' (heptad learn lists the planes)",
			 word);
}

const struct command learn_command = {
	.name = "learn",
	.summary = "Learn the seven planes",
	.usage = "[FLAGS] [PLANE|LAB]",
	.about =
		"Draws the checks that one system call passes, in the kernel's order, and marks the one that refused. The call is a lab's, and is really made. With a plane, gives its lesson: the idea, the common misreading, and the values on this machine.",
	.example = "heptad learn\nheptad learn landlock-read\nheptad learn identity",
	.run = run,
};
