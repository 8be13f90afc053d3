// SPDX-License-Identifier: 0BSD
/* Launch: the first of its three pages, and the ways into it. */
#include "tui/launch/launch.h"

#include <string.h>

#include "base/alloc.h"
#include "base/text.h"
#include "routes/intent/remedy.h"

void launch_replace(struct launch *launch, struct intent *intent)
{
	intent_free(&launch->intent);
	launch->intent = *intent;
	*intent = (struct intent)INTENT_DEFAULT;
	json_object_clear(launch->mistakes);
	strlist_free(&launch->notes);
	free(take_ptr(&launch->path));
	form_fill(launch);
	table_select(&launch->form, launch->argv.count ? FORM_ROUTES : FORM_COMMAND);
}

int launch_open(struct app *app, const char *name, struct error *err)
{
	auto_intent struct intent intent = INTENT_DEFAULT;
	/* "./" keeps a file from being taken for the preset of the same name. */
	auto_free char *path = xasprintf("%s%s", strchr(name, '/') ? "" : "./", name);

	if (intent_load(&intent, path, err) < 0)
		return -1;
	struct launch *launch = app_jump(app, TAB_LAUNCH);
	launch_replace(launch, &intent);
	launch->path = xstrdup(name);
	return 0;
}

void launch_from_diagnosis(struct app *app, const struct diagnosis *diagnosis)
{
	struct launch *launch = app_jump(app, TAB_LAUNCH);
	struct intent intent = INTENT_DEFAULT;
	struct strlist notes = { 0 };

	intent_from_diagnosis(diagnosis, &intent, &notes);
	strlist_free(&launch->argv);
	strlist_extend(&launch->argv, diagnosis->command.items);
	launch_replace(launch, &intent);
	launch->notes = notes;
	if (!launch->argv.count)
		form_edit(app, launch);
}

static bool has_mistake(struct app *app, struct launch *launch)
{
	const char *key = json_object_iter_key(json_object_iter(launch->mistakes));

	if (key) {
		table_select(&launch->form, key);
		app_warn(app, "Mend this answer first, or clear it.");
	}
	return key != NULL;
}

/* Whether there is a command and no mistake. If not, it says so and selects the row. */
static bool is_ready(struct app *app, struct launch *launch)
{
	if (has_mistake(app, launch))
		return false;
	if (!launch->argv.count) {
		table_select(&launch->form, FORM_COMMAND);
		form_edit(app, launch);
		app_warn(app, "First type what should run.");
	}
	return launch->argv.count;
}

static void describe(void *state, struct page *out)
{
	struct launch *launch = state;
	auto_free char *command = intent_command(
		&launch->intent, launch->argv.count ? "run" : "plan", launch->argv.items);

	form_fill(launch);
	const char *key = table_selected(&launch->form)->key;
	strbuf_printf(&out->view, "[Intent] > Route > Review%s%s", launch->path ? "     from " : "",
		      launch->path ?: "");
	page_headline(out, INK_BOLD, "Say what the workload needs. It gets nothing else.");
	for (size_t i = 0; i < launch->notes.count; i++)
		prose_add(&out->lead, INK_PLAIN, "%s", launch->notes.items[i]);
	out->list = &launch->form;
	form_describe(launch, &out->detail);
	strbuf_puts(&out->command, command);

	if (form_is_choice(launch)) {
		page_offer(out, REQUEST_ENTER, "Change");
		page_offer(out, REQUEST_LEFT, NULL);
		page_offer(out, REQUEST_RIGHT, NULL);
	}
	page_offer(out, REQUEST_ENTER,
		   text_among(key, FORM_MORE " " FORM_DRAFT " " FORM_ROUTES) ? "Go" : "Type");
	page_offer(out, REQUEST_RUN, "Choose a route");
	page_offer(out, REQUEST_PRESET, "Presets");
	page_offer(out, REQUEST_OPEN, "Open");
	page_offer(out, REQUEST_SAVE, "Save");
}

static void handle(struct app *app, void *state, enum request request)
{
	struct launch *launch = state;
	const char *key = table_selected(&launch->form)->key;

	if (request == REQUEST_PRESET) {
		sources_open_presets(app);
	} else if (request == REQUEST_OPEN) {
		open_ask(app);
	} else if (request == REQUEST_SAVE) {
		if (!has_mistake(app, launch))
			app_save(app, launch->path ?: "intent.ini", intent_format(&launch->intent));
	} else if (request == REQUEST_RUN || text_equal(key, FORM_ROUTES)) {
		if (is_ready(app, launch))
			routes_open(app, launch);
	} else if (text_equal(key, FORM_DRAFT)) {
		if (is_ready(app, launch))
			sources_open_draft(app, launch);
	} else if (text_equal(key, FORM_MORE)) {
		launch->every_key = !launch->every_key;
	} else if (form_is_choice(launch)) {
		form_step(launch, request == REQUEST_LEFT ? -1 : 1);
	} else {
		form_edit(app, launch);
	}
}

static void *create(void)
{
	struct launch launch = { .intent = INTENT_DEFAULT,
				 .mistakes = json_object(),
				 .form.columns = form_columns,
				 .routes.columns = routes_columns };

	return xmemdup(&launch, sizeof(launch));
}

static void release(UNUSED struct app *app, void *state)
{
	auto_free struct launch *launch = state;

	intent_free(&launch->intent);
	strlist_free(&launch->argv);
	strlist_free(&launch->notes);
	free(launch->path);
	json_decref(launch->mistakes);
	table_free(&launch->form);
}

const struct screen launch_screen = {
	.name = "Launch",
	.about = "Launch takes three pages. Intent asks what the workload needs. Route shows which "
		 "boundaries can give all of that here, and what each does not stop. Review shows "
		 "what will be done, and only there does x run it.",
	.open = create,
	.describe = describe,
	.handle = handle,
	.close = release,
};
