// SPDX-License-Identifier: 0BSD
/* Runs a lab while the keys keep working. */
#include "tui/learn/learn.h"

#include "base/alloc.h"
#include "guide/labs/story.h"

static int work(const void *state, int channel, struct error *err)
{
	const struct rehearsal *rehearsal = state;
	auto_lab_report struct lab_report report = { 0 };
	int result = 0;

	if (!rehearsal->lab)
		result = challenge_stage(&rehearsal->challenge, &report, err);
	else if (rehearsal->source == REHEARSE_EITHER)
		result = story_example(rehearsal->lab, &report, err);
	else if (rehearsal->source == REHEARSE_RECORDING)
		result = lab_recording(rehearsal->lab, &report, err);
	else
		lab_run(rehearsal->lab, &report);
	if (result == 0)
		job_send(channel, lab_report_to_json(&report));
	return result;
}

static void receive(UNUSED struct app *app, void *state, json_t *message)
{
	struct rehearsal *rehearsal = state;
	struct error err;

	if (lab_report_from_json(message, &rehearsal->play.report, &err) < 0)
		rehearsal->failure = xstrdup(err.text);
}

static void end(UNUSED struct app *app, void *state, const char *failure)
{
	struct rehearsal *rehearsal = state;

	if (!rehearsal->failure)
		rehearsal->failure = xstrdup(failure);
}

static const struct job_kind rehearsing = {
	.name = "running the lab", .work = work, .receive = receive, .end = end
};

void rehearsal_start(struct app *app, struct rehearsal *rehearsal)
{
	rehearsal_free(app, rehearsal);
	job_start(app, &rehearsal->job, &rehearsing, JOB_TIDY, rehearsal);
}

bool rehearsal_failed(const struct rehearsal *rehearsal)
{
	return !rehearsal->job.pid && (rehearsal->failure || rehearsal->play.report.unavailable);
}

const struct lab_report *rehearsal_describe(const struct rehearsal *rehearsal, struct page *out)
{
	const struct lab_report *report = &rehearsal->play.report;

	if (rehearsal_failed(rehearsal)) {
		strbuf_puts(&out->view, "Nothing was staged.");
		prose_add(&out->lead, INK_UNKNOWN, "? This cannot run here: %s",
			  rehearsal->failure ?: report->unavailable);
		return NULL;
	}
	if (rehearsal->job.pid || !report->lab) {
		strbuf_puts(&out->view, "Seen from: a throwaway child, on this machine");
		strbuf_puts(&out->age, "running");
		return NULL;
	}

	auto_free char *view = story_view(report);
	strbuf_puts(&out->view, view);
	strbuf_puts(&out->age, report->recording ? "RECORDED" : "live");
	out->age_ink = report->recording ? INK_UNKNOWN : INK_PLAIN;
	return report;
}

void rehearsal_free(struct app *app, struct rehearsal *rehearsal)
{
	job_drop(app, &rehearsal->job);
	challenge_free(&rehearsal->play);
	free(take_ptr(&rehearsal->failure));
}
