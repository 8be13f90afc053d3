// SPDX-License-Identifier: 0BSD
/* The guide's symptoms, searched as one types. */
#include "tui/diagnose/diagnose.h"

#include "base/alloc.h"
#include "guide/search.h"

static const struct column columns[] = {
	{ "WHAT YOU SEE", CUT_END, 0 },
	{ "MAY BE", CUT_END, 0 },
	{ 0 },
};

static void add_symptoms(struct table *table, const struct entry *entry, size_t most)
{
	for (size_t i = 0; entry && i < entry->seen.count && i < most; i++) {
		table_add(table, entry->id, 0);
		table_cell(table, INK_PLAIN, "%s", entry->seen.items[i]);
		table_cell(table, INK_PLAIN, "%s", entry->label);
	}
}

/* The rows that hold the words as typed, or failing that the guide's best guesses. */
static void search(UNUSED struct app *app, void *state, const char *text)
{
	struct table *table = state;
	auto_strlist struct strlist ids = { 0 };

	table_free(table);
	for (size_t i = 0; i < entry_count(); i++)
		add_symptoms(table, entry_at(i), SIZE_MAX);
	table_filter(table, text);
	if (!table->count)
		entry_search(text, &ids);
	for (size_t i = 0; i < ids.count; i++)
		add_symptoms(table, entry_find(ids.items[i]), 1);
}

static void picked(struct app *app, void *state, const char *text)
{
	const struct table_row *row = table_selected(state);
	const struct entry *entry = row ? entry_find(row->key) : NULL;

	app_pop(app);
	if (entry)
		diagnose_entry(app, entry);
	else
		diagnose_text(app, text);
}

static void describe(void *state, struct page *out)
{
	const struct table_row *row = table_selected(state);

	strbuf_puts(&out->view, "From the field guide. Nothing has been measured yet.");
	page_headline(out, INK_BOLD, "Which of these did you see?");
	out->list = state;
	if (!row) {
		prose_add(&out->lead, INK_PLAIN, "None matches. Enter diagnoses the text itself.");
		return;
	}
	strbuf_puts(&out->detail.title, row->cells[1]);
	prose_add(&out->detail.text, INK_PLAIN, "%s", entry_find(row->key)->mechanism);
}

static void release(UNUSED struct app *app, void *state)
{
	table_free(state);
	free(state);
}

void symptoms_open(struct app *app)
{
	static const struct screen screen = { .describe = describe, .close = release };
	static const struct prompt prompt = { .label = "Search:",
					      .accept = "Check it",
					      .done = picked,
					      .changed = search,
					      .closes_layer = true };
	struct table *table = xcalloc(1, sizeof(*table));

	table->columns = columns;
	search(app, table, "");
	app_push(app, &screen, table);
	app_ask(app, &prompt, NULL);
}
