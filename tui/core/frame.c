// SPDX-License-Identifier: 0BSD
/* The rows that every screen shares. */
#include "tui/core/frame.h"

#include <curses.h>
#include <string.h>
#include <sys/param.h>

#include "base/alloc.h"

enum { LEAST_COLUMNS = 60, LEAST_ROWS = 16, TOP_ROWS = 3, BOTTOM_ROWS = 2, MESSAGE_ROWS = 6 };

static void draw_tabs(const struct app *app)
{
	int left = draw_text(0, 0, COLS, INK_BOLD, "heptad ");

	for (enum tab tab = 0; tab < TAB_COUNT; tab++) {
		const struct layer *layer = app->stacks[tab];

		while (layer->below)
			layer = layer->below;
		auto_free char *text = xasprintf(tab == app->tab ? "[%d %s]" : " %d %s ", tab + 1,
						 layer->screen->name);
		left += COLS >= PROSE_COLUMNS;
		left += draw_text(0, left, COLS - left, tab == app->tab ? INK_BOLD : INK_PLAIN,
				  text);
	}
	const char *help = app_layer(app)->prompt ? "F1 Help" : "? Help";
	if (left + (int)strlen(help) < COLS)
		draw_text(0, COLS - (int)strlen(help), COLS, INK_PLAIN, help);
}

static void draw_viewpoint(const struct page *page)
{
	int age_width = draw_width(strbuf_text(&page->age));
	int gap = draw_width(strbuf_text(&page->view)) + age_width < COLS ? 1 : 2;

	draw_text(1, 0, COLS - (age_width ? age_width + gap : 0), INK_PLAIN,
		  strbuf_text(&page->view));
	draw_text(1, COLS - age_width, age_width, page->age_ink, strbuf_text(&page->age));
}

/* Returns the rows it took. A text longer than `most` rows ends in an ellipsis. */
static int draw_wrapped(int row, int most, bool upwards, enum ink ink, const char *text)
{
	auto_prose struct prose prose = { 0 };

	prose_add(&prose, ink, "%s", text);
	auto_prose struct prose wrapped = prose_wrap(&prose, COLS);
	if (draw_width(text) <= COLS)
		most = 1;
	int rows = MIN((int)wrapped.count, most);

	row -= upwards ? rows - 1 : 0;
	for (int i = 0; i < rows; i++) {
		auto_strbuf struct strbuf line = { 0 };

		for (size_t j = i; j < (i + 1 < rows ? i + 1U : wrapped.count); j++)
			strbuf_join(&line, " ", wrapped.paragraphs[j].text);
		mvhline(row + i, 0, ' ', COLS);
		draw_cut(row + i, 0, COLS, ink, CUT_MIDDLE, rows == 1 ? text : strbuf_text(&line));
	}
	return rows;
}

struct hint {
	const char *key, *label;
};

static int hint_width(struct hint hint)
{
	return (int)(strlen(hint.key) + 1 + strlen(hint.label) + 2);
}

/* The last hint is the way out, and is never dropped. */
static void draw_hints(const struct hint *hints, size_t count)
{
	int left = 0, kept = hint_width(hints[count - 1]) - 2;

	for (size_t i = 0; i < count; i++) {
		if (i + 1 < count && left + hint_width(hints[i]) + kept >= COLS)
			continue;
		left += draw_text(LINES - 1, left, COLS - left, INK_BOLD, hints[i].key) + 1;
		left += draw_text(LINES - 1, left, COLS - left, INK_PLAIN, hints[i].label) + 2;
	}
}

static struct hint hint_for(enum request request, const char *label)
{
	return (struct hint){ bindings[request].name, label };
}

static void draw_key_bar(const struct app *app)
{
	const struct page *page = &app->page;
	const struct layer *layer = app_layer(app);
	struct hint hints[REQUEST_COUNT + 4];
	size_t count = 0;

	if (app->confirmed) {
		hints[count++] = hint_for(REQUEST_YES, "Yes");
		hints[count++] = hint_for(REQUEST_NO, "No");
	} else if (layer->prompt) {
		hints[count++] = (struct hint){ "Typing:", "letters are text." };
		hints[count++] = hint_for(REQUEST_ENTER, layer->prompt->accept);
		if (layer->prompt->changed || !layer->prompt->label)
			hints[count++] = hint_for(REQUEST_UP, "Move");
		hints[count++] = (struct hint){ "Ctrl-U", "Clear" };
		hints[count++] = hint_for(REQUEST_BACK, "Cancel");
	} else {
		if (page_table(page, PANE_TREE) && panes_several(page, &layer->place))
			hints[count++] = hint_for(REQUEST_PANE, "Pane");
		for (size_t i = 0; i < page->offer_count; i++)
			if (page->offers[i].label && page->offers[i].request != REQUEST_BACK)
				hints[count++] =
					hint_for(page->offers[i].request, page->offers[i].label);
		if (page->command.len && !page_find_offer(page, REQUEST_COMMAND))
			hints[count++] = hint_for(REQUEST_COMMAND, "Command");
		bool leads_back = layer->below || app->came_from[app->tab] != app->tab ||
				  page_find_offer(page, REQUEST_BACK);
		hints[count++] = leads_back ? hint_for(REQUEST_BACK, "Back")
					    : hint_for(REQUEST_QUIT, "Quit");
	}
	draw_hints(hints, count);
}

/* Drawn last, since it leaves the cursor where the user types. */
static void draw_prompt(const struct app *app)
{
	const struct layer *layer = app_layer(app);
	struct rect where = { LINES - BOTTOM_ROWS, 0, 1, COLS };

	if (layer->prompt->label) {
		where.left = draw_text(where.top, 0, COLS, INK_BOLD, layer->prompt->label) + 1;
		where.columns -= where.left;
	} else if (app->page.list) {
		where = table_value_rect(app->page.list, layer->place.rects[PANE_LIST]);
	}
	move(where.top, field_draw(&layer->field, where));
}

bool frame_fits(void)
{
	return COLS >= LEAST_COLUMNS && LINES >= LEAST_ROWS;
}

static void draw_too_small(const struct app *app)
{
	const struct page *page = &app->page;
	auto_prose struct prose prose = { 0 };

	prose_add(&prose, INK_BOLD, "heptad needs %dx%d, and this terminal is %dx%d.",
		  LEAST_COLUMNS, LEAST_ROWS, COLS, LINES);
	prose_add(&prose, page->headline_ink, "%s%s", app->message ?: strbuf_text(&page->headline),
		  app->confirmed ? " (y or n)" : "");
	auto_prose struct prose wrapped = prose_wrap(&prose, COLS);
	prose_draw(&wrapped, 0, (struct rect){ 0, 0, LINES, COLS });
}

void frame_compose(struct app *app)
{
	struct layer *layer = app_layer(app);
	struct page *page = &app->page;
	int command_row = LINES - BOTTOM_ROWS;

	page_free(page);
	layer->screen->describe(layer->state, page);
	erase();
	if (!frame_fits()) {
		draw_too_small(app);
		return;
	}
	draw_tabs(app);
	draw_viewpoint(page);
	int top = TOP_ROWS - 1;
	top += draw_wrapped(top, 2, false, page->headline_ink, strbuf_text(&page->headline));
	struct rect body = { top, 0, command_row - top, COLS };
	if (layer->screen->draw)
		layer->screen->draw(layer->state, body);
	else
		panes_draw(page, &layer->place, body);

	bool row_taken = layer->prompt && layer->prompt->label;
	if (app->message) {
		draw_wrapped(command_row - row_taken, MESSAGE_ROWS, true, app->message_ink,
			     app->message);
	} else if (page->command.len && !row_taken) {
		draw_text(command_row, 0, 2, INK_PLAIN, "$ ");
		draw_cut(command_row, 2, COLS - 2, INK_PLAIN, CUT_MIDDLE, page->command.data);
	}
	draw_key_bar(app);
	if (layer->prompt)
		draw_prompt(app);
}

void frame_show(struct app *app)
{
	frame_compose(app);
	refresh();
	curs_set(app_layer(app)->prompt != NULL);
	app->changed = false;
}
