// SPDX-License-Identifier: 0BSD
/* Planes: the board of seven rows, and behind each row its probes. */
#include <string.h>

#include "base/alloc.h"
#include "base/clock.h"
#include "base/escape.h"
#include "base/text.h"
#include "probes/report.h"
#include "tui/screens.h"

/* The epoch is checked when heptad wakes anyway, and no more often than this. */
enum { EPOCH_CHECK_MS = 2000 };

struct planes {
	struct probe_report report;
	char *saved_path; /* NULL for a live report */
	bool started, only_differences;
	struct job probing, checking;
	int64_t checked_ms;
	char *stale; /* what moved since the report was measured, or NULL */
	char *failure;
	struct table board, evidence;
};

static const struct column board_columns[] = {
	{ "PLANE", CUT_NEVER, 0 },
	{ "RESULT", CUT_NEVER, 9 },
	{ "EVIDENCE", CUT_CALL, 0 },
	{ "", CUT_NEVER, 0 },
	{ 0 },
};

static const struct column evidence_columns[] = {
	{ "PROBE", CUT_MIDDLE, 0 },
	{ "RESULT", CUT_NEVER, 0 },
	{ "CALL", CUT_CALL, 0 },
	{ 0 },
};

static enum plane selected_plane(const struct planes *planes)
{
	return table_selected(&planes->board)->tag;
}

static void fill_evidence(struct planes *planes)
{
	struct table *table = &planes->evidence;

	table_clear(table);
	for (size_t i = 0; i < planes->report.count; i++) {
		const struct finding *finding = &planes->report.findings[i];
		const char *name = plane_name(finding->plane);
		auto_free char *prefix = xasprintf("%s.", name);

		if (finding->plane != selected_plane(planes) ||
		    (planes->only_differences && finding->result == RESULT_ALLOWED))
			continue;
		table_add(table, finding->id, i);
		table_cell(table, INK_PLAIN, "%s",
			   finding->id + (text_starts(finding->id, prefix) ? strlen(prefix) : 0));
		table_cell(table, result_mark(finding->result).ink, "%s",
			   result_mark(finding->result).text);
		table_cell(table, INK_PLAIN, "%s", finding_evidence(finding).text);
	}
}

static void fill(struct planes *planes)
{
	struct table *table = &planes->board;
	const char *first_refusal = NULL;

	table_clear(table);
	for (enum plane plane = 0; plane < PLANE_COUNT; plane++) {
		struct plane_summary summary;

		probe_report_summarise(&planes->report, plane, &summary);
		table_add(table, plane_name(plane), plane);
		table_cell(table, INK_PLAIN, "%c %s", plane_letter(plane), plane_name(plane));
		if (!summary.measured && (planes->probing.pid || !planes->started)) {
			table_cell(table, INK_PLAIN, ". running");
			continue;
		}
		table_cell(table, result_mark(summary.result).ink, "%s",
			   result_mark(summary.result).text);
		table_cell(table, INK_PLAIN, "%s",
			   summary.measured ? summary.evidence : "not measured");
		if (summary.more)
			table_cell(table, INK_PLAIN, "+%zu more", summary.more);
		if (summary.result == RESULT_DENIED && !first_refusal)
			first_refusal = plane_name(plane);
	}
	if (first_refusal && !table->moved)
		table_select(table, first_refusal);
	fill_evidence(planes);
}

static int probe(UNUSED const void *state, int channel, UNUSED struct error *err)
{
	for (enum plane plane = 0; plane < PLANE_COUNT; plane++) {
		auto_probe_report struct probe_report one = { 0 };

		probe_plane(plane, &one);
		/* With the first rows, so that none is shown without its viewpoint. */
		if (plane == 0)
			probe_report_describe(&one);
		job_send(channel, probe_report_to_json(&one));
	}
	return 0;
}

static void receive_plane(struct app *app, void *state, json_t *message)
{
	struct planes *planes = state;
	auto_probe_report struct probe_report part = { 0 };
	struct error err;

	if (probe_report_from_json(message, &part, &err) < 0)
		app_warn(app, "%s", err.text);
	probe_report_merge(&planes->report, &part);
	fill(planes);
}

static void probed(UNUSED struct app *app, void *state, const char *failure)
{
	struct planes *planes = state;

	planes->failure = xstrdup(failure);
	planes->checked_ms = clock_now_ms();
	fill(planes);
}

static const struct job_kind probing = {
	.name = "probing", .work = probe, .receive = receive_plane, .end = probed
};

static int check_epoch(const void *state, int channel, UNUSED struct error *err)
{
	const struct planes *planes = state;
	struct epoch now;

	epoch_read(&now);
	const char *moved = epoch_moved(&planes->report.epoch, &now);
	if (moved)
		job_send(channel, json_pack("{s:o}", "moved", json_text(moved)));
	return 0;
}

static void receive_move(UNUSED struct app *app, void *state, json_t *message)
{
	((struct planes *)state)->stale = xstrdup(json_get_text(message, "moved"));
}

static const struct job_kind checking = {
	.name = "checking the epoch", .unasked = true, .work = check_epoch, .receive = receive_move
};

static void forget(struct app *app, struct planes *planes)
{
	job_drop(app, &planes->probing);
	job_drop(app, &planes->checking);
	probe_report_free(&planes->report);
	free(take_ptr(&planes->saved_path));
	free(take_ptr(&planes->stale));
	free(take_ptr(&planes->failure));
	planes->started = true;
}

static void start_probing(struct app *app, struct planes *planes)
{
	forget(app, planes);
	job_start(app, &planes->probing, &probing, JOB_SILENT, planes);
	fill(planes);
}

int planes_open(struct app *app, const char *path, struct error *err)
{
	struct probe_report saved = { 0 };

	if (probe_report_load(path, &saved, err) < 0) {
		probe_report_free(&saved);
		return -1;
	}
	struct planes *planes = app_jump(app, TAB_PLANES);
	forget(app, planes);
	planes->report = saved;
	planes->saved_path = xstrdup(path);
	planes->board.moved = false;
	fill(planes);
	return 0;
}

static int64_t tick(struct app *app, void *state, bool shown)
{
	struct planes *planes = state;

	if (!planes->started) {
		start_probing(app, planes);
	} else if (shown && *planes->report.epoch.id && !planes->saved_path && !planes->stale &&
		   !planes->probing.pid && !planes->checking.pid &&
		   clock_now_ms() - planes->checked_ms >= EPOCH_CHECK_MS) {
		planes->checked_ms = clock_now_ms();
		job_start(app, &planes->checking, &checking, JOB_SILENT, planes);
	}
	return 0;
}

/* What the board and the list of probes have in common. */
static void describe_report(const struct planes *planes, struct page *out)
{
	const struct probe_report *report = &planes->report;

	if (planes->saved_path) {
		auto_free char *path = escape_shell(planes->saved_path);
		struct tm when = { 0 };
		char date[40];

		strftime(date, sizeof(date), "SAVED %Y-%m-%d %H:%M UTC",
			 gmtime_r(&report->measured_at, &when) ?: &when);
		strbuf_puts(&out->age, date);
		out->age_ink = INK_UNKNOWN;
		strbuf_printf(&out->view, "Seen on %s from: %s", report->host, report->seen_from);
		strbuf_printf(&out->command, "heptad --open %s", path);
		return;
	}
	strbuf_printf(&out->view, "Seen from: %s",
		      *report->seen_from ? report->seen_from : "heptad itself");
	if (planes->stale) {
		strbuf_puts(&out->age, "STALE, ");
		out->age_ink = INK_UNKNOWN;
	}
	if (planes->probing.pid || !planes->started)
		strbuf_puts(&out->age, "probing");
	else if (report->measured_at)
		page_age(out, report->measured_at);
	strbuf_printf(&out->command, "heptad probe %s", plane_name(selected_plane(planes)));
}

static void offer_report(const struct planes *planes, struct page *out)
{
	page_offer(out, REQUEST_REFRESH, planes->saved_path ? "Probe here" : "Probe again");
	page_explain(out, selected_plane(planes), NULL);
	if (planes->probing.pid || !planes->report.count)
		page_refuse(out, REQUEST_SAVE, "There is no whole report to save yet.");
	page_offer(out, REQUEST_SAVE, "Save report");
}

static void describe_plane(const struct planes *planes, struct titled *out)
{
	struct plane_summary summary;
	const size_t *counts = summary.counts;

	probe_report_summarise(&planes->report, selected_plane(planes), &summary);
	strbuf_puts(&out->title, plane_name(selected_plane(planes)));
	if (summary.measured)
		prose_field(&out->text, INK_BOLD, "Found", summary.evidence);
	prose_field(&out->text, INK_BOLD, "Tried", summary.tried);
	prose_field(&out->text, INK_BOLD, "Affects", summary.affects);
	if (summary.measured)
		prose_fieldf(&out->text, INK_BOLD, "Probes",
			     "%zu allowed, %zu denied, %zu absent, %zu unknown",
			     counts[RESULT_ALLOWED], counts[RESULT_DENIED], counts[RESULT_ABSENT],
			     counts[RESULT_UNKNOWN]);
}

static void describe_board(void *state, struct page *out)
{
	struct planes *planes = state;
	const struct environment *environment = &planes->report.environment;
	enum environment_kind inside = environment_innermost(environment);
	auto_free char *conclusion = probe_report_headline(&planes->report);

	describe_report(planes, out);
	if (planes->saved_path)
		page_headline(out, INK_UNKNOWN,
			      "A saved report: it says nothing about this machine now.");
	else if (planes->stale)
		page_headline(out, INK_UNKNOWN, "? Stale: %s. Press r to probe again.",
			      planes->stale);
	else
		page_headline(out, INK_BOLD, "Something failed?  Paste the error now, or press d.");
	if (planes->failure)
		prose_add(&out->lead, INK_UNKNOWN, "? %s", planes->failure);
	prose_add(&out->lead, INK_PLAIN, "%s", planes->report.count ? conclusion : "");
	out->list = &planes->board;
	describe_plane(planes, &out->detail);
	if (inside != ENVIRONMENT_NONE)
		prose_fieldf(&out->detail.text, INK_BOLD, "Inside", "%s: %s",
			     environment_title(inside), environment->layers[inside].evidence);
	page_offer(out, REQUEST_DIAGNOSE, "Diagnose");
	page_offer(out, REQUEST_ENTER, "Evidence");
	offer_report(planes, out);
}

static const struct finding *selected_finding(const struct planes *planes)
{
	const struct table_row *row = table_selected(&planes->evidence);

	return row ? &planes->report.findings[row->tag] : NULL;
}

/* As strace would print it, which the guide can read. NULL if no call failed. */
static char *failed_call(const struct finding *finding)
{
	if (!finding || finding->result == RESULT_ALLOWED || (!finding->errnum && !finding->signo))
		return NULL;
	return xasprintf("%s = %s%s", finding->operation, finding->errnum ? "-1 " : "",
			 finding_outcome(finding).text);
}

static void describe_evidence(void *state, struct page *out)
{
	struct planes *planes = state;
	const struct finding *finding = selected_finding(planes);
	struct prose *detail = &out->detail.text;
	auto_free char *call = failed_call(finding);

	describe_report(planes, out);
	page_headline(out, INK_BOLD, "Planes > %s > %s", plane_name(selected_plane(planes)),
		      planes->only_differences ? "probes that were not allowed" : "every probe");
	out->list = &planes->evidence;
	if (finding) {
		strbuf_puts(&out->detail.title, finding->id);
		prose_field(detail, INK_BOLD, "Asks", probe_asks(finding->id));
		prose_fieldf(detail, INK_BOLD, "Result", "%s = %s", finding->operation,
			     finding_outcome(finding).text);
		prose_field(detail, INK_BOLD, "Note", finding->reason);
	} else {
		prose_add(&out->lead, INK_PLAIN, "None%s.", planes->probing.pid ? " yet" : "");
	}
	if (planes->saved_path)
		page_refuse(
			out, REQUEST_DIAGNOSE,
			"This report is a saved one, and a diagnosis would measure this machine.");
	else if (!call)
		page_refuse(out, REQUEST_DIAGNOSE, "This probe has no failed call to diagnose.");
	page_offer(out, REQUEST_DIAGNOSE, "Diagnose");
	page_offer(out, REQUEST_DIFFERENCES, planes->only_differences ? "All" : "Only refusals");
	page_offer(out, REQUEST_FIND, "Find");
	offer_report(planes, out);
}

static void handle(struct app *app, void *state, enum request request);

static const struct screen evidence_screen = { .describe = describe_evidence, .handle = handle };

static void open_evidence(struct app *app, struct planes *planes)
{
	struct plane_summary summary;

	probe_report_summarise(&planes->report, selected_plane(planes), &summary);
	planes->board.moved = true;
	table_free(&planes->evidence);
	fill_evidence(planes);
	if (summary.lead)
		table_select(&planes->evidence, summary.lead->id);
	app_push(app, &evidence_screen, planes);
}

static void handle(struct app *app, void *state, enum request request)
{
	struct planes *planes = state;
	bool on_board = !app_layer(app)->below;

	if (request == REQUEST_ENTER) {
		open_evidence(app, planes);
	} else if (request == REQUEST_DIAGNOSE && on_board) {
		struct plane_summary summary;

		probe_report_summarise(&planes->report, selected_plane(planes), &summary);
		auto_free char *call = planes->saved_path ? NULL : failed_call(summary.lead);
		diagnose_suggest(app, call, planes->board.moved);
	} else if (request == REQUEST_DIAGNOSE) {
		auto_free char *call = failed_call(selected_finding(planes));

		diagnose_own(app, call);
	} else if (request == REQUEST_DIFFERENCES) {
		planes->only_differences = !planes->only_differences;
		fill_evidence(planes);
	} else if (request == REQUEST_REFRESH) {
		start_probing(app, planes);
	} else if (request == REQUEST_SAVE) {
		app_save_json(app, "heptad-probe.json", probe_report_to_json(&planes->report));
	}
}

static void *create(void)
{
	struct planes *planes = xcalloc(1, sizeof(*planes));

	planes->board.columns = board_columns;
	planes->evidence.columns = evidence_columns;
	fill(planes);
	return planes;
}

static void release(struct app *app, void *state)
{
	auto_free struct planes *planes = state;

	forget(app, planes);
	table_free(&planes->board);
	table_free(&planes->evidence);
}

const struct screen planes_screen = {
	.name = "Planes",
	.about = "Seven mechanisms can each refuse an operation, often with the same errno. Planes "
		 "tries each of them in throwaway children, and shows what heptad itself may do: a "
		 "process that is confined differently has walls of its own.",
	.open = create,
	.describe = describe_board,
	.handle = handle,
	.tick = tick,
	.close = release,
};
