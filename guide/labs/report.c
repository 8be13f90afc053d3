// SPDX-License-Identifier: 0BSD
/* A lab's report as JSON, which is also how recordings are kept. */
#include <string.h>

#include "base/alloc.h"
#include "base/embedded.h"
#include "base/names.h"
#include "base/text.h"
#include "guide/labs/lab.h"

/* One report a line, written by scripts/record-labs. */
#define RECORDINGS "guide/labs/recordings.txt"

static const char *const verdict_names[] = {
	[CLUE_UNKNOWN] = "unknown", [CLUE_NO_BEARING] = "no bearing", [CLUE_CLEAR] = "clear",
	[CLUE_SUSPECT] = "suspect", [CLUE_REFUSES] = "refuses",
};

json_t *clue_to_json(const struct clue *clue)
{
	return json_pack("{s:s, s:s, s:o}", "id", clue->entry->id, "verdict",
			 verdict_names[clue->verdict], "evidence", json_texts(&clue->evidence));
}

static int add_clue(const json_t *object, struct lab_report *out, struct error *err)
{
	struct clue *clue = ARRAY_PUSH(out->clues, out->clue_count);

	clue->entry = entry_find(json_get_text(object, "id"));
	for (size_t i = 0; i < ARRAY_LEN(verdict_names); i++)
		if (text_equal(json_get_text(object, "verdict"), verdict_names[i]))
			clue->verdict = i;
	json_get_texts(object, "evidence", &clue->evidence);
	return clue->entry && clue->evidence.count ? 0 : error_set(err, 0, "a clue is damaged");
}

json_t *lab_report_to_json(const struct lab_report *report)
{
	static const char *const borrowed[] = { "view", "causes", "rivals" };
	auto_json json_t *diagnosis = diagnosis_to_json(&report->diagnosis);
	json_t *document = json_document("lab"), *clues = json_array();
	const char *outcome = report->reproduced ? report->lab->outcome : "";

	json_put_text(document, "name", report->lab->name);
	json_put_text(document, "plane", plane_name(lab_plane(report->lab)));
	json_put(document, "reproduced", json_boolean(report->reproduced));
	json_put(document, "diagnosed", json_boolean(report->diagnosed));
	json_put(document, "repaired", json_boolean(report->repaired));
	json_put_text(document, "unavailable", report->unavailable);
	json_put(document, "recording", json_boolean(report->recording));
	json_put_text(document, "kernel", report->kernel);
	json_put_text(document, "call", report->call);
	json_put(document, "errno", json_errno(errno_from_name(outcome)));
	json_put_text(document, "signal", text_starts(outcome, "SIG") ? outcome : NULL);
	for (size_t i = 0; i < ARRAY_LEN(borrowed); i++)
		json_object_set(document, borrowed[i], json_object_get(diagnosis, borrowed[i]));
	for (size_t i = 0; i < report->clue_count; i++)
		json_array_append_new(clues, clue_to_json(&report->clues[i]));
	json_put(document, "discriminators", clues);
	return document;
}

int lab_report_from_json(const json_t *document, struct lab_report *out, struct error *err)
{
	const json_t *clues = json_object_get(document, "discriminators");

	*out = (struct lab_report){
		.lab = lab_find(json_get_text(document, "name") ?: "", err),
		.unavailable = xstrdup(json_get_text(document, "unavailable")),
		.recording = json_get_bool(document, "recording"),
		.kernel = xstrdup(json_get_text(document, "kernel")),
		.reproduced = json_get_bool(document, "reproduced"),
		.diagnosed = json_get_bool(document, "diagnosed"),
		.repaired = json_get_bool(document, "repaired"),
		.call = xstrdup(json_get_text(document, "call")),
	};
	if (!out->lab)
		return -1;
	for (size_t i = 0; i < json_array_size(clues); i++)
		if (add_clue(json_array_get(clues, i), out, err) < 0)
			return -1;
	return diagnosis_from_json(document, &out->diagnosis, err);
}

int lab_recording(const struct lab *lab, struct lab_report *out, struct error *err)
{
	const struct embedded *file = embedded_files;

	*out = (struct lab_report){ 0 };
	while (file->path && !text_equal(file->path, RECORDINGS))
		file++;
	for (const char *line = file->data, *end; line && (end = strchr(line, '\n'));
	     line = end + 1) {
		auto_json json_t *document = json_loadb(line, end - line, 0, NULL);

		if (text_equal(json_get_text(document, "name"), lab->name)) {
			json_put(document, "recording", json_true());
			return lab_report_from_json(document, out, err);
		}
	}
	return error_set(err, 0, "the lab %s has no recording", lab->name);
}

void lab_report_free(struct lab_report *report)
{
	for (size_t i = 0; i < report->clue_count; i++)
		strlist_free(&report->clues[i].evidence);
	free(report->clues);
	free(report->unavailable);
	free(report->kernel);
	free(report->call);
	diagnosis_free(&report->diagnosis);
	*report = (struct lab_report){ 0 };
}
