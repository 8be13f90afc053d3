// SPDX-License-Identifier: 0BSD
/* The challenge: a failed call, and a list of suspects whose discriminators can be asked. */
#include "base/alloc.h"
#include "guide/labs/story.h"
#include "tui/learn/learn.h"

struct game {
	struct rehearsal rehearsal;
	struct table suspects;
};

static const struct column columns[] = {
	{ "SUSPECT", CUT_NEVER, 0 },
	{ "VERDICT", CUT_NEVER, 10 },
	{ "FOUND", CUT_END, 0 },
	{ 0 },
};

static const struct clue *selected(const struct game *game)
{
	return &game->rehearsal.play.report.clues[table_selected(&game->suspects)->tag];
}

static void fill(struct game *game)
{
	const struct challenge *play = &game->rehearsal.play;
	struct table *table = &game->suspects;

	table_clear(table);
	for (size_t i = 0; i < play->report.clue_count; i++) {
		const struct clue *clue = &play->report.clues[i];
		struct mark mark = challenge_mark(clue);

		table_add(table, clue->entry->id, i);
		table_cell(table, INK_PLAIN, "%s", clue->entry->label);
		if (strlist_has(&play->asked, clue->entry->id)) {
			table_cell(table, mark.ink, "%s", mark.text);
			table_cell(table, INK_PLAIN, "%s", clue->evidence.items[0]);
		} else {
			table_cell(table, INK_PLAIN, "%s",
				   strlist_has(&play->missed, clue->entry->id) ? "x wrong"
									       : ". not asked");
		}
	}
}

static void describe_play(struct game *game, struct page *out)
{
	const struct challenge *play = &game->rehearsal.play;
	struct passage symptom = { 0 };

	fill(game);
	out->list = &game->suspects;
	challenge_tell_symptom(play, &symptom);
	learn_show(&symptom, &out->lead);

	const struct clue *clue = selected(game);
	strbuf_puts(&out->detail.title, clue->entry->label);
	if (strlist_has(&play->asked, clue->entry->id))
		prose_items(&out->detail.text, "Found", &clue->evidence);
	prose_field(&out->detail.text, INK_BOLD, "To tell", clue->entry->tell);
	page_offer(out, REQUEST_ENTER, "Ask");
	page_offer(out, REQUEST_YES, "This is the wall");
	page_offer(out, REQUEST_UNSURE, "Give up");
	page_explain(out, clue->entry->plane, clue->entry->id);
}

static void describe_ending(const struct challenge *play, struct page *out)
{
	struct passage passage = { 0 };

	page_headline(out, INK_BOLD, "Challenge > %s", play->report.lab->title);
	challenge_tell_symptom(play, &passage);
	story_checks(&play->report, &passage);
	challenge_tell_ending(play, &passage);
	learn_show(&passage, &out->detail.text);
	page_offer(out, REQUEST_ENTER, "Another");
	page_explain(out, PLANE_NONE, play->report.lab->cause);
}

static void describe(void *state, struct page *out)
{
	struct game *game = state;
	const struct rehearsal *rehearsal = &game->rehearsal;
	auto_free char *command = challenge_command(&rehearsal->challenge);

	strbuf_puts(&out->command, command);
	page_headline(out, INK_BOLD,
		      "Something refused this call. Ask until you can name the wall.");
	if (!rehearsal_describe(rehearsal, out)) {
		if (rehearsal_failed(rehearsal))
			page_offer(out, REQUEST_ENTER, "Play a recording");
	} else if (challenge_is_over(&rehearsal->play)) {
		describe_ending(&rehearsal->play, out);
	} else {
		describe_play(game, out);
	}
}

static void deal(struct app *app, struct game *game)
{
	table_free(&game->suspects);
	game->rehearsal.challenge.seed = challenge_new_seed();
	rehearsal_start(app, &game->rehearsal);
}

static void handle(struct app *app, void *state, enum request request)
{
	struct game *game = state;
	struct challenge *play = &game->rehearsal.play;

	game->rehearsal.challenge.recording |= rehearsal_failed(&game->rehearsal);
	if (rehearsal_failed(&game->rehearsal) || challenge_is_over(play))
		deal(app, game);
	else if (request == REQUEST_ENTER)
		challenge_ask(play, selected(game));
	else if (request == REQUEST_UNSURE)
		play->given_up = true;
	else if (!challenge_name(play, selected(game)))
		app_warn(app, "No: the wall is not \"%s\". Ask some more.",
			 selected(game)->entry->label);
}

static void release(struct app *app, void *state)
{
	auto_free struct game *game = state;

	rehearsal_free(app, &game->rehearsal);
	table_free(&game->suspects);
}

static const struct screen challenge_screen = { .describe = describe,
						.handle = handle,
						.close = release };

void challenge_open(struct app *app, enum plane plane)
{
	struct game *game = xcalloc(1, sizeof(*game));

	game->suspects.columns = columns;
	game->rehearsal.challenge.plane = plane;
	app_push(app, &challenge_screen, game);
	deal(app, game);
}
