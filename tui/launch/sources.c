// SPDX-License-Identifier: 0BSD
/* Filling the form in from a preset, or from what a run really used. */
#include "tui/launch/launch.h"

#include "base/alloc.h"
#include "base/escape.h"
#include "routes/trace/draft.h"
#include "tui/widgets/review.h"

static const struct column preset_columns[] = {
	{ "PRESET", CUT_NEVER, 0 },
	{ "FOR", CUT_END, 0 },
	{ 0 },
};

static void describe_presets(void *state, struct page *out)
{
	const struct table_row *row = table_selected(state);
	auto_intent struct intent intent = INTENT_DEFAULT;

	strbuf_puts(&out->view, "[Intent] > Route > Review");
	page_headline(out, INK_BOLD, "Start from which preset? It replaces all but the command.");
	out->list = state;
	if (!row || intent_load(&intent, row->key, NULL) < 0)
		return;
	auto_free char *text = intent_format(&intent);
	strbuf_puts(&out->detail.title, row->key);
	prose_verbatim(&out->detail.text, NULL, text);
	strbuf_printf(&out->command, "heptad plan --intent %s", row->key);
	page_offer(out, REQUEST_ENTER, "Use it");
}

static void use_preset(struct app *app, void *state, UNUSED enum request request)
{
	auto_intent struct intent intent = INTENT_DEFAULT;

	if (intent_load(&intent, table_selected(state)->key, NULL) == 0)
		launch_replace(app_jump(app, TAB_LAUNCH), &intent);
}

static void release_presets(UNUSED struct app *app, void *state)
{
	table_free(state);
	free(state);
}

void sources_open_presets(struct app *app)
{
	static const struct screen screen = { .describe = describe_presets,
					      .handle = use_preset,
					      .close = release_presets };
	struct table table = { .columns = preset_columns };
	char name[32], about[128];

	for (size_t i = 0; intent_preset(i, name, about); i++) {
		table_add(&table, name, i);
		table_cell(&table, INK_PLAIN, "%s", name);
		table_cell(&table, INK_PLAIN, "%s", about);
	}
	app_push(app, &screen, xmemdup(&table, sizeof(table)));
}

static int make_draft(const void *state, int channel, struct error *err)
{
	const struct launch *launch = state;
	AUTO(draft_free) struct draft draft = { .intent = INTENT_DEFAULT };

	if (draft_run(launch->argv.items, &draft, err) < 0)
		return -1;
	job_send(channel,
		 json_pack("{s:o, s:o, s:i}", "intent", intent_to_json(&draft.intent, false),
			   "notes", json_texts(&draft.notes), "status", draft.exit_code));
	return 0;
}

static void receive_draft(struct app *app, void *state, json_t *message)
{
	struct launch *launch = state;
	auto_intent struct intent intent = INTENT_DEFAULT;
	struct error err;

	if (intent_from_json(json_object_get(message, "intent"), &intent, &err) < 0) {
		app_warn(app, "%s", err.text);
		return;
	}
	launch_replace(launch, &intent);
	strlist_addf(&launch->notes, "Learnt from one run, which ended with status %d.",
		     (int)json_get_int(message, "status"));
	json_get_texts(message, "notes", &launch->notes);
}

static void describe_drafting(void *state, struct page *out)
{
	const struct job *job = &((struct launch *)state)->drafting;

	strbuf_puts(&out->view, "[Intent] > Route > Review");
	if (job->pid)
		page_headline(out, INK_PLAIN, ". Running unconfined, and noting what it uses");
	else if (*job->failure.text)
		page_headline(out, INK_UNKNOWN, "? Nothing was learnt. %s", job->failure.text);
	else
		page_headline(out, INK_BOLD, "The run has ended. Press Enter to see its intent.");
	strbuf_puts(&out->output.title, "output");
	prose_output(&out->output.text, strbuf_text(&job->output), job->output.len);
	if (job->pid) {
		page_refuse(out, REQUEST_BACK, "It is still running. Ctrl-C ends it.");
		page_offer(out, REQUEST_CANCEL, "Cancel");
	} else {
		page_offer(out, REQUEST_ENTER, "See the intent");
	}
}

static void handle_drafting(struct app *app, void *state, enum request request)
{
	if (request == REQUEST_CANCEL)
		job_cancel(&((struct launch *)state)->drafting);
	else
		app_pop(app);
}

static void release_drafting(struct app *app, void *state)
{
	job_drop(app, &((struct launch *)state)->drafting);
}

static void start_drafting(struct app *app, void *state, enum job_streams streams)
{
	static const struct job_kind kind = { .name = "learning from a run",
					      .work = make_draft,
					      .receive = receive_draft };
	static const struct screen screen = { .describe = describe_drafting,
					      .handle = handle_drafting,
					      .close = release_drafting };

	app_push(app, &screen, state);
	job_start(app, &((struct launch *)state)->drafting, &kind, streams, state);
}

void sources_open_draft(struct app *app, struct launch *launch)
{
	auto_free char *line = escape_command(launch->argv.items);
	auto_free char *command = xasprintf("heptad trace --draft intent.ini -- %s", line);
	struct prose text = { 0 };

	prose_field(
		&text, INK_REFUSED, "Unconfined",
		"It runs as you, with no sandbox, and whatever it does, it really does. Do this "
		"only with a workload that you trust.");
	prose_field(
		&text, INK_BOLD, "Then",
		"The files, ports and calls that it used replace your answers, for you to check.");
	review_open(app,
		    &(struct review){ "Press x to run this once, UNCONFINED, and learn from it.",
				      launch->argv.items, command, start_drafting },
		    &text);
}
