// SPDX-License-Identifier: 0BSD
/* One lab, step by step. It runs once as it opens, so that nobody predicts for a lab that cannot
 * run here, and again each time that the learner says so. */
#include "base/alloc.h"
#include "guide/labs/story.h"
#include "tui/learn/learn.h"

enum step { STEP_PREDICT, STEP_RUN, STEP_DIAGNOSE, STEP_REPAIR, STEP_COUNT };

struct session {
	struct rehearsal rehearsal;
	enum step step;
	struct table predictions;
};

static const struct column columns[] = {
	{ "IT RETURNS", CUT_NEVER, 0 },
	{ "", CUT_END, 0 },
	{ 0 },
};

static void describe_progress(const struct session *session, struct page *out)
{
	static const char *const names[] = { "predict", "run", "diagnose", "repair" };

	page_headline(out, INK_BOLD, "%s:", session->rehearsal.lab->name);
	for (enum step step = 0; step < STEP_COUNT; step++)
		strbuf_printf(&out->headline, step == session->step ? "%s [%s]" : "%s %s",
			      step ? " >" : "", names[step]);
}

static void describe_step(struct session *session, const struct lab_report *report,
			  struct page *out)
{
	struct prose *text = session->step == STEP_PREDICT ? &out->lead : &out->detail.text;
	struct passage passage = { 0 };

	if (session->step <= STEP_RUN) {
		prose_add(text, INK_BOLD, "%s", report->lab->title);
		prose_gap(text);
		story_setup(report->lab, &passage);
	} else {
		story_result(report, NULL, &passage);
	}
	if (session->step == STEP_DIAGNOSE)
		story_diagnosis(report, &passage);
	learn_show(&passage, text);
	prose_gap(text);
	if (session->step == STEP_PREDICT) {
		prose_add(text, INK_PLAIN,
			  "What will the call return? Pick one, and press x to run it.");
		out->list = &session->predictions;
		page_offer(out, REQUEST_RUN, "Run");
	} else if (session->step == STEP_RUN) {
		story_result(report, table_selected(&session->predictions)->key, &passage);
		page_offer(out, REQUEST_DIAGNOSE, "Diagnose it");
	} else if (session->step == STEP_DIAGNOSE) {
		story_checks(report, &passage);
		page_offer(out, REQUEST_RUN, "Repair, and run again");
	} else {
		story_repair(report, &passage);
		page_offer(out, REQUEST_ENTER, "Next lab");
	}
	learn_show(&passage, text);
	page_refuse(out, REQUEST_ENTER,
		    session->step == STEP_RUN ? "Press d to diagnose it."
					      : "Enter never runs anything. Press x.");
	if (session->step >= STEP_DIAGNOSE) {
		page_explain(out, lab_plane(report->lab), report->lab->cause);
		page_offer(out, REQUEST_SAVE, "Save report");
	}
}

static void describe(void *state, struct page *out)
{
	struct session *session = state;
	const struct rehearsal *rehearsal = &session->rehearsal;
	const struct lab_report *report = rehearsal_describe(rehearsal, out);

	describe_progress(session, out);
	strbuf_printf(&out->command, "heptad lab %s%s", rehearsal->lab->name,
		      rehearsal->source == REHEARSE_RECORDING ? " --recording" : "");
	if (report) {
		describe_step(session, report, out);
	} else if (rehearsal_failed(rehearsal)) {
		page_headline(out, INK_BOLD, "%s: %s", rehearsal->lab->name, rehearsal->lab->title);
		prose_gap(&out->lead);
		prose_add(&out->lead, INK_PLAIN,
			  "Enter goes through a recording of it, made elsewhere.");
		page_offer(out, REQUEST_ENTER, "Recording");
		page_offer(out, REQUEST_REFRESH, "Try again");
	}
	page_refuse(out, REQUEST_DIAGNOSE, "There is no new failure to diagnose at this step.");
}

static void begin(struct app *app, struct session *session, const struct lab *lab, bool recorded)
{
	auto_strlist struct strlist choices = { 0 };

	lab_predictions(lab, &choices);
	table_free(&session->predictions);
	for (size_t i = 0; i < choices.count; i++) {
		table_add(&session->predictions, choices.items[i], i);
		table_cell(&session->predictions, INK_PLAIN, "%s", choices.items[i]);
		table_cell(&session->predictions, INK_PLAIN, "%s", story_meaning(choices.items[i]));
	}
	session->step = STEP_PREDICT;
	session->rehearsal.lab = lab;
	session->rehearsal.source = recorded ? REHEARSE_RECORDING : REHEARSE_LIVE;
	rehearsal_start(app, &session->rehearsal);
}

static void handle(struct app *app, void *state, enum request request)
{
	struct session *session = state;
	struct rehearsal *rehearsal = &session->rehearsal;

	app_layer(app)->place = (struct place){ 0 };
	if (rehearsal_failed(rehearsal)) {
		begin(app, session, rehearsal->lab, request == REQUEST_ENTER);
	} else if (request == REQUEST_ENTER) {
		begin(app, session, lab_at((lab_index(rehearsal->lab) + 1) % lab_count()), false);
	} else if (request == REQUEST_SAVE) {
		app_save_json(app, "heptad-lab.json", lab_report_to_json(&rehearsal->play.report));
	} else {
		session->step++;
		if (request == REQUEST_RUN)
			rehearsal_start(app, rehearsal);
	}
}

static void release(struct app *app, void *state)
{
	auto_free struct session *session = state;

	rehearsal_free(app, &session->rehearsal);
	table_free(&session->predictions);
}

static const struct screen lab_screen = { .describe = describe,
					  .handle = handle,
					  .close = release };

void lab_open(struct app *app, const struct lab *lab)
{
	struct session *session = xcalloc(1, sizeof(*session));

	session->predictions.columns = columns;
	app_push(app, &lab_screen, session);
	begin(app, session, lab, false);
}
