// SPDX-License-Identifier: 0BSD
/* Writing one row of the report. */
#include "routes/verify/row.h"

#include <string.h>

#include "base/alloc.h"
#include "base/names.h"

enum { NAMED_IN_SUMMARY = 3 };

struct inspect_item *row_add(struct inspect_row *row, enum verdict verdict, const char *name,
			     const char *intended, const char *effective)
{
	struct inspect_item *item = ARRAY_PUSH(row->items, row->item_count);

	*item = (struct inspect_item){
		xstrdup(name), xstrdup(intended), xstrdup(effective), verdict, false, xstrdup("")
	};
	return item;
}

void item_note(struct inspect_item *item, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	auto_free char *sentence = xvasprintf(format, args);
	va_end(args);
	auto_free char *before = item->note;
	item->note = xasprintf("%s%s%s", before, *before ? " " : "", sentence);
}

void row_add_unreadable(struct inspect_row *row, const char *name, const char *intended, int errnum)
{
	struct inspect_item *item = row_add(row, VERDICT_UNKNOWN, name, intended, "not readable");

	if (errnum == EACCES || errnum == EPERM)
		item_note(item, "Not readable (%s): that takes the process's own user, or root.",
			  errno_name(errnum));
	else
		item_note(item, "The kernel did not show %s (%s).", name,
			  errnum ? errno_name(errnum) : "no such field");
}

static int rank_of(const struct inspect_item *item)
{
	return verdict_rank(item->verdict) * 2 + !item->flagged;
}

/* Stable, so that descriptors, mounts and calls keep their order within a verdict. */
static void sort_items(struct inspect_row *row)
{
	auto_free struct inspect_item *old = xmemdup(row->items, row->item_count * sizeof(*old));
	size_t placed = 0;

	for (int rank = 0; rank < VERDICT_COUNT * 2; rank++)
		for (size_t i = 0; i < row->item_count; i++)
			if (rank_of(&old[i]) == rank)
				row->items[placed++] = old[i];
}

void row_finish(struct inspect_row *row, const char *intended, const char *effective)
{
	struct strbuf note = { 0 };
	size_t flagged = 0;

	sort_items(row);
	row->verdict = row->item_count ? row->items->verdict : VERDICT_MATCH;
	row->intended = xstrdup(intended);
	row->effective = xstrdup(effective);
	if (row->verdict != VERDICT_MATCH)
		strbuf_puts(&note, row->items->note);
	for (size_t i = row->verdict != VERDICT_MATCH; i < row->item_count; i++)
		if (row->items[i].flagged && row->items[i].verdict != VERDICT_LOOSER && !flagged++)
			strbuf_join(&note, " ", row->items[i].note);
	if (flagged > 1)
		strbuf_printf(&note, " %zu more %s flagged.", flagged - 1,
			      flagged > 2 ? "are" : "is");
	row->note = strbuf_take(&note);
}

void row_finish_by_items(struct inspect_row *row, const char *intended, const char *effective)
{
	struct strbuf wanted = { 0 }, got = { 0 };
	size_t count = 0;

	row_finish(row, intended, effective);
	if (row->verdict != VERDICT_LOOSER && row->verdict != VERDICT_TIGHTER)
		return;
	for (; count < row->item_count && row->items[count].verdict == row->verdict; count++) {
		const struct inspect_item *item = &row->items[count];

		if (count >= NAMED_IN_SUMMARY)
			continue;
		strbuf_printf(&wanted, "%s%s %s", count ? "; " : "", item->name, item->intended);
		strbuf_printf(&got, "%s%s %s", count ? "; " : "", item->name, item->effective);
	}
	if (count > NAMED_IN_SUMMARY)
		strbuf_printf(&got, "; and %zu more", count - NAMED_IN_SUMMARY);
	free(row->intended);
	free(row->effective);
	row->intended = strbuf_take(&wanted);
	row->effective = strbuf_take(&got);
}
