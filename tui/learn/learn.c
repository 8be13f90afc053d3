// SPDX-License-Identifier: 0BSD
/* Learn: the overview, a lesson for each plane, and the challenge. */
#include "tui/learn/learn.h"

#include "base/alloc.h"
#include "guide/labs/story.h"
#include "guide/lessons/overview.h"

/* A lesson's row is tagged with its plane. */
enum { ROW_OVERVIEW = PLANE_COUNT, ROW_CHALLENGE };

struct learn {
	struct table menu;
	struct rehearsal example;
	bool started;
};

static const struct column columns[] = {
	{ "", CUT_NEVER, 0 },
	{ "", CUT_END, 0 },
	{ 0 },
};

void learn_show(struct passage *passage, struct prose *out)
{
	for (size_t i = 0; i < passage->count; i++) {
		const struct passage_line *line = &passage->lines[i];

		if (line->label)
			prose_field(out, line->ink, line->label, line->text);
		else
			prose_add(out, line->ink, "%s", line->text);
	}
	passage_free(passage);
}

void learn_explain(struct app *app, enum plane plane, const char *entry_id)
{
	auto_free char *id = xstrdup(entry_id);
	const struct entry *entry = entry_find(id);
	bool from_elsewhere = app->tab != TAB_LEARN;

	if (entry && entry->plane != PLANE_NONE)
		plane = entry->plane;
	if (from_elsewhere)
		table_select(&((struct learn *)app_jump(app, TAB_LEARN))->menu,
			     plane == PLANE_NONE ? "overview" : plane_name(plane));
	if (plane != PLANE_NONE)
		lesson_open(app, plane, id, from_elsewhere);
}

static void describe_example(const struct learn *learn, struct page *out)
{
	const struct lab_report *report = rehearsal_describe(&learn->example, out);
	struct passage drawing = { 0 };

	strbuf_puts(&out->command, "heptad learn");
	if (!report)
		return;
	strbuf_puts(&out->detail.title, story_call(report).text);
	story_checks(report, &drawing);
	learn_show(&drawing, &out->detail.text);
}

static void describe(void *state, struct page *out)
{
	struct learn *learn = state;
	size_t row = table_selected(&learn->menu)->tag;
	struct prose *detail = &out->detail.text;

	out->list = &learn->menu;
	page_headline(out, INK_BOLD,
		      "Seven mechanisms can refuse one call, often with the same errno.");
	page_offer(out, REQUEST_ENTER,
		   row == ROW_OVERVIEW	  ? "More calls"
		   : row == ROW_CHALLENGE ? "Start"
					  : "Lesson and labs");
	page_offer(out, REQUEST_UP, "Move");
	if (row == ROW_OVERVIEW)
		return describe_example(learn, out);
	strbuf_puts(&out->view,
		    "Enter measures this machine, in throwaway children without privilege.");
	if (row == ROW_CHALLENGE) {
		strbuf_puts(&out->detail.title, "Challenge");
		prose_add(
			detail, INK_PLAIN,
			"heptad puts up a real wall, and shows only the call that failed. Ask one discriminator after another, as heptad why does, until you can name the wall. The fewer you need, the better.");
		strbuf_puts(&out->command, "heptad lab --challenge");
		return;
	}
	strbuf_puts(&out->detail.title, plane_name(row));
	prose_field(detail, INK_BOLD, "Idea", lesson_of(row)->idea);
	prose_field(detail, INK_BOLD, "Misread", lesson_of(row)->misreading);
	strbuf_printf(&out->command, "heptad learn %s", plane_name(row));
	page_explain(out, row, NULL);
}

static void handle(struct app *app, void *state, enum request request)
{
	struct learn *learn = state;
	size_t row = table_selected(&learn->menu)->tag;

	if (request != REQUEST_ENTER)
		panes_move(&app->page, &app_layer(app)->place, request);
	else if (row == ROW_OVERVIEW)
		overview_open(app);
	else if (row == ROW_CHALLENGE)
		challenge_open(app, PLANE_NONE);
	else
		lesson_open(app, row, NULL, false);
}

static int64_t tick(struct app *app, void *state, bool shown)
{
	struct learn *learn = state;

	if (shown && !learn->started && !app_layer(app)->below) {
		learn->started = true;
		rehearsal_start(app, &learn->example);
	}
	return 0;
}

static void add_row(struct table *menu, const char *key, size_t tag, const char *name,
		    const char *gist)
{
	table_add(menu, key, tag);
	table_cell(menu, INK_PLAIN, "%s", name);
	table_cell(menu, INK_PLAIN, "%s", gist);
}

static void *create(void)
{
	struct learn *learn = xcalloc(1, sizeof(*learn));

	learn->menu.columns = columns;
	learn->example = (struct rehearsal){ .lab = lab_find(STORY_EXAMPLE, NULL),
					     .source = REHEARSE_EITHER };
	add_row(&learn->menu, "overview", ROW_OVERVIEW, "Overview",
		"The checks that one call passes, in the kernel's order");
	for (enum plane plane = 0; plane < PLANE_COUNT; plane++) {
		auto_free char *name = xasprintf("%c %s", plane_letter(plane), plane_name(plane));

		add_row(&learn->menu, plane_name(plane), plane, name, lesson_of(plane)->gist);
	}
	add_row(&learn->menu, "challenge", ROW_CHALLENGE, "Challenge",
		"A wall without its name: find out which it is");
	return learn;
}

static void release(struct app *app, void *state)
{
	auto_free struct learn *learn = state;

	rehearsal_free(app, &learn->example);
	table_free(&learn->menu);
}

const struct screen learn_screen = {
	.name = "Learn",
	.about = OVERVIEW_IDEA
	" Each plane has a lesson, with this machine's values, and labs. A lab puts up a real wall in a throwaway child without privilege: you predict, run, diagnose and repair.",
	.open = create,
	.describe = describe,
	.handle = handle,
	.tick = tick,
	.close = release,
};
