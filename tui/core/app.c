// SPDX-License-Identifier: 0BSD
/* Layers, messages and questions. */
#include "tui/core/app.h"

#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

#include "base/alloc.h"
#include "base/file.h"
#include "base/text.h"
#include "tui/core/terminal.h"

void *app_state(const struct app *app, enum tab tab)
{
	const struct layer *layer = app->stacks[tab];

	while (layer->below)
		layer = layer->below;
	return layer->state;
}

void *app_jump(struct app *app, enum tab tab)
{
	if (tab != app->tab)
		app->came_from[tab] = app->tab;
	app->tab = tab;
	while (app_layer(app)->below)
		app_pop(app);
	app_layer(app)->prompt = NULL;
	app_layer(app)->place = (struct place){ 0 };
	return app_layer(app)->state;
}

void app_push(struct app *app, const struct screen *screen, void *state)
{
	struct layer layer = { .screen = screen, .state = state, .below = app_layer(app) };

	app->stacks[app->tab] = xmemdup(&layer, sizeof(layer));
}

void app_pop(struct app *app)
{
	auto_free struct layer *layer = app_layer(app);

	app->stacks[app->tab] = layer->below;
	if (layer->screen->close)
		layer->screen->close(app, layer->state);
	field_free(&layer->field);
}

static void set_message(struct app *app, enum ink ink, const char *format, va_list args)
	PRINTF_LIKE(3, 0);

/* A question that a message has replaced can no longer be answered by mistake. */
static void set_message(struct app *app, enum ink ink, const char *format, va_list args)
{
	free(app->message);
	app->message = xvasprintf(format, args);
	app->message_ink = ink;
	app->confirmed = NULL;
	app->changed = true;
}

void app_say(struct app *app, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	set_message(app, INK_BOLD, format, args);
	va_end(args);
}

void app_warn(struct app *app, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	set_message(app, INK_REFUSED, format, args);
	va_end(args);
}

void app_confirm(struct app *app, void (*confirmed)(struct app *app, void *state),
		 const char *format, ...)
{
	va_list args;

	va_start(args, format);
	set_message(app, INK_BOLD, format, args);
	va_end(args);
	app->confirmed = confirmed;
	app_await_pause(app);
}

void app_ask(struct app *app, const struct prompt *prompt, const char *text)
{
	struct layer *layer = app_layer(app);

	layer->prompt = prompt;
	field_free(&layer->field);
	/* Not field_insert(): a value from a file may be longer than one may type. */
	strbuf_puts(&layer->field.text, text ?: "");
	layer->field.cursor = layer->field.text.len;
}

char *app_typed_path(const char *text)
{
	auto_free char *copy = xstrdup(text);
	const char *path = text_trim(copy), *home = getenv("HOME");

	if (home && text_starts(path, "~/"))
		return xasprintf("%s%s", home, path + 1);
	return xasprintf("%s", path);
}

static void save_as(struct app *app, void *state, const char *text);

static const struct prompt save_prompt = { .label = "Save as:", .accept = "Save", .done = save_as };

static void save_now(struct app *app, UNUSED void *state)
{
	const struct saving *saving = &app->saving;
	struct error err;

	if (file_save(saving->path, saving->text, strlen(saving->text), 0666, &err) < 0) {
		app_ask(app, &save_prompt, saving->path);
		app_warn(app, "%s", err.text);
	} else {
		app_say(app, "Saved %s", saving->path);
	}
}

static void save_as(struct app *app, void *state, const char *text)
{
	struct stat existing;

	free(app->saving.path);
	app->saving.path = app_typed_path(text);
	if (!*app->saving.path)
		app_warn(app, "Nothing was saved.");
	else if (stat(app->saving.path, &existing) < 0)
		save_now(app, state);
	else if (S_ISREG(existing.st_mode))
		app_confirm(app, save_now, "%s exists. Replace it?", app->saving.path);
	else
		app_warn(app, "Nothing was saved: %s is not a regular file.", app->saving.path);
}

void app_save(struct app *app, const char *path, char *text)
{
	free(app->saving.text);
	app->saving.text = text;
	app_ask(app, &save_prompt, path);
	app_await_pause(app);
}

void app_save_json(struct app *app, const char *path, json_t *document)
{
	app_save(app, path, json_format(document, false));
	json_decref(document);
}

void app_await_pause(struct app *app)
{
	app->awaits_pause = true;
}

void app_lend_terminal(struct app *app)
{
	terminal_leave();
	app->presence = APP_LENT;
}

void app_await_key(struct app *app)
{
	terminal_await_key();
	fputs("\n[Press any key to return to heptad]", stdout);
	fflush(stdout);
	app->presence = APP_AWAITING_KEY;
}
