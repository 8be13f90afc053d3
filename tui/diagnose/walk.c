// SPDX-License-Identifier: 0BSD
/* A diagnosis: the conclusion, then every candidate and what settled it. */
#include "tui/diagnose/diagnose.h"

#include <sys/param.h>

#include "base/alloc.h"
#include "base/escape.h"
#include "tui/widgets/entry.h"
#include "tui/widgets/pager.h"

enum { LEAST_FIRST_STEP = 32 };

/* A row's tag is its kind, plus ROW_KINDS times an index. */
enum row_kind { ROW_CANDIDATE, ROW_NEAREST, ROW_CALLS, ROW_OUTPUT, ROW_KINDS };

const struct column walk_columns[] = {
	{ "CANDIDATE", CUT_END, 0 },
	{ "STANDING", CUT_NEVER, 0 },
	{ "DISCRIMINATOR", CUT_CALL, 0 },
	{ "SOURCE", CUT_NEVER, 0 },
	{ 0 },
};

static const struct {
	const char *text, *title;
	enum ink ink;
} standings[] = {
	[STANDING_OPEN] = { "? open", "why this is still open", INK_UNKNOWN },
	[STANDING_RULED_OUT] = { "x ruled out", "why it is not this", INK_PLAIN },
	[STANDING_POSSIBLE] = { "? POSSIBLE", "why it may be this", INK_UNKNOWN },
	[STANDING_LIKELY] = { "~ LIKELY", "why it is probably this", INK_BOLD },
	[STANDING_PROVEN] = { "! PROVEN", "why this settles it", INK_ALARM },
};

static const char *const replies[] = {
	[REPLY_YES] = "yes", [REPLY_NO] = "no", [REPLY_UNSURE] = "unsure"
};

static void add_row(struct table *table, enum row_kind kind, size_t index, const char *key,
		    const char *name)
{
	table_add(table, key, kind + ROW_KINDS * index);
	table_cell(table, INK_PLAIN, "%s", name);
}

static bool is_candidate(const struct diagnosis *diagnosis, const struct entry *entry)
{
	for (size_t i = 0; i < diagnosis->candidate_count; i++)
		if (diagnosis->candidates[i].entry == entry)
			return true;
	return false;
}

void walk_fill(struct diagnose *diagnose)
{
	const struct diagnosis *diagnosis = &diagnose->diagnosis;
	struct table *table = &diagnose->findings;

	table_clear(table);
	for (size_t i = 0; i < diagnosis->candidate_count; i++) {
		const struct candidate *candidate = &diagnosis->candidates[i];

		add_row(table, ROW_CANDIDATE, i, candidate->entry->id, candidate->entry->label);
		table_cell(table, standings[candidate->standing].ink, "%s",
			   standings[candidate->standing].text);
		table_cell(table, INK_PLAIN, "%s",
			   candidate->evidence.count ? candidate->evidence.items[0] : "");
		if (candidate->reply)
			table_cell(table, INK_PLAIN, "you: %s", replies[candidate->reply]);
		else if (candidate->standing != STANDING_OPEN &&
			 candidate->standing != STANDING_POSSIBLE)
			table_cell(table, INK_PLAIN, "observed");
	}
	for (size_t i = 0; i < diagnosis->nearest.count && !diagnosis_question(diagnosis); i++) {
		const struct entry *entry = entry_find(diagnosis->nearest.items[i]);

		if (!entry || is_candidate(diagnosis, entry))
			continue;
		add_row(table, ROW_NEAREST, i, entry->id, entry->label);
		table_cell(table, INK_PLAIN, "not checked");
		table_cell(table, INK_PLAIN, "%s", entry->seen.count ? entry->seen.items[0] : "");
	}
	if (diagnosis->call_count || diagnosis->routine_failures) {
		add_row(table, ROW_CALLS, 0, "(calls)", "(failed calls)");
		table_cell(table, INK_PLAIN, "%s", "");
		table_cell(table, INK_PLAIN, "%zu ranked, %u routine", diagnosis->call_count,
			   diagnosis->routine_failures);
	}
	if (diagnose->argv.count && diagnose->job.streams == JOB_CAPTURED) {
		add_row(table, ROW_OUTPUT, 0, "(output)", "(its output)");
		table_cell(table, INK_PLAIN, "%s", "");
		table_cell(table, INK_PLAIN, "exit status %d", diagnosis->exit_code);
	}
}

static bool selected_is(const struct diagnose *diagnose, enum row_kind kind)
{
	const struct table_row *row = table_selected(&diagnose->findings);

	return row && row->tag % ROW_KINDS == kind;
}

static const struct candidate *selected_candidate(const struct diagnose *diagnose)
{
	if (!selected_is(diagnose, ROW_CANDIDATE))
		return NULL;
	return &diagnose->diagnosis
			.candidates[table_selected(&diagnose->findings)->tag / ROW_KINDS];
}

/* Causes that are merely possible are rivals, not walls behind one another. */
static size_t wall_count(const struct diagnosis *diagnosis)
{
	size_t count = 0;

	for (size_t i = 0; i < diagnosis->candidate_count; i++)
		count += diagnosis->candidates[i].standing >= STANDING_LIKELY;
	return count;
}

/* The cause whose fix is shown: the selected one, or else the first. */
static const struct candidate *shown_cause(const struct diagnose *diagnose)
{
	const struct candidate *selected = selected_candidate(diagnose),
			       *first = diagnose->diagnosis.candidates;

	if (selected && candidate_is_cause(selected))
		return selected;
	return first && candidate_is_cause(first) ? first : NULL;
}

/* Once a cause is likely, nothing more is asked unless the user goes to an open candidate. */
static const struct candidate *asked(const struct diagnose *diagnose)
{
	const struct candidate *selected = selected_candidate(diagnose);

	if (selected && selected->standing == STANDING_OPEN && !selected->reply &&
	    selected->entry->question)
		return selected;
	return diagnosis_question(&diagnose->diagnosis);
}

/* The first step is the message or the call, and gives way so that the walk stays on one line. */
static void describe_trail(const struct diagnose *diagnose, struct page *out)
{
	const struct strlist *trail = &diagnose->diagnosis.trail;
	const struct candidate *cause = shown_cause(diagnose);
	auto_free char *command =
		diagnose->argv.count ? escape_command(diagnose->argv.items) : NULL;
	auto_free char *first =
		draw_escape(trail->count ? trail->items[0]
					 : command ?: "No error message to go on");
	auto_strbuf struct strbuf rest = { 0 };

	for (size_t i = 1; i < trail->count; i++)
		strbuf_printf(&rest, " > %s", trail->items[i]);
	if (cause)
		strbuf_printf(&rest, " > %s", cause->entry->label);
	int room = MAX(PROSE_COLUMNS - draw_width(strbuf_text(&rest)), LEAST_FIRST_STEP);
	int kept = (room - 3) / 2, width = draw_width(first);

	if (width <= room)
		page_headline(out, INK_PLAIN, "%s%s", first, strbuf_text(&rest));
	else
		page_headline(out, INK_PLAIN, "%.*s%s%s%s", (int)draw_fit(first, kept), first,
			      draw_glyph("\u2026", "..."), first + draw_fit(first, width - kept),
			      strbuf_text(&rest));
}

static void describe_conclusion(const struct diagnose *diagnose, struct page *out)
{
	const struct diagnosis *diagnosis = &diagnose->diagnosis;
	const struct candidate *cause = shown_cause(diagnose), *question = asked(diagnose);
	size_t walls = wall_count(diagnosis);

	if (question) {
		prose_field(&out->lead, INK_UNKNOWN, "QUESTION", question->entry->question);
		prose_field(
			&out->lead, INK_PLAIN, "",
			diagnosis->command.count
				? "Press y for yes, n for no, or u if unsure."
				: "Press y, n, or u if unsure. To measure it instead, x runs the command.");
	}
	if (walls > 1)
		prose_add(&out->lead, INK_BOLD,
			  "%zu walls stand in the way, and all must go. Select each for its fix.",
			  walls);
	if (cause)
		advice_describe(cause, &out->lead, &out->copy);
	else if (diagnosis->command.count && !diagnosis->exit_code)
		prose_add(&out->lead, INK_GOOD, "+ The command succeeded, so nothing stopped it.");
	else if (diagnosis->nearest.count && !question)
		prose_add(&out->lead, INK_UNKNOWN,
			  "? No cause was found. Enter checks one of the nearest symptoms; "
			  "x runs the command under the tracer, which sees far more.");
	else if (!question)
		prose_add(
			&out->lead, INK_UNKNOWN, "? No cause was found.%s",
			diagnosis->command.count
				? ""
				: " Press x to run the command under the tracer, or Enter to "
				  "pick a symptom. If it failed in another process, p picks that.");
	prose_items(&out->lead, "NOTE", &diagnosis->notes);
}

static void describe_candidate(const struct candidate *candidate, struct titled *out)
{
	const struct entry *entry = candidate->entry;

	strbuf_printf(&out->title, "%s: %s", entry->label, standings[candidate->standing].title);
	prose_items(&out->text, "Evidence", &candidate->evidence);
	if (candidate->reply) {
		prose_field(&out->text, INK_BOLD, "Asked", entry->question);
		prose_field(&out->text, INK_BOLD, "You said", replies[candidate->reply]);
	}
	prose_field(&out->text, INK_BOLD, "Subject", candidate->subject);
	prose_field(&out->text, INK_BOLD, "Mechanism", entry->mechanism);
	prose_field(&out->text, INK_BOLD, "To tell", entry->tell);
}

static void describe_calls(const struct diagnosis *diagnosis, struct titled *out)
{
	strbuf_puts(&out->title, "failed calls, those that mattered first");
	for (size_t i = 0; i < diagnosis->call_count; i++) {
		const struct failed_call *call = &diagnosis->calls[i];

		prose_fieldf(&out->text, INK_BOLD, call->mattered ? "mattered" : "", "%s, pid %d",
			     call->text, call->pid);
		if (call->count > 1)
			prose_fieldf(&out->text, INK_PLAIN, "", "(%u times)", call->count);
	}
	prose_fieldf(&out->text, INK_BOLD, "folded",
		     "%u routine failures, such as looking for "
		     "files that are not there",
		     diagnosis->routine_failures);
}

static void describe_output(const struct diagnose *diagnose, struct titled *out)
{
	strbuf_puts(&out->title, "the command's output");
	prose_output(&out->text, strbuf_text(&diagnose->job.output), diagnose->job.output.len);
	if (!out->text.count)
		prose_add(&out->text, INK_PLAIN, "(none)");
}

static void describe_selection(const struct diagnose *diagnose, struct page *out)
{
	const struct table_row *row = table_selected(&diagnose->findings);
	const struct entry *entry = row ? entry_find(row->key) : NULL;

	if (selected_is(diagnose, ROW_CANDIDATE)) {
		describe_candidate(selected_candidate(diagnose), &out->detail);
	} else if (selected_is(diagnose, ROW_CALLS)) {
		describe_calls(&diagnose->diagnosis, &out->detail);
	} else if (selected_is(diagnose, ROW_OUTPUT)) {
		describe_output(diagnose, &out->detail);
	} else if (entry) {
		strbuf_puts(&out->detail.title, entry->label);
		entry_describe(entry, &out->detail.text);
	}
	if (row)
		page_offer(out, REQUEST_ENTER,
			   selected_is(diagnose, ROW_NEAREST) ? "Check" : "Evidence");
	else
		page_offer(out, REQUEST_ENTER, "Pick a symptom");
	if (entry)
		page_explain(out, entry->plane, entry->id);
}

static void describe_waiting(const struct diagnose *diagnose, struct page *out)
{
	strbuf_puts(&out->view, "Nothing has been measured yet.");
	if (diagnose->job.pid) {
		page_headline(out, INK_PLAIN, ". %s",
			      diagnose->argv.count ? "Running the command under the tracer"
						   : "Checking each cause that could give this");
		page_offer(out, REQUEST_CANCEL, "Cancel");
	} else {
		page_headline(out, INK_UNKNOWN, "? No diagnosis.");
		prose_add(&out->lead, INK_PLAIN, "%s", diagnose->failure ?: "");
		page_offer(out, REQUEST_REFRESH, "Try again");
	}
	if (diagnose->argv.count)
		describe_output(diagnose, &out->output);
	else
		page_offer(out, REQUEST_PICK, "Pick a process");
}

static void offer_keys(const struct diagnose *diagnose, struct page *out)
{
	if (asked(diagnose)) {
		page_offer(out, REQUEST_YES, "Yes");
		page_offer(out, REQUEST_NO, "No");
		page_offer(out, REQUEST_UNSURE, "Unsure");
	}
	if (diagnose->replied.count)
		page_offer(out, REQUEST_UNDO, "Take back");
	if (diagnose->saved_path) {
		page_refuse(out, REQUEST_REFRESH, "This diagnosis is a saved one.");
		page_refuse(out, REQUEST_PICK, "This diagnosis is a saved one.");
	} else if (diagnose->argv.count) {
		page_refuse(out, REQUEST_PICK, "The tracer saw which process failed.");
	}
	if (shown_cause(diagnose)) {
		const struct candidate *cause = shown_cause(diagnose);

		page_offer(out, REQUEST_FIXES, cause->advice.count > 1 ? "Other fixes" : NULL);
		page_offer(out, REQUEST_LAUNCH,
			   cause->entry->plane != PLANE_NONE ? "Launch" : NULL);
	}
	page_offer(out, REQUEST_LAUNCH, NULL);
	page_offer(out, REQUEST_PICK, "Failed elsewhere");
	page_offer(out, REQUEST_RUN, shown_cause(diagnose) ? NULL : "Run a command");
}

static void describe(void *state, struct page *out)
{
	struct diagnose *diagnose = state;

	diagnose_command(diagnose, &out->command);
	if (!diagnose->answered) {
		describe_waiting(diagnose, out);
		return;
	}
	strbuf_printf(&out->view, "Seen from: %s", diagnose->diagnosis.view ?: "");
	if (diagnose->saved_path) {
		strbuf_puts(&out->age, "SAVED");
		out->age_ink = INK_UNKNOWN;
	} else {
		page_age(out, diagnose->measured_at);
	}
	describe_trail(diagnose, out);
	describe_conclusion(diagnose, out);
	out->list = &diagnose->findings;
	offer_keys(diagnose, out);
	describe_selection(diagnose, out);
	page_offer(out, REQUEST_REFRESH, "Check again");
	page_offer(out, REQUEST_SAVE, "Save report");
}

static void reply(struct diagnose *diagnose, enum reply reply)
{
	const char *id = asked(diagnose)->entry->id;

	strlist_add(&diagnose->replied, id);
	diagnosis_reply(&diagnose->diagnosis, id, reply);
	walk_fill(diagnose);
	diagnose->findings.selected = 0;

	const struct candidate *next = asked(diagnose);
	table_select(&diagnose->findings, next ? next->entry->id : reply == REPLY_YES ? id : NULL);
}

static void take_back(struct diagnose *diagnose)
{
	struct strlist *replied = &diagnose->replied;
	auto_free char *id = take_ptr(&replied->items[--replied->count]);

	diagnosis_reply(&diagnose->diagnosis, id, REPLY_NONE);
	walk_fill(diagnose);
	table_select(&diagnose->findings, id);
}

static void handle(struct app *app, void *state, enum request request)
{
	struct diagnose *diagnose = state;

	if (request == REQUEST_YES || request == REQUEST_NO)
		reply(diagnose, request == REQUEST_YES ? REPLY_YES : REPLY_NO);
	else if (request == REQUEST_UNSURE)
		reply(diagnose, REPLY_UNSURE);
	else if (request == REQUEST_UNDO)
		take_back(diagnose);
	else if (request == REQUEST_ENTER && selected_is(diagnose, ROW_NEAREST))
		diagnose_entry(app, entry_find(table_selected(&diagnose->findings)->key));
	else if (request == REQUEST_ENTER && !diagnose->findings.count)
		symptoms_open(app);
	else if (request == REQUEST_ENTER)
		pager_open_detail(app);
	else if (request == REQUEST_FIXES)
		advice_open(app, shown_cause(diagnose));
	else if (request == REQUEST_LAUNCH)
		launch_from_diagnosis(app, &diagnose->diagnosis);
	else if (request == REQUEST_PICK)
		diagnose_pick_process(app);
	else if (request == REQUEST_RUN)
		diagnose_ask_command(app, diagnose);
	else if (request == REQUEST_REFRESH)
		diagnose_again(app, diagnose);
	else if (request == REQUEST_CANCEL)
		job_cancel(&diagnose->job);
	else if (request == REQUEST_SAVE)
		app_save_json(app, "heptad-why.json", diagnosis_to_json(&diagnose->diagnosis));
}

const struct screen walk_screen = { .describe = describe, .handle = handle };
