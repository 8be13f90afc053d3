// SPDX-License-Identifier: 0BSD
/* The overview: one call's checks, for each lab in turn and for the user's own last diagnosis. */
#include "guide/lessons/overview.h"

#include "base/alloc.h"
#include "guide/labs/story.h"
#include "tui/diagnose/diagnose.h"
#include "tui/learn/learn.h"

struct tour {
	const struct diagnose *own;
	size_t at; /* a lab's index; lab_count() is the user's own diagnosis */
	struct rehearsal rehearsal;
	struct table checks;
};

static const struct column columns[] = {
	{ "    CHECK", CUT_NEVER, 26 },
	{ "RESULT", CUT_END, 0 },
	{ 0 },
};

static bool has_own(const struct tour *tour)
{
	struct overview overview;

	return tour->own->answered && overview_build(&tour->own->diagnosis, &overview);
}

static void describe_checks(struct tour *tour, const struct diagnosis *diagnosis, struct page *out)
{
	struct overview overview;

	if (!overview_build(diagnosis, &overview))
		return prose_add(&out->lead, INK_UNKNOWN, "? No wall was found to draw.");
	table_clear(&tour->checks);
	for (size_t i = 0; i < overview.count; i++) {
		struct overview_text text = overview_text(&overview, i);

		table_add(&tour->checks, overview.rows[i].check->label, i);
		table_cell(&tour->checks, i == overview.refusal ? text.ink : INK_PLAIN, "%s",
			   text.check);
		table_cell(&tour->checks, text.ink, "%s", text.fate);
	}
	if (!tour->checks.moved)
		table_select(&tour->checks, overview.rows[overview.refusal].check->label);
	out->list = &tour->checks;

	const struct overview_row *row = &overview.rows[table_selected(&tour->checks)->tag];
	strbuf_puts(&out->detail.title, row->check->label);
	prose_field(&out->detail.text, INK_BOLD, "Asks", row->check->asks);
	if (row->candidate)
		prose_items(&out->detail.text, "Found", &row->candidate->evidence);
	page_explain(out, row->plane, row->candidate ? row->candidate->entry->id : NULL);
}

static void describe_own(struct tour *tour, struct page *out)
{
	const struct diagnosis *diagnosis = &tour->own->diagnosis;

	strbuf_printf(&out->view, "Seen from: %s", diagnosis->view ?: "");
	strbuf_puts(&out->age, tour->own->saved_path ? "SAVED" : "");
	out->age_ink = INK_UNKNOWN;
	page_headline(out, INK_BOLD, "Overview > your last diagnosis");
	diagnose_command(tour->own, &out->command);
	if (tour->own->answered && diagnosis->trail.count)
		prose_add(&out->lead, INK_BOLD, "%s", diagnosis->trail.items[0]);
	describe_checks(tour, diagnosis, out);
}

static void describe(void *state, struct page *out)
{
	struct tour *tour = state;
	const struct lab *lab = lab_at(tour->at);

	page_offer(out, REQUEST_RIGHT, "Another call");
	page_offer(out, REQUEST_LEFT, NULL);
	if (!lab)
		return describe_own(tour, out);
	page_headline(out, INK_BOLD, "Overview > %s (%zu of %zu)", lab->title, tour->at + 1,
		      lab_count());
	strbuf_printf(&out->command, "heptad learn %s", lab->name);
	page_offer(out, REQUEST_ENTER, "This lab");

	const struct lab_report *report = rehearsal_describe(&tour->rehearsal, out);
	if (report) {
		prose_add(&out->lead, INK_PLAIN, "%s", lab->setup);
		prose_add(&out->lead, INK_BOLD, "%s", story_call(report).text);
		describe_checks(tour, &report->diagnosis, out);
	}
}

static void go_to(struct app *app, struct tour *tour, size_t at)
{
	tour->at = at;
	tour->checks.moved = false;
	tour->rehearsal.lab = lab_at(at);
	if (tour->rehearsal.lab)
		rehearsal_start(app, &tour->rehearsal);
}

static void handle(struct app *app, void *state, enum request request)
{
	struct tour *tour = state;
	size_t count = lab_count() + has_own(tour);

	if (request == REQUEST_ENTER)
		lab_open(app, lab_at(tour->at));
	else
		go_to(app, tour, (tour->at + (request == REQUEST_RIGHT ? 1 : count - 1)) % count);
}

static void release(struct app *app, void *state)
{
	auto_free struct tour *tour = state;

	rehearsal_free(app, &tour->rehearsal);
	table_free(&tour->checks);
}

static const struct screen overview_screen = { .describe = describe,
					       .handle = handle,
					       .close = release };

void overview_open(struct app *app)
{
	struct tour *tour = xcalloc(1, sizeof(*tour));

	*tour = (struct tour){ .own = app_state(app, TAB_DIAGNOSE),
			       .rehearsal.source = REHEARSE_EITHER,
			       .checks.columns = columns };
	app_push(app, &overview_screen, tour);
	go_to(app, tour, has_own(tour) ? lab_count() : lab_index(lab_find(STORY_EXAMPLE, NULL)));
}
