// SPDX-License-Identifier: 0BSD
/* Tells which screen a saved file belongs to. */
#include <string.h>
#include <sys/stat.h>

#include "base/file.h"
#include "base/text.h"
#include "tui/screens.h"

enum { SAVED_LIMIT = 16 * MIB };

int open_saved(struct app *app, const char *path, struct error *err)
{
	auto_strbuf struct strbuf text = { 0 };
	struct stat file;

	/* The file is read twice, and a pipe or the terminal could keep the screen waiting. */
	if (text_equal(path, "-") || (stat(path, &file) == 0 && !S_ISREG(file.st_mode)))
		return error_set(err, 0, "%s is not a regular file", path);
	if (file_read_saved(path, SAVED_LIMIT, &text, err) < 0)
		return -1;
	const char *start = strbuf_text(&text) + strspn(strbuf_text(&text), " \t\n");
	if (!*start)
		return error_set(err, 0, "%s is empty", path);
	if (*start != '{')
		return launch_open(app, path, err);

	auto_json json_t *document = json_loadb(text.data, text.len, 0, NULL);
	if (text_equal(json_get_text(document, "report"), "why"))
		return diagnose_open(app, path, document, err);
	if (text_equal(json_get_text(document, "report"), "inspect"))
		return inspect_open(app, path, document, err);
	return planes_open(app, path, err);
}

static void open_typed(struct app *app, void *state, const char *text);

static const struct prompt open_prompt = {
	.label = "Open a report or an intent:", .accept = "Open", .done = open_typed
};

static void open_typed(struct app *app, UNUSED void *state, const char *text)
{
	auto_free char *path = app_typed_path(text);
	struct error err;

	if (*path && open_saved(app, path, &err) < 0) {
		app_ask(app, &open_prompt, text);
		app_warn(app, "%s", err.text);
	}
}

void open_ask(struct app *app)
{
	app_ask(app, &open_prompt, NULL);
}
