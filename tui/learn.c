// SPDX-License-Identifier: 0BSD
/* Learn: the field guide, to read. */
#include "base/alloc.h"
#include "tui/diagnose/diagnose.h"

static const struct column columns[] = {
	{ "PLANE", CUT_NEVER, 0 },
	{ "CAUSE", CUT_END, 0 },
	{ 0 },
};

static void fill(struct table *table)
{
	for (size_t i = table->count; i < entry_count(); i++) {
		table_add(table, entry_at(i)->id, i);
		table_cell(table, INK_PLAIN, "%s", plane_name(entry_at(i)->plane));
		table_cell(table, INK_PLAIN, "%s", entry_at(i)->label);
	}
}

void learn_explain(struct app *app, enum plane plane, const char *entry_id)
{
	struct table *table = app_state(app, TAB_LEARN);

	fill(table);
	for (size_t i = table->count; i-- > 0;)
		if (entry_at(i)->plane == plane)
			table->selected = i;
	table_select(table, entry_id);
	app_jump(app, TAB_LEARN);
}

static void describe(void *state, struct page *out)
{
	fill(state);
	strbuf_puts(&out->view, "From the field guide. Nothing here was measured.");
	page_headline(out, INK_BOLD, "The causes that heptad knows, by plane.");
	out->list = state;
	page_offer(out, REQUEST_FIND, "Find");

	const struct table_row *row = table_selected(state);
	if (row) {
		strbuf_puts(&out->detail.title, entry_at(row->tag)->label);
		symptoms_describe(entry_at(row->tag), &out->detail.text);
		strbuf_printf(&out->command, "heptad guide %s", row->key);
	}
}

static void *create(void)
{
	return xmemdup(&(struct table){ .columns = columns }, sizeof(struct table));
}

static void release(UNUSED struct app *app, void *state)
{
	table_free(state);
	free(state);
}

const struct screen learn_screen = {
	.name = "Learn", .open = create, .describe = describe, .close = release
};
