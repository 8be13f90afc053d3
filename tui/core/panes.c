// SPDX-License-Identifier: 0BSD
/* List over detail, or side by side on a wide terminal. */
#include "tui/core/panes.h"

#include <stdio.h>
#include <sys/param.h>

enum { GUTTER = 3, DESIGN_ROWS = 19, LEAST_ROWS = 4 };

#define BIT(pane) (1U << (pane))

static const char *title_of(const struct page *page, enum pane pane)
{
	if (pane == PANE_DETAIL)
		return page->detail.title.data;
	return pane == PANE_OUTPUT ? page->output.title.data : NULL;
}

static int wanted_rows(const struct page *page, enum pane pane, int columns)
{
	if (page_table(page, pane))
		return table_height(page_table(page, pane));
	if (!page_prose(page, pane))
		return 0;
	auto_prose struct prose wrapped = prose_wrap(page_prose(page, pane), columns);
	return (int)wrapped.count + (title_of(page, pane) != NULL);
}

static void grow(int *rows, int up_to, int *spare)
{
	int added = MAX(0, MIN(up_to - *rows, *spare));

	*rows += added;
	*spare -= added;
}

/* Stacks the panes of the mask `panes` in one column. */
static void stack(const struct page *page, struct place *place, unsigned panes, struct rect where)
{
	static const enum pane by_claim[] = { PANE_LIST, PANE_TREE, PANE_LEAD, PANE_OUTPUT,
					      PANE_DETAIL };
	int wanted[PANE_COUNT] = { 0 }, rows[PANE_COUNT] = { 0 }, spare = where.rows;

	for (enum pane pane = 0; pane < PANE_COUNT; pane++)
		wanted[pane] = panes & BIT(pane) ? wanted_rows(page, pane, where.columns) : 0;
	int above = wanted[PANE_LEAD] + wanted[PANE_TREE] + wanted[PANE_LIST];
	if (above && where.rows < DESIGN_ROWS && above + LEAST_ROWS > where.rows)
		wanted[PANE_DETAIL] = 0;
	/* The detail's length changes with the selection, and the list must not change with it. */
	for (size_t i = 0; i < ARRAY_LEN(by_claim); i++) {
		enum pane pane = by_claim[i];
		bool fixed = pane >= PANE_DETAIL && wanted[pane];

		grow(&rows[pane], fixed ? LEAST_ROWS : MIN(wanted[pane], LEAST_ROWS), &spare);
	}
	if (place->chosen || place->focus == PANE_TREE)
		grow(&rows[place->focus], MIN(wanted[place->focus], where.rows / 2), &spare);
	grow(&rows[PANE_LEAD], wanted[PANE_LEAD], &spare);
	grow(&rows[PANE_LIST], wanted[PANE_LIST], &spare);
	grow(&rows[PANE_TREE], wanted[PANE_TREE], &spare);
	if (wanted[PANE_OUTPUT] || wanted[PANE_DETAIL])
		rows[wanted[PANE_OUTPUT] ? PANE_OUTPUT : PANE_DETAIL] += spare;

	for (enum pane pane = 0; pane < PANE_COUNT; where.top += rows[pane++]) {
		where.rows = rows[pane];
		if (panes & BIT(pane))
			place->rects[pane] = where;
	}
}

static void split(const struct page *page, struct place *place, unsigned on_left, int left_columns,
		  struct rect body)
{
	struct rect left = body, right = body;

	left.columns = left_columns;
	right.left += left_columns + GUTTER;
	right.columns -= left_columns + GUTTER;
	stack(page, place, on_left, left);
	stack(page, place, ~on_left, right);
	draw_divider((struct rect){ body.top, right.left - 2, body.rows, 1 });
}

static void draw_beside(const struct page *page, struct rect where)
{
	int count = 0;

	while (count < PAGE_BESIDE && page->beside[count].title.len)
		count++;
	for (int i = 0; i < count; i++) {
		int columns = (where.columns + GUTTER) / count - GUTTER;
		struct rect column = { where.top, where.left + i * (columns + GUTTER), where.rows,
				       columns };
		auto_prose struct prose wrapped = prose_wrap(&page->beside[i].text, columns);

		draw_rule(column, page->beside[i].title.data,
			  (int)wrapped.count >= where.rows ? "more" : NULL,
			  page->list && page->list->selected == (size_t)i);
		column.top++;
		column.rows--;
		prose_draw(&wrapped, 0, column);
	}
}

static void arrange(const struct page *page, struct place *place, struct rect body)
{
	bool wide = body.columns >= PANES_WIDE_COLUMNS;

	if (wide && page->beside[0].title.len) {
		stack(page, place, ~BIT(PANE_DETAIL), body);
		int used = place->rects[PANE_OUTPUT].top - body.top;
		draw_beside(page, (struct rect){ body.top + used, body.left, body.rows - used,
						 body.columns });
		place->rects[PANE_DETAIL].rows = 0;
	} else if (wide && page_table(page, PANE_TREE)) {
		split(page, place, BIT(PANE_TREE) | BIT(PANE_OUTPUT),
		      MIN(body.columns - PROSE_COLUMNS - GUTTER, body.columns * 2 / 5), body);
	} else if (wide && page_table(page, PANE_LIST) && page_prose(page, PANE_DETAIL)) {
		split(page, place, BIT(PANE_LEAD) | BIT(PANE_LIST),
		      MAX(PROSE_COLUMNS, body.columns - PROSE_COLUMNS - GUTTER), body);
	} else {
		stack(page, place, ~0U, body);
	}
}

static void draw_prose_pane(const struct page *page, struct place *place, enum pane pane)
{
	struct rect where = place->rects[pane], rule = where;
	auto_prose struct prose wrapped = prose_wrap(page_prose(page, pane), where.columns);
	const char *title = title_of(page, pane);
	bool clipped = (int)wrapped.count + (title != NULL) > where.rows;
	bool focused = place->focus == pane;
	char note[64];

	/* Without a title, text that goes on says so in a rule below it. */
	where.rows -= title || clipped;
	where.top += title != NULL;
	rule.top += title ? 0 : where.rows;
	place->last_top[pane] = clipped ? wrapped.count - where.rows : 0;
	if (place->top[pane] > place->last_top[pane] ||
	    (pane == PANE_OUTPUT && !place->output_held))
		place->top[pane] = place->last_top[pane];
	snprintf(note, sizeof(note), "%zu-%zu of %zu%s", place->top[pane] + 1,
		 place->top[pane] + where.rows, wrapped.count, focused ? "" : ", Tab scrolls");
	if (title || clipped)
		draw_rule(rule, title, clipped ? note : NULL, focused && place->chosen);
	prose_draw(&wrapped, place->top[pane], where);
}

static enum pane first_focus(const struct page *page)
{
	if (page_table(page, PANE_TREE) && (page->tree_first || !page_table(page, PANE_LIST)))
		return PANE_TREE;
	if (page_table(page, PANE_LIST))
		return PANE_LIST;
	if (page_prose(page, PANE_OUTPUT))
		return PANE_OUTPUT;
	return page_prose(page, PANE_DETAIL) ? PANE_DETAIL : PANE_LEAD;
}

void panes_draw(const struct page *page, struct place *place, struct rect body)
{
	if (!place->rects[place->focus].rows)
		place->chosen = false;
	if (!place->chosen)
		place->focus = first_focus(page);
	arrange(page, place, body);
	for (enum pane pane = 0; pane < PANE_COUNT; pane++) {
		place->last_top[pane] = 0;
		if (place->rects[pane].rows && page_table(page, pane))
			table_draw(page_table(page, pane), place->rects[pane],
				   place->focus == pane);
		else if (place->rects[pane].rows)
			draw_prose_pane(page, place, pane);
	}
}

/* Text that is wholly in view has no use for the keys. */
static enum pane next_pane(const struct page *page, const struct place *place)
{
	enum pane pane = place->focus;

	do
		pane = (pane + 1) % PANE_COUNT;
	while (pane != place->focus && !page_table(page, pane) && !place->last_top[pane]);
	return pane;
}

void panes_focus(struct place *place, enum pane pane)
{
	place->focus = pane;
	place->chosen = true;
}

bool panes_several(const struct page *page, const struct place *place)
{
	return next_pane(page, place) != place->focus;
}

static size_t current_line(const struct page *page, const struct place *place)
{
	const struct table *table = page_table(page, place->focus);

	return table ? table->selected : place->top[place->focus];
}

static void go_to(const struct page *page, struct place *place, size_t line)
{
	struct table *table = page_table(page, place->focus);

	if (table) {
		table->selected = MIN(line, table->count - 1);
		table->moved = true;
		place->top[PANE_DETAIL] = 0;
		return;
	}
	place->top[place->focus] = MIN(line, place->last_top[place->focus]);
	if (place->focus == PANE_OUTPUT)
		place->output_held = line < place->last_top[PANE_OUTPUT];
}

bool panes_move(const struct page *page, struct place *place, enum request request)
{
	size_t line = current_line(page, place), leap = MAX(place->rects[place->focus].rows - 2, 1);

	if (request == REQUEST_PANE) {
		place->focus = next_pane(page, place);
		place->chosen = place->focus != first_focus(page);
	} else if (request == REQUEST_UP || request == REQUEST_PAGE_UP) {
		go_to(page, place, line - MIN(line, request == REQUEST_UP ? 1 : leap));
	} else if (request == REQUEST_DOWN || request == REQUEST_PAGE_DOWN) {
		go_to(page, place, line + (request == REQUEST_DOWN ? 1 : leap));
	} else if (request == REQUEST_FIRST || request == REQUEST_LAST) {
		go_to(page, place, request == REQUEST_FIRST ? 0 : SIZE_MAX);
	} else {
		return false;
	}
	return true;
}

bool panes_find(const struct page *page, struct place *place, const char *text, int step)
{
	const struct table *table = page_table(page, place->focus);
	auto_prose struct prose wrapped =
		prose_wrap(page_prose(page, place->focus) ?: &(struct prose){ 0 },
			   place->rects[place->focus].columns);
	size_t count = table ? table->count : wrapped.count, line = current_line(page, place);

	for (size_t tried = 0; tried < count; tried++) {
		line = (line + count + (tried && !step ? 1 : step)) % count;
		if (table ? table_row_has(table, line, text)
			  : prose_line_has(&wrapped, line, text)) {
			go_to(page, place, line);
			return true;
		}
	}
	return false;
}
