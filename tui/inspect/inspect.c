// SPDX-License-Identifier: 0BSD
/* Inspect: a live process tree, with each area's effective state beside the intended. */
#include "tui/inspect/inspect.h"

#include <stdio.h>
#include <sys/param.h>

#include "base/alloc.h"
#include "base/escape.h"
#include "tui/widgets/pager.h"
#include "tui/widgets/picker.h"

enum { DEEPEST_INDENT = 12, COMMAND_COLUMNS = 40 };

static const struct column tree_columns[] = {
	{ "", CUT_END, PROSE_COLUMNS },
	{ "", CUT_NEVER, 0 },
	{ 0 },
};

static void add_summary(struct table *tree, const struct inspect_report *report,
			const struct inspect_process *process)
{
	size_t looser = inspect_count(report, process, VERDICT_LOOSER);
	size_t unknown = inspect_count(report, process, VERDICT_UNKNOWN);
	const char *whose = process->role == ROLE_GUEST ? ", the guest's word" : "";

	if (process->role == ROLE_LAUNCHER)
		table_cell(tree, INK_PLAIN, "launcher");
	else if (process->role == ROLE_OPAQUE)
		table_cell(tree, INK_UNKNOWN, "? opaque from outside");
	else if (looser)
		table_cell(tree, INK_ALARM, "! %zu looser%s", looser, whose);
	else if (unknown)
		table_cell(tree, INK_UNKNOWN, "? %zu unknown%s", unknown, whose);
	else if (inspect_count(report, process, VERDICT_TIGHTER))
		table_cell(tree, INK_REFUSED, "< tighter%s", whose);
	else
		table_cell(tree, INK_GOOD, "= match%s", whose);
}

void inspect_fill_tree(struct inspect *inspect)
{
	const struct inspect_report *report = &inspect->report;
	struct table *tree = &inspect->tree;
	size_t best_row = 0;
	int best = -1;

	table_clear(tree);
	for (size_t i = 0; i < report->process_count; i++) {
		const struct inspect_process *process = &report->processes[i];
		int indent = 2 * (int)MIN(process->depth, DEEPEST_INDENT);
		char key[48];

		if (inspect->only_differences &&
		    inspect_count(report, process, VERDICT_MATCH) == process->row_count)
			continue;
		snprintf(key, sizeof(key), "%d %d", process->pid, process->role);
		table_add(tree, key, i);
		table_cell(tree, INK_PLAIN, "%*s%s%s%d %s", MAX(indent - 2, 0), "",
			   indent ? draw_glyph("\u2514 ", "` ") : "",
			   process->role == ROLE_THREAD ? "thread " : "", process->pid,
			   process->command);
		add_summary(tree, report, process);

		/* Until the user moves, the cursor is on the first process that matters most. */
		int interest = (process->row_count > 0) + (process->role == ROLE_GUEST) +
			       2 * (inspect_count(report, process, VERDICT_LOOSER) > 0);
		if (interest > best) {
			best = interest;
			best_row = tree->count - 1;
		}
	}
	if (!tree->moved)
		tree->selected = best_row;
}

static const struct inspect_process *selected_process(const struct inspect *inspect)
{
	const struct table_row *row = table_selected(&inspect->tree);

	return row ? &inspect->report.processes[row->tag] : NULL;
}

static const struct inspect_row *selected_area(const struct inspect *inspect)
{
	const struct table_row *row = table_selected(&inspect->areas);

	return row ? &inspect->report.rows[row->tag] : NULL;
}

static void add_comparison(struct table *table, size_t tag, const struct inspect_item *item)
{
	table_add(table, item->name, tag);
	table_cell(table, INK_PLAIN, "%s", item->name);
	table_cell(table, INK_PLAIN, "%s", item->intended);
	table_cell(table, INK_PLAIN, "%s", item->effective);
	table_cell(table, verdict_mark(item->verdict).ink, "%s%s", verdict_mark(item->verdict).text,
		   item->flagged ? ", flagged" : "");
}

static struct inspect_item as_item(const struct inspect_row *row)
{
	return (struct inspect_item){ .name = (char *)area_name(row->area),
				      .intended = row->intended,
				      .effective = row->effective,
				      .verdict = row->verdict,
				      .note = row->note };
}

/* The titles say what is compared with what, and on whose word. */
static void set_columns(struct inspect *inspect, struct table *table, const char *first)
{
	const struct inspect_process *process = selected_process(inspect);
	struct column *columns = inspect->columns;

	columns[0] = (struct column){ first, CUT_MIDDLE, 0 };
	columns[1] =
		(struct column){ inspect->report.basis == BASIS_PARENT ? "ITS PARENT" : "INTENDED",
				 CUT_MIDDLE, 0 };
	columns[2] = (struct column){ process && process->role == ROLE_GUEST ? "THE GUEST SAYS"
									     : "EFFECTIVE",
				      CUT_MIDDLE, 0 };
	columns[3] = (struct column){ "VERDICT", CUT_NEVER, 0 };
	table->columns = columns;
}

/* These follow the tree's selection, so they are made again for each frame. */
static void fill_areas(struct inspect *inspect)
{
	const struct inspect_process *process = selected_process(inspect);
	struct table *areas = &inspect->areas;

	table_clear(areas);
	set_columns(inspect, areas, "AREA");
	for (size_t i = 0; process && i < process->row_count; i++) {
		struct inspect_item item = as_item(inspect_row_at(&inspect->report, process, i));

		if (!inspect->only_differences || item.verdict != VERDICT_MATCH)
			add_comparison(areas, process->rows[i], &item);
	}
	if (!areas->moved)
		areas->selected = 0;
}

static void describe_item(const struct inspect *inspect, const struct inspect_item *item,
			  struct titled *out)
{
	strbuf_puts(&out->title, item->name);
	if (selected_process(inspect)->role == ROLE_GUEST)
		strbuf_puts(&out->title, ", in the guest's own word, which cannot be checked");
	if (*item->note)
		prose_add(&out->text, INK_PLAIN, "%s", item->note);
	prose_field(&out->text, INK_BOLD,
		    inspect->report.basis == BASIS_PARENT ? "Parent" : "Intended", item->intended);
	prose_field(&out->text, INK_BOLD, "Effective", item->effective);
}

static void describe_viewpoint(const struct inspect *inspect, struct page *out)
{
	const struct inspect_report *report = &inspect->report;

	if (inspect->saved_path) {
		auto_free char *path = escape_shell(inspect->saved_path);

		strbuf_printf(&out->command, "heptad inspect --from %s", path);
		strbuf_printf(&out->view, "Seen on %s from: %s. Intent: %s", report->host,
			      report->seen_from, report->source);
		strbuf_puts(&out->age, "SAVED");
		out->age_ink = INK_UNKNOWN;
		return;
	}
	if (inspect->argv.count) {
		auto_free char *command =
			intent_command(&inspect->intent, "run", inspect->argv.items);

		strbuf_puts(&out->command, command);
	} else if (inspect->pid) {
		auto_free char *file = escape_shell(inspect->intent_file ?: "");

		strbuf_printf(&out->command, "heptad inspect %d", inspect->pid);
		if (inspect->intent_file)
			strbuf_printf(&out->command, " --intent %s", file);
	}
	if (!report->process_count)
		return;
	strbuf_printf(&out->view, "Seen from: %s. Intent: %s", report->seen_from,
		      inspect->argv.count	      ? "yours"
		      : report->basis == BASIS_PARENT ? "none on record"
						      : report->source);
	if (inspect->gone || inspect->paused || inspect->failure) {
		strbuf_puts(&out->age,
			    inspect->gone || inspect->failure ? "last state, " : "paused, ");
		page_age(out, inspect->measured_at);
	} else {
		strbuf_puts(&out->age, "live");
	}
}

static void describe_conclusion(const struct inspect *inspect, struct page *out)
{
	const struct inspect_report *report = &inspect->report;
	bool looser = report->totals[VERDICT_LOOSER], unknown = report->totals[VERDICT_UNKNOWN];

	if (report->process_count)
		page_headline(out, looser ? INK_ALARM : INK_BOLD, "%s %s",
			      looser	? "!"
			      : unknown ? "?"
					: "=",
			      report->headline);
	else if (inspect->workload.pid || inspect->reading.pid)
		page_headline(out, INK_PLAIN, ". %s", inspect->argv.count ? "Starting" : "Reading");
	else if (inspect->pid || inspect->argv.count)
		page_headline(out, INK_UNKNOWN, "? No state could be read.");
	else
		page_headline(out, INK_BOLD, "What did a process really get? Press p to pick one.");

	if (inspect->outcome)
		prose_add(&out->lead, inspect->succeeded ? INK_GOOD : INK_REFUSED, "%c %s",
			  inspect->succeeded ? '+' : '-', inspect->outcome);
	else if (inspect->saved_path)
		prose_add(&out->lead, INK_UNKNOWN,
			  "A saved report: it says nothing about this machine now.");
	else if (inspect->gone && !inspect->argv.count)
		prose_add(&out->lead, INK_PLAIN, "Process %d is gone.", inspect->pid);
	else if (!inspect->pid && !inspect->argv.count)
		prose_add(&out->lead, INK_PLAIN,
			  "Any process will do, whoever started it. A workload that you start from "
			  "Launch is followed here by itself.");
	if (inspect->failure)
		prose_add(&out->lead, INK_UNKNOWN, "? %s", inspect->failure);
	if (report->process_count && !inspect->tree.count)
		prose_add(&out->lead, INK_PLAIN,
			  "No row differs. Press a to see those that match.");
	if (report->unchecked.count) {
		auto_free char *list = strlist_join(&report->unchecked, ", ");

		prose_field(&out->lead, INK_UNKNOWN, "Unchecked", list);
	}
}

static void offer_keys(const struct inspect *inspect, struct page *out)
{
	const struct inspect_process *process = selected_process(inspect);

	if (inspect->workload.pid) {
		page_offer(out, REQUEST_CANCEL, "End it");
		page_refuse(out, REQUEST_PICK, "The workload is still running. Ctrl-C ends it.");
	}
	if (inspect->report.process_count)
		page_offer(out, REQUEST_DIFFERENCES,
			   inspect->only_differences ? "All" : "Only diffs");
	page_offer(out, REQUEST_PICK, "Pick");
	if (inspect->saved_path)
		page_refuse(out, REQUEST_DIAGNOSE, "Nothing can be checked in a saved report.");
	else if (inspect->gone)
		page_refuse(
			out, REQUEST_DIAGNOSE,
			inspect->argv.count
				? "It has ended. `heptad run --trace` shows what a sandbox refuses."
				: "It has ended, so nothing can be checked in it.");
	else if (process && process->role == ROLE_GUEST)
		page_refuse(out, REQUEST_DIAGNOSE, "Nothing can be checked inside a guest.");
	if (inspect->pid && !inspect->gone) {
		page_offer(out, REQUEST_PAUSE, inspect->paused ? "Resume" : "Pause");
		if (!inspect->argv.count)
			page_offer(out, REQUEST_OPEN, "Compare with a file");
		page_offer(out, REQUEST_REFRESH, NULL);
	}
	if (process) {
		page_offer(out, REQUEST_DIAGNOSE, "Diagnose");
		page_offer(out, REQUEST_FIND, "Find");
		page_offer(out, REQUEST_SAVE, "Save report");
	}
}

static void explain_area(enum area area, struct page *out)
{
	static const enum plane planes[AREA_COUNT] = {
		[AREA_IDENTITY] = PLANE_IDENTITY,   [AREA_CAPS] = PLANE_IDENTITY,
		[AREA_NAMESPACES] = PLANE_IDENTITY, [AREA_FDS] = PLANE_PATH,
		[AREA_FILTER] = PLANE_SYSCALL,	    [AREA_CGROUP] = PLANE_RESOURCE,
		[AREA_MOUNTS] = PLANE_PATH,	    [AREA_DEVICES] = PLANE_DEVICE,
		[AREA_SIGNALS] = PLANE_NONE,
	};

	page_explain(out, planes[area], NULL);
}

static void describe(void *state, struct page *out)
{
	struct inspect *inspect = state;
	const struct strbuf *output = &inspect->workload.output;

	fill_areas(inspect);
	describe_viewpoint(inspect, out);
	describe_conclusion(inspect, out);
	out->tree = &inspect->tree;
	out->list = &inspect->areas;
	out->tree_first = inspect->tree.count > 1;
	page_offer(out, REQUEST_ENTER, inspect->tree.count ? "Details" : NULL);
	offer_keys(inspect, out);
	if (selected_area(inspect)) {
		struct inspect_item item = as_item(selected_area(inspect));

		describe_item(inspect, &item, &out->detail);
		explain_area(selected_area(inspect)->area, out);
	} else if (selected_process(inspect)) {
		strbuf_puts(&out->detail.title, "launcher");
		prose_add(&out->detail.text, INK_PLAIN,
			  "It stands outside the sandbox by design, so no intent describes it.");
	}
	strbuf_puts(&out->output.title, "output");
	prose_output(&out->output.text, strbuf_text(output), output->len);
}

static void describe_area(void *state, struct page *out)
{
	struct inspect *inspect = state;
	struct table *items = &inspect->items;

	fill_areas(inspect);
	const struct inspect_row *area = selected_area(inspect);
	describe_viewpoint(inspect, out);
	table_clear(items);
	if (!area) {
		page_headline(out, INK_PLAIN, "That process is gone.");
		return;
	}
	auto_free char *command = draw_escape(selected_process(inspect)->command);
	page_headline(out, INK_BOLD, "Inspect > %d %.*s > %s", selected_process(inspect)->pid,
		      (int)draw_fit(command, COMMAND_COLUMNS), command, area_name(area->area));
	set_columns(inspect, items, "ITEM");
	for (size_t i = 0; i < area->item_count; i++)
		if (!inspect->only_differences || area->items[i].verdict != VERDICT_MATCH)
			add_comparison(items, i, &area->items[i]);
	out->list = items;
	struct inspect_item item =
		items->count ? area->items[table_selected(items)->tag] : as_item(area);
	describe_item(inspect, &item, &out->detail);
	page_offer(out, REQUEST_DIFFERENCES, inspect->only_differences ? "All" : "Only diffs");
	page_offer(out, REQUEST_FIND, "Find");
	explain_area(area->area, out);
}

static void picked(struct app *app, void *state, pid_t pid)
{
	follow_process(app, state, pid);
}

static void file_typed(struct app *app, void *state, const char *text)
{
	struct inspect *inspect = state;
	auto_free char *path = app_typed_path(text);

	free(inspect->intent_file);
	inspect->intent_file = *path ? take_ptr(&path) : NULL;
	follow_refresh(app, inspect);
}

static void handle(struct app *app, void *state, enum request request);

static void go_in(struct app *app, struct inspect *inspect)
{
	static const struct screen area_screen = { .describe = describe_area, .handle = handle };
	struct place *place = &app_layer(app)->place;

	if (place->focus == PANE_OUTPUT) {
		pager_open(app, "The workload's output", &app->page.output.text);
	} else if (place->focus == PANE_TREE && inspect->areas.count) {
		panes_focus(place, PANE_LIST);
	} else if (inspect->areas.count) {
		inspect->tree.moved = inspect->areas.moved = true;
		table_free(&inspect->items);
		app_push(app, &area_screen, inspect);
	} else if (!inspect->report.process_count && !inspect->workload.pid) {
		handle(app, inspect, REQUEST_PICK);
	}
}

static void handle(struct app *app, void *state, enum request request)
{
	static const struct prompt file_prompt = { .label = "Intent, config.json or unit file:",
						   .accept = "Compare",
						   .done = file_typed };
	struct inspect *inspect = state;

	if (request == REQUEST_ENTER) {
		go_in(app, inspect);
	} else if (request == REQUEST_PICK) {
		picker_open(app, "Inspect which process, with its descendants?", NULL, picked);
	} else if (request == REQUEST_OPEN) {
		app_ask(app, &file_prompt, inspect->intent_file);
	} else if (request == REQUEST_DIFFERENCES) {
		inspect->only_differences = !inspect->only_differences;
		inspect_fill_tree(inspect);
	} else if (request == REQUEST_PAUSE) {
		inspect->paused = !inspect->paused;
	} else if (request == REQUEST_REFRESH) {
		follow_refresh(app, inspect);
	} else if (request == REQUEST_CANCEL) {
		job_cancel(&inspect->workload);
	} else if (request == REQUEST_DIAGNOSE) {
		diagnose_process(app, selected_process(inspect)->pid);
	} else if (request == REQUEST_SAVE) {
		app_save_json(app, "heptad-inspect.json", inspect_report_to_json(&inspect->report));
	}
}

int inspect_open(struct app *app, const char *path, const json_t *document, struct error *err)
{
	struct inspect *inspect = app_state(app, TAB_INSPECT);
	struct inspect_report saved;

	if (inspect->workload.pid)
		return error_set(err, 0, "a workload is still running in Inspect");
	if (inspect_report_from_json(document, &saved, err) < 0)
		return error_wrap(err, "%s", path);
	app_jump(app, TAB_INSPECT);
	follow_stop(app, inspect);
	inspect->report = saved;
	inspect->saved_path = xstrdup(path);
	inspect_fill_tree(inspect);
	return 0;
}

static void *create(void)
{
	struct inspect inspect = { .intent = INTENT_DEFAULT, .tree.columns = tree_columns };

	return xmemdup(&inspect, sizeof(inspect));
}

static void release(struct app *app, void *state)
{
	follow_stop(app, state);
	free(state);
}

const struct screen inspect_screen = {
	.name = "Inspect",
	.about =
		"Inspect reads what a process and its descendants really have, and sets it beside "
		"what was intended; with no intent on record, beside each one's parent. What could "
		"not be read is unknown, and never a match. The last state stays when they end.",
	.open = create,
	.describe = describe,
	.handle = handle,
	.tick = follow_tick,
	.close = release,
};
