// SPDX-License-Identifier: 0BSD
/* Filling, searching and drawing a list. */
#include "tui/widgets/table.h"

#include <stdio.h>
#include <string.h>
#include <sys/param.h>

#include "base/alloc.h"
#include "base/strlist.h"
#include "base/text.h"

enum { MARK_COLUMNS = 2, GAP = 2, NARROWEST = 6 };

static void row_free(struct table_row *row)
{
	free(row->key);
	for (int i = 0; i < TABLE_COLUMNS; i++)
		free(row->cells[i]);
}

void table_clear(struct table *table)
{
	if (table->count) {
		free(table->wanted);
		table->wanted = xstrdup(table_selected(table)->key);
	}
	for (size_t i = 0; i < table->count; i++)
		row_free(&table->rows[i]);
	free(take_ptr(&table->rows));
	table->count = 0;
	memset(table->widest, 0, sizeof(table->widest));
}

void table_add(struct table *table, const char *key, size_t tag)
{
	if (text_equal(key, table->wanted)) {
		table->selected = table->count;
		free(take_ptr(&table->wanted));
	}
	*ARRAY_PUSH(table->rows, table->count) = (struct table_row){ xstrdup(key), tag, {}, {} };
}

void table_cell(struct table *table, enum ink ink, const char *format, ...)
{
	struct table_row *row = &table->rows[table->count - 1];
	va_list args;
	int column = 0;

	while (column < TABLE_COLUMNS - 1 && row->cells[column])
		column++;
	va_start(args, format);
	auto_free char *text = xvasprintf(format, args);
	va_end(args);
	free(row->cells[column]);
	row->cells[column] = draw_escape(text);
	row->inks[column] = ink;
	table->widest[column] = MAX(table->widest[column], draw_width(row->cells[column]));
}

bool table_row_has(const struct table *table, size_t row, const char *text)
{
	for (int i = 0; i < TABLE_COLUMNS; i++)
		if (strcasestr(table->rows[row].cells[i] ?: "", text))
			return true;
	return false;
}

void table_filter(struct table *table, const char *words)
{
	auto_strlist struct strlist wanted = { 0 };
	size_t kept = 0;

	strlist_split(&wanted, words, " ");
	for (size_t row = 0; row < table->count; row++) {
		size_t found = 0;

		while (found < wanted.count && table_row_has(table, row, wanted.items[found]))
			found++;
		if (found == wanted.count)
			table->rows[kept++] = table->rows[row];
		else
			row_free(&table->rows[row]);
	}
	table->count = kept;
}

void table_free(struct table *table)
{
	table_clear(table);
	free(table->wanted);
	*table = (struct table){ .columns = table->columns };
}

const struct table_row *table_selected(const struct table *table)
{
	return table->count ? &table->rows[MIN(table->selected, table->count - 1)] : NULL;
}

bool table_select(struct table *table, const char *key)
{
	for (size_t i = 0; i < table->count; i++) {
		if (text_equal(table->rows[i].key, key)) {
			table->selected = i;
			return true;
		}
	}
	return false;
}

static int title_rows(const struct table *table)
{
	for (const struct column *column = table->columns; column->title; column++)
		if (*column->title)
			return 1;
	return 0;
}

int table_height(const struct table *table)
{
	return (int)table->count + title_rows(table);
}

/* The widest of the columns that may be cut gives way first; one of calls only once it is half as
 * wide again as the others. */
static void measure(const struct table *table, int columns, int widths[TABLE_COLUMNS])
{
	int excess = MARK_COLUMNS - GAP - columns;

	for (int i = 0; table->columns[i].title; i++) {
		widths[i] = MAX(table->widest[i], (int)strlen(table->columns[i].title));
		widths[i] = MIN(MAX(widths[i], table->columns[i].least), columns);
		excess += widths[i] ? widths[i] + GAP : 0;
	}
	for (; excess > 0; excess--) {
		int widest = -1, most = NARROWEST * 2;

		for (int i = 0; table->columns[i].title; i++) {
			int weight = widths[i] * (table->columns[i].cut == CUT_CALL ? 2 : 3);

			if (table->columns[i].cut != CUT_NEVER && weight > most) {
				widest = i;
				most = weight;
			}
		}
		if (widest < 0)
			return;
		widths[widest]--;
	}
}

/* A NULL `row` draws the titles. */
static void draw_row(const struct table *table, const struct table_row *row, struct rect line,
		     const int *widths)
{
	int left = line.left + MARK_COLUMNS, right = line.left + line.columns;

	for (int i = 0; table->columns[i].title; i++) {
		const char *text = row ? row->cells[i] ?: "" : table->columns[i].title;
		enum ink ink = row ? row->inks[i] : INK_BOLD;
		/* A row's last cell may spread over those that it left out. */
		bool last = row && (i + 1 == TABLE_COLUMNS || !row->cells[i + 1]);

		draw_cut(line.top, left, last ? right - left : MIN(widths[i], right - left), ink,
			 table->columns[i].cut, text);
		left += widths[i] ? widths[i] + GAP : 0;
	}
}

void table_draw(struct table *table, struct rect where, bool focused)
{
	int widths[TABLE_COLUMNS] = { 0 }, titles = title_rows(table);
	size_t rows = MAX(where.rows - titles, 1);

	table->selected = MIN(table->selected, table->count ? table->count - 1 : 0);
	table->top = MIN(table->top, table->count > rows ? table->count - rows : 0);
	table->top = MIN(table->top, table->selected);
	if (table->selected >= table->top + rows)
		table->top = table->selected - rows + 1;
	measure(table, where.columns, widths);
	if (titles)
		draw_row(table, NULL, where, widths);

	for (size_t i = table->top; i < MIN(table->count, table->top + rows); i++) {
		struct rect line = where;
		const char *mark = "";

		line.top += titles + (int)(i - table->top);
		if (i == table->selected)
			mark = ">";
		else if (i == table->top && i)
			mark = draw_glyph("\u2191", "^");
		else if (i + 1 == table->top + rows && i + 1 < table->count)
			mark = draw_glyph("\u2193", "v");
		draw_text(line.top, line.left, 1, INK_PLAIN, mark);
		draw_row(table, &table->rows[i], line, widths);
		if (i == table->selected && focused)
			draw_reverse(line.top, line.left, line.columns);
	}
}

struct rect table_value_rect(const struct table *table, struct rect where)
{
	int widths[TABLE_COLUMNS] = { 0 };

	measure(table, where.columns, widths);
	int skipped = MARK_COLUMNS + widths[0] + GAP;
	return (struct rect){ where.top + title_rows(table) + (int)(table->selected - table->top),
			      where.left + skipped, 1, where.columns - skipped };
}
