// SPDX-License-Identifier: 0BSD
/* An open question comes first, then a text field, then the screen, then the keys of all screens.
 */
#include "tui/core/dispatch.h"

#include <stdio.h>
#include <string.h>

#include "base/alloc.h"
#include "tui/core/frame.h"
#include "tui/core/terminal.h"
#include "tui/screens.h"
#include "tui/widgets/pager.h"

static void find(struct app *app, const char *text, int step)
{
	free(app->sought);
	app->sought = xstrdup(text);
	if (*text && !panes_find(&app->page, &app_layer(app)->place, text, step))
		app_warn(app, "Not found: %s", text);
}

static void find_typed(struct app *app, UNUSED void *state, const char *text)
{
	if (*text)
		find(app, text, 0);
}

/* As in less, an empty search repeats the last one. */
static void find_accepted(struct app *app, UNUSED void *state, const char *text)
{
	auto_free char *last = xstrdup(app->sought);

	if (!*text && last)
		find(app, last, 1);
}

static const struct prompt find_prompt = {
	.label = "Find:", .accept = "Stay here", .done = find_accepted, .changed = find_typed
};

static void toggle_help(struct app *app)
{
	const struct layer *layer = app_layer(app);
	struct prose text = { 0 };

	if (pager_shows(app, "Help")) {
		app_pop(app);
		return;
	}
	while (!layer->screen->about && layer->below)
		layer = layer->below;
	prose_add(&text, INK_PLAIN, "%s", layer->screen->about ?: "");
	prose_gap(&text);
	for (enum request request = 0; request < REQUEST_COUNT; request++)
		prose_field(&text, INK_BOLD, bindings[request].name, bindings[request].help);
	prose_gap(&text);
	prose_add(&text, INK_PLAIN,
		  "Paste an error on any screen to diagnose it; a paste is never run. The line "
		  "that begins with $ does the same job outside this program.");
	pager_open(app, "Help", &text);
}

/* On the ordinary screen the terminal wraps the line itself, so it is copied as one. */
static void print_command(struct app *app)
{
	auto_free char *all =
		xasprintf("%s\n%s", strbuf_text(&app->page.command), strbuf_text(&app->page.copy));

	app_lend_terminal(app);
	putchar('\n');
	for (char *rest = all, *line; (line = strsep(&rest, "\n")) && (*line || rest);) {
		auto_free char *shown = draw_escape(line);

		puts(shown);
	}
	app_await_key(app);
}

static void quit_now(struct app *app, UNUSED void *state)
{
	app->quitting = true;
}

static void quit(struct app *app)
{
	for (const struct job *job = app->jobs; job; job = job->next) {
		if (job->streams == JOB_CAPTURED || job->streams == JOB_TERMINAL) {
			app_confirm(app, quit_now, "A workload is still running. End it and quit?");
			return;
		}
	}
	quit_now(app, NULL);
}

/* The newest job is the one that the user is waiting for. */
static void cancel(struct app *app)
{
	for (struct job *job = app->jobs; job; job = job->next) {
		if (!job->kind->unasked) {
			job_cancel(job);
			return;
		}
	}
	quit(app);
}

static void go_back(struct app *app)
{
	enum tab tab = app->tab;

	if (app_layer(app)->below) {
		app_pop(app);
		return;
	}
	app->tab = app->came_from[tab];
	app->came_from[tab] = tab;
}

static void handle_everywhere(struct app *app, enum request request)
{
	if (request >= REQUEST_PLANES && request <= REQUEST_LEARN) {
		app->tab = request - REQUEST_PLANES;
		app->came_from[app->tab] = app->tab;
	} else if (request == REQUEST_BACK) {
		go_back(app);
	} else if (request == REQUEST_FIND) {
		app_ask(app, &find_prompt, NULL);
	} else if (request == REQUEST_ENTER && app->page.detail.title.len) {
		pager_open_detail(app);
	} else if (request == REQUEST_COMMAND && app->page.command.len) {
		print_command(app);
	} else if (request == REQUEST_DIAGNOSE) {
		app_jump(app, TAB_DIAGNOSE);
	} else if (request == REQUEST_OPEN) {
		open_ask(app);
	} else if (request == REQUEST_HELP) {
		toggle_help(app);
	} else if (request == REQUEST_REDRAW) {
		terminal_enter();
	} else if (request == REQUEST_SUSPEND) {
		terminal_suspend();
		terminal_enter();
	} else if (request == REQUEST_CANCEL) {
		cancel(app);
	} else if (request == REQUEST_QUIT) {
		quit(app);
	} else if (request && !panes_move(&app->page, &app_layer(app)->place, request)) {
		app_say(app, "%s does nothing here. ? lists the keys.", bindings[request].name);
	}
}

static void handle(struct app *app, enum request request)
{
	const struct offer *offer = page_find_offer(&app->page, request);
	const struct layer *layer = app_layer(app);

	if (offer && offer->refusal)
		app_warn(app, "%s", offer->refusal);
	else if (offer && request == REQUEST_EXPLAIN)
		learn_explain(app, app->page.plane, app->page.entry_id);
	else if (offer && layer->screen->handle && request != REQUEST_FIND)
		layer->screen->handle(app, layer->state, request);
	else
		handle_everywhere(app, request);
}

static void field_changed(struct app *app)
{
	struct layer *layer = app_layer(app);

	if (layer->prompt->changed)
		layer->prompt->changed(app, layer->state, strbuf_text(&layer->field.text));
}

static void accept_prompt(struct app *app)
{
	struct layer *layer = app_layer(app);
	const struct prompt *prompt = take_ptr(&layer->prompt);
	auto_free char *text = strbuf_take(&layer->field.text);

	prompt->done(app, layer->state, text);
}

static void prompt_key(struct app *app, int key)
{
	struct layer *layer = app_layer(app);
	const struct prompt *prompt = layer->prompt;
	enum request request = request_from_key(key);
	bool steps = request == REQUEST_UP || request == REQUEST_DOWN || request == REQUEST_PANE;
	size_t len = layer->field.text.len;

	if (field_key(&layer->field, key)) {
		if (layer->field.text.len != len)
			field_changed(app);
	} else if (request == REQUEST_ENTER) {
		accept_prompt(app);
	} else if (request == REQUEST_BACK || request == REQUEST_CANCEL) {
		layer->prompt = NULL;
		if (prompt->closes_layer)
			app_pop(app);
	} else if (steps && prompt == &find_prompt) {
		find(app, strbuf_text(&layer->field.text), request == REQUEST_UP ? -1 : 1);
	} else if (steps && !prompt->label) {
		accept_prompt(app);
		frame_compose(app);
		handle_everywhere(app, request == REQUEST_UP ? REQUEST_UP : REQUEST_DOWN);
	} else if (prompt->label || request >= REQUEST_HELP) {
		handle_everywhere(app, request);
	}
}

void dispatch_key(struct app *app, int key)
{
	void (*confirmed)(struct app *, void *) = app->confirmed;
	enum request request = request_from_key(key);

	app->confirmed = NULL;
	free(take_ptr(&app->message));
	app->changed = true;
	frame_compose(app);
	if (confirmed) {
		if (request == REQUEST_YES)
			confirmed(app, app_layer(app)->state);
	} else if (!frame_fits()) {
		/* Nothing is changed or run on a page that cannot be seen. */
		if (request >= REQUEST_REDRAW)
			handle_everywhere(app, request);
	} else if (app_layer(app)->prompt) {
		prompt_key(app, key);
	} else if (!request && key > ' ' && key < 0x7f) {
		app_say(app, "%c is not a key, and no text field is open. ? lists the keys.", key);
	} else {
		handle(app, request);
	}
}

bool dispatch_paste(struct app *app, const char *text)
{
	struct layer *layer = app_layer(app);

	app->confirmed = NULL;
	free(take_ptr(&app->message));
	app->changed = true;
	if (!layer->prompt)
		return false;
	frame_compose(app);
	if (layer->prompt->takes_paste_whole && !layer->field.text.len) {
		strbuf_puts(&layer->field.text, text);
		accept_prompt(app);
	} else if (field_insert(&layer->field, text)) {
		field_changed(app);
	} else {
		app_warn(app, "That is too long for this field, which holds %d bytes.",
			 FIELD_LIMIT);
	}
	return true;
}
