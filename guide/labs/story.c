// SPDX-License-Identifier: 0BSD
/* A lab in words. */
#include "guide/labs/story.h"

#include <stdio.h>
#include <string.h>

#include "base/alloc.h"
#include "base/names.h"
#include "base/strbuf.h"
#include "base/text.h"
#include "guide/lessons/overview.h"

const char *story_meaning(const char *outcome)
{
	if (text_equal(outcome, LAB_WORKS))
		return "No error";
	return text_starts(outcome, "SIG") ? strsignal(signal_from_name(outcome))
					   : strerror(errno_from_name(outcome));
}

struct story_call story_call(const struct lab_report *report)
{
	const struct lab *lab = report->lab;
	struct story_call call;

	snprintf(call.text, sizeof(call.text), "%s %s %s", lab->operation,
		 text_starts(lab->outcome, "SIG") ? "killed by" : "=", lab->outcome);
	return call;
}

char *story_view(const struct lab_report *report)
{
	if (report->recording)
		return xasprintf("RECORDING from %s. It says nothing about this machine.",
				 report->kernel);
	return xasprintf("Seen from: a throwaway child, on this machine (%s)", report->kernel);
}

int story_example(const struct lab *lab, struct lab_report *out, struct error *err)
{
	lab_run(lab, out);
	if (!out->unavailable)
		return 0;
	lab_report_free(out);
	return lab_recording(lab, out, err);
}

void story_setup(const struct lab *lab, struct passage *out)
{
	passage_add(out, INK_BOLD, "Setup", "%s", lab->setup);
	passage_add(out, INK_BOLD, "Call", "%s", lab->operation);
}

void story_result(const struct lab_report *report, const char *predicted, struct passage *out)
{
	const char *outcome = report->lab->outcome;

	passage_add(out, INK_REFUSED, "Result", "%s", story_call(report).text);
	passage_add(out, INK_PLAIN, "", "The usual message: %s", story_meaning(outcome));
	if (text_equal(predicted, outcome))
		passage_add(out, INK_GOOD, "Right", "You predicted %s.", predicted);
	else if (text_equal(predicted, LAB_WORKS))
		passage_add(out, INK_BOLD, "Not so", "You predicted that it would work.");
	else if (predicted)
		passage_add(out, INK_BOLD, "Not so", "You predicted %s.", predicted);
}

static void tell_cause(const struct candidate *cause, struct passage *out)
{
	auto_free char *headline = entry_headline(cause->entry, &cause->details);
	auto_free char *standing = text_upper(xstrdup(standing_name(cause->standing)));

	passage_add(out, cause->standing == STANDING_PROVEN ? INK_ALARM : INK_BOLD, standing, "%s",
		    headline);
	for (size_t i = 0; i < cause->evidence.count; i++)
		passage_add(out, INK_BOLD, i ? "" : "Because", "%s", cause->evidence.items[i]);
}

void story_diagnosis(const struct lab_report *report, struct passage *out)
{
	auto_strbuf struct strbuf ruled_out = { 0 };
	auto_strbuf struct strbuf open = { 0 };

	for (size_t i = 0; i < report->diagnosis.candidate_count; i++) {
		const struct candidate *candidate = &report->diagnosis.candidates[i];

		if (i == 0 && candidate_is_cause(candidate))
			tell_cause(candidate, out);
		else if (candidate_is_cause(candidate))
			passage_add(out, INK_BOLD, "Also", "%s (%s): %s", candidate->entry->label,
				    standing_name(candidate->standing),
				    candidate->evidence.items[0]);
		else
			strbuf_join(candidate->standing == STANDING_RULED_OUT ? &ruled_out : &open,
				    ", ", candidate->entry->label);
	}
	if (ruled_out.len)
		passage_add(out, INK_BOLD, "Not", "%s", ruled_out.data);
	if (open.len)
		passage_add(out, INK_UNKNOWN, "Open", "%s", open.data);
	if (!report->diagnosed)
		passage_add(
			out, INK_UNKNOWN, "Missed",
			"The engine should have named %s, and did not. That is a fault in heptad.",
			report->lab->cause);
}

void story_checks(const struct lab_report *report, struct passage *out)
{
	struct overview overview;

	if (overview_build(&report->diagnosis, &overview))
		overview_draw(&overview, out);
}

void story_repair(const struct lab_report *report, struct passage *out)
{
	passage_add(out, INK_BOLD, "Repair", "%s", report->lab->repair);
	passage_add(out, INK_GOOD, "Again", "With that change, in a new child, the call works.");
	passage_add(out, INK_BOLD, "Lesson", "%s", report->lab->moral);
	passage_add(out, INK_BOLD, "More", "heptad guide %s", report->lab->cause);
}
