// SPDX-License-Identifier: 0BSD
/* What to do about a cause: for the runtime that was detected, and a key away for the others. */
#include "tui/diagnose/diagnose.h"

#include "base/alloc.h"
#include "base/text.h"

static const struct column columns[] = {
	{ "RUNTIME", CUT_NEVER, 0 },
	{ "FIX", CUT_END, 0 },
	{ 0 },
};

struct fixes {
	const struct candidate *candidate; /* the walk's, which cannot change while it is covered */
	struct viewpoint viewpoint;
	struct table table;
};

static void describe_action(const struct action *action, const char *label, struct prose *out,
			    struct strbuf *copy)
{
	if (text_among(action->runtime, "any host"))
		prose_field(out, INK_BOLD, label, action->text);
	else
		prose_fieldf(out, INK_BOLD, label, "(%s) %s", action->runtime, action->text);
	prose_verbatim(out, "", action->snippet);
	if (action->snippet)
		strbuf_printf(copy, "\n%s\n", action->snippet);
}

static void describe_caveats(const struct advice *advice, struct prose *out, struct strbuf *copy)
{
	prose_field(out, INK_BOLD, "COST", advice->cost);
	prose_field(out, INK_BOLD, "AVOID", advice->avoid);
	prose_verbatim(out, "VERIFY", advice->verify);
	if (advice->verify)
		strbuf_printf(copy, "\n%s\n", advice->verify);
}

void advice_describe(const struct candidate *candidate, struct prose *out, struct strbuf *copy)
{
	const struct advice *advice = &candidate->advice;
	auto_free char *headline = entry_headline(candidate->entry, &candidate->details);
	auto_free char *verdict = text_upper(xstrdup(standing_name(candidate->standing)));

	prose_field(out, candidate->standing == STANDING_PROVEN ? INK_ALARM : INK_BOLD, verdict,
		    headline);
	for (size_t i = 0; i < advice->count && advice->actions[i].chosen; i++)
		describe_action(&advice->actions[i],
				!i					      ? "DO"
				: text_starts(advice->actions[i].text, "Or ") ? ""
									      : "OR",
				out, copy);
	describe_caveats(advice, out, copy);

	auto_strlist struct strlist settings = { 0 };
	advice_launch(candidate->entry, &candidate->details, &settings);
	auto_free char *list = strlist_join(&settings, ", ");
	if (settings.count)
		prose_fieldf(out, INK_BOLD, "TRY", "Press l for a sandbox that has %s.", list);
}

static void describe(void *state, struct page *out)
{
	struct fixes *fixes = state;
	const struct candidate *candidate = fixes->candidate;
	const struct table_row *row = table_selected(&fixes->table);

	viewpoint_show(&fixes->viewpoint, out);
	page_headline(out, INK_BOLD, "Fixes for: %s. heptad never applies one.",
		      candidate->entry->label);
	out->list = &fixes->table;
	strbuf_printf(&out->command, "heptad guide %s", candidate->entry->id);
	if (!row)
		return;
	const struct action *action = &candidate->advice.actions[row->tag];
	strbuf_puts(&out->detail.title, action->runtime);
	describe_action(action, "DO", &out->detail.text, &out->copy);
	describe_caveats(&candidate->advice, &out->detail.text, &out->copy);
	page_offer(out, REQUEST_COMMAND, "Print it, to copy");
	page_explain(out, candidate->entry->plane, candidate->entry->id);
}

static void release(UNUSED struct app *app, void *state)
{
	auto_free struct fixes *fixes = state;

	viewpoint_free(&fixes->viewpoint);
	table_free(&fixes->table);
}

static const struct screen fixes_screen = { .describe = describe, .close = release };

void advice_open(struct app *app, const struct candidate *candidate)
{
	struct fixes fixes = { .candidate = candidate,
			       .viewpoint = viewpoint_copy(&app->page),
			       .table.columns = columns };

	for (size_t i = 0; i < candidate->advice.count; i++) {
		const struct action *action = &candidate->advice.actions[i];

		table_add(&fixes.table, action->runtime, i);
		table_cell(&fixes.table, action->chosen ? INK_BOLD : INK_PLAIN, "%s",
			   action->runtime);
		table_cell(&fixes.table, INK_PLAIN, "%s", action->text);
	}
	app_push(app, &fixes_screen, xmemdup(&fixes, sizeof(fixes)));
}
