// SPDX-License-Identifier: 0BSD
/* A plane's lesson, with its live values, its labs, and its causes in the field guide. */
#include "guide/lessons/lesson.h"

#include "base/alloc.h"
#include "tui/learn/learn.h"
#include "tui/widgets/entry.h"

enum row_kind { ROW_LAB, ROW_CHALLENGE, ROW_ENTRY };

struct reading {
	const struct lesson *lesson;
	bool explaining;
	struct job job;
	struct probe_report live;
	struct table rows;
};

static const struct column columns[] = {
	{ "NEXT", CUT_NEVER, 0 },
	{ "", CUT_NEVER, 0 },
	{ "", CUT_END, 0 },
	{ 0 },
};

static int measure(const void *state, int channel, UNUSED struct error *err)
{
	auto_probe_report struct probe_report live = { 0 };

	lesson_measure(((const struct reading *)state)->lesson, &live);
	job_send(channel, probe_report_to_json(&live));
	return 0;
}

static void receive(struct app *app, void *state, json_t *message)
{
	struct reading *reading = state;
	struct error err;

	probe_report_free(&reading->live);
	if (probe_report_from_json(message, &reading->live, &err) < 0)
		app_warn(app, "%s", err.text);
}

static const struct job_kind measuring = { .name = "probing", .work = measure, .receive = receive };

static void describe(void *state, struct page *out)
{
	static const char *const verbs[] = {
		[ROW_LAB] = "Open the lab", [ROW_CHALLENGE] = "Start", [ROW_ENTRY] = "Read"
	};
	struct reading *reading = state;
	enum plane plane = reading->lesson->plane;
	struct passage passage = { 0 };

	strbuf_printf(&out->view, "Seen from: %s",
		      *reading->live.seen_from ? reading->live.seen_from : "heptad itself");
	if (reading->job.pid)
		strbuf_puts(&out->age, "probing");
	else if (reading->live.measured_at)
		page_age(out, reading->live.measured_at);
	page_headline(out, INK_BOLD, "%c %s: %s", plane_letter(plane), plane_name(plane),
		      reading->lesson->gist);
	lesson_tell(reading->lesson, &reading->live, &passage);
	learn_show(&passage, &out->lead);
	prose_gap(&out->lead);
	out->list = &reading->rows;
	strbuf_printf(&out->command, "heptad learn %s", plane_name(plane));
	page_offer(out, REQUEST_ENTER, verbs[table_selected(&reading->rows)->tag]);
	page_offer(out, REQUEST_REFRESH, "Measure again");
	page_offer(out, REQUEST_FIND, "Find");
	page_offer(out, REQUEST_BACK, "Back");
}

static void read_entry(struct app *app, const struct entry *entry)
{
	auto_free char *headline = entry_headline(entry, NULL);
	struct prose text = { 0 };

	entry_describe(entry, &text);
	entry_open_fixes(app, entry, headline, &text);
}

static void leave(struct app *app, bool explaining)
{
	app_pop(app);
	if (explaining) {
		app->tab = app->came_from[TAB_LEARN];
		app->came_from[TAB_LEARN] = TAB_LEARN;
	}
}

static void handle(struct app *app, void *state, enum request request)
{
	struct reading *reading = state;
	const struct table_row *row = table_selected(&reading->rows);

	if (request == REQUEST_BACK)
		leave(app, reading->explaining);
	else if (request == REQUEST_REFRESH)
		job_start(app, &reading->job, &measuring, JOB_SILENT, reading);
	else if (row->tag == ROW_LAB)
		lab_open(app, lab_find(row->cells[1], NULL));
	else if (row->tag == ROW_CHALLENGE)
		challenge_open(app, reading->lesson->plane);
	else
		read_entry(app, entry_find(row->key));
}

static void release(struct app *app, void *state)
{
	auto_free struct reading *reading = state;

	job_drop(app, &reading->job);
	probe_report_free(&reading->live);
	table_free(&reading->rows);
}

static const struct screen lesson_screen = { .describe = describe,
					     .handle = handle,
					     .close = release };

/* A lab may have the name of an entry, so only entries are keyed by their bare names. */
static void add_row(struct table *rows, enum row_kind kind, const char *name, const char *about)
{
	auto_free char *key = xasprintf("%s%s", kind == ROW_ENTRY ? "" : "lab ", name);

	table_add(rows, key, kind);
	table_cell(rows, INK_PLAIN, "%s", kind == ROW_ENTRY ? "guide" : "lab");
	table_cell(rows, INK_PLAIN, "%s", name);
	table_cell(rows, INK_PLAIN, "%s", about);
}

/* The cause that was asked about comes first, with the labs below it. */
static void fill(struct table *rows, enum plane plane, const struct entry *asked)
{
	const struct entry *entry;
	const struct lab *lab;

	if (asked)
		add_row(rows, ROW_ENTRY, asked->id, asked->label);
	for (size_t i = 0; (lab = lab_at(i)); i++)
		if (lab_plane(lab) == plane)
			add_row(rows, ROW_LAB, lab->name, lab->title);
	add_row(rows, ROW_CHALLENGE, "challenge", "One of these, without its name");
	for (size_t i = 0; (entry = entry_at(i)); i++)
		if (entry->plane == plane && entry != asked)
			add_row(rows, ROW_ENTRY, entry->id, entry->label);
}

void lesson_open(struct app *app, enum plane plane, const char *entry_id, bool explaining)
{
	struct reading *reading = xcalloc(1, sizeof(*reading));

	*reading = (struct reading){ .lesson = lesson_of(plane),
				     .explaining = explaining,
				     .rows.columns = columns };
	fill(&reading->rows, plane, entry_find(entry_id));
	app_push(app, &lesson_screen, reading);
	job_start(app, &reading->job, &measuring, JOB_SILENT, reading);
}
