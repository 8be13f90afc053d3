// SPDX-License-Identifier: 0BSD
/* A guide entry as prose. */
#include "tui/widgets/entry.h"

#include "base/alloc.h"
#include "guide/manual.h"
#include "tui/widgets/pager.h"

void entry_describe(const struct entry *entry, struct prose *out)
{
	prose_items(out, "Seen as", &entry->seen);
	prose_field(out, INK_BOLD, "Mechanism", entry->mechanism);
	prose_field(out, INK_BOLD, "To tell", entry->tell);
}

static void describe_fix(const struct manual_fix *fix, bool first, struct prose *out)
{
	auto_free char *when = fix->when ? xasprintf("If the %s: ", fix->when) : NULL;
	const char *caveat = fix->remark;

	if (!caveat)
		prose_fieldf(out, INK_BOLD, first ? "Fixes" : "", "(%s) %s%s", fix->label,
			     when ?: "", fix->text);
	else if (when || *fix->text)
		prose_fieldf(out, INK_BOLD, take_ptr(&caveat), "%s%s", when ?: "", fix->text);
	prose_verbatim(out, caveat ?: "", fix->snippet);
}

void entry_open_fixes(struct app *app, const struct entry *entry, const char *headline,
		      struct prose *text)
{
	AUTO(manual_fixes_free) struct manual_fixes fixes = { 0 };

	manual_fixes_build(entry, NULL, &fixes);
	for (size_t i = 0; i < fixes.count; i++)
		describe_fix(&fixes.items[i], i == 0, text);
	/* The pager shows the command of the page that it covers. */
	strbuf_free(&app->page.command);
	strbuf_printf(&app->page.command, "heptad guide %s", entry->id);
	pager_open(app, headline, text);
}
