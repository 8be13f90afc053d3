// SPDX-License-Identifier: 0BSD
/* The inspect report's words, and its two forms in JSON. */
#include "routes/verify/report.h"

#include <strings.h>

#include "base/alloc.h"
#include "base/shape.h"

const char *area_name(enum area area)
{
	static const char *const names[AREA_COUNT] = {
		"identity", "caps",   "namespaces", "fds",     "filter",
		"cgroup",   "mounts", "devices",    "signals",
	};

	return names[area];
}

enum area area_from_name(const char *name)
{
	enum area area = 0;

	while (area < AREA_COUNT && strcasecmp(name, area_name(area)) != 0)
		area++;
	return area;
}

const char *verdict_name(enum verdict verdict)
{
	static const char *const names[VERDICT_COUNT] = { "unknown", "match", "tighter", "looser" };

	return names[verdict];
}

int verdict_rank(enum verdict verdict)
{
	static const int ranks[VERDICT_COUNT] = {
		[VERDICT_LOOSER] = 0,
		[VERDICT_UNKNOWN] = 1,
		[VERDICT_TIGHTER] = 2,
		[VERDICT_MATCH] = 3,
	};

	return ranks[verdict];
}

const char *inspect_role_name(enum inspect_role role)
{
	static const char *const names[ROLE_COUNT] = { "workload", "thread", "launcher", "opaque",
						       "guest" };

	return names[role];
}

const char *inspect_basis_name(enum inspect_basis basis)
{
	static const char *const names[BASIS_COUNT] = { "parent", "intent", "launched", "oci",
							"systemd" };

	return names[basis];
}

size_t inspect_count(const struct inspect_report *report, const struct inspect_process *process,
		     enum verdict verdict)
{
	size_t count = 0;

	for (size_t i = 0; i < process->row_count; i++)
		count += inspect_row_at(report, process, i)->verdict == verdict;
	return count;
}

static json_t *items_to_json(const struct inspect_row *row)
{
	json_t *items = json_array();

	for (const struct inspect_item *item = row->items;
	     item && item < row->items + row->item_count; item++)
		json_array_append_new(items,
				      json_pack("{s:o, s:o, s:o, s:s, s:b, s:o}", "name",
						json_text(item->name), "intended",
						json_text(item->intended), "effective",
						json_text(item->effective), "verdict",
						verdict_name(item->verdict), "flagged",
						item->flagged, "note", json_text(item->note)));
	return items;
}

static json_t *row_to_json(const struct inspect_row *row, size_t detail)
{
	return json_pack("{s:s, s:o, s:o, s:s, s:o, s:I}", "area", area_name(row->area), "intended",
			 json_text(row->intended), "effective", json_text(row->effective),
			 "verdict", verdict_name(row->verdict), "note", json_text(row->note),
			 "detail", (json_int_t)detail);
}

static json_t *process_to_json(const struct inspect_process *process, const json_t *all_rows)
{
	json_t *rows = json_array();

	for (size_t i = 0; i < process->row_count; i++)
		json_array_append(rows, json_array_get(all_rows, process->rows[i]));
	return json_pack("{s:i, s:i, s:i, s:s, s:o, s:o}", "pid", process->pid, "parent",
			 process->parent, "depth", process->depth, "role",
			 inspect_role_name(process->role), "command", json_text(process->command),
			 "rows", rows);
}

json_t *inspect_report_to_json(const struct inspect_report *report)
{
	json_t *document = json_document("inspect"), *totals = json_object();
	json_t *processes = json_array(), *details = json_array();
	auto_json json_t *rows = json_array();

	for (size_t i = 0; i < report->row_count; i++) {
		json_array_append_new(rows, row_to_json(&report->rows[i], i));
		json_array_append_new(details, items_to_json(&report->rows[i]));
	}
	for (size_t i = 0; i < report->process_count; i++)
		json_array_append_new(processes, process_to_json(&report->processes[i], rows));
	for (int verdict = 0; verdict < VERDICT_COUNT; verdict++)
		json_put(totals, verdict_name(verdict),
			 json_integer((json_int_t)report->totals[verdict]));

	json_put_text(document, "headline", report->headline);
	json_put_text(document, "seen_from", report->seen_from);
	json_put_text(document, "basis", inspect_basis_name(report->basis));
	json_put_text(document, "source", report->source);
	json_put(document, "totals", totals);
	json_put(document, "unchecked", json_texts(&report->unchecked));
	json_put(document, "processes", processes);
	json_put(document, "details", details);
	return document;
}

static const struct shape item_shape[] = {
	{ SHAPE_TEXT(struct inspect_item, name) },
	{ SHAPE_TEXT(struct inspect_item, intended) },
	{ SHAPE_TEXT(struct inspect_item, effective) },
	{ SHAPE_BELOW(struct inspect_item, verdict, VERDICT_COUNT) },
	{ SHAPE_BOOL(struct inspect_item, flagged) },
	{ SHAPE_TEXT(struct inspect_item, note) },
	{ 0 },
};

static const struct shape row_shape[] = {
	{ SHAPE_BELOW(struct inspect_row, area, AREA_COUNT) },
	{ SHAPE_BELOW(struct inspect_row, verdict, VERDICT_COUNT) },
	{ SHAPE_TEXT(struct inspect_row, intended) },
	{ SHAPE_TEXT(struct inspect_row, effective) },
	{ SHAPE_TEXT(struct inspect_row, note) },
	{ SHAPE_LIST(struct inspect_row, items, item_count, item_shape) },
	{ 0 },
};

static const struct shape process_shape[] = {
	{ SHAPE_NUMBER(struct inspect_process, pid) },
	{ SHAPE_NUMBER(struct inspect_process, parent) },
	{ SHAPE_NUMBER(struct inspect_process, start_time) },
	{ SHAPE_NUMBER(struct inspect_process, depth) },
	{ SHAPE_BELOW(struct inspect_process, role, ROLE_COUNT) },
	{ SHAPE_TEXT(struct inspect_process, command) },
	{ SHAPE_NUMBERS(struct inspect_process, rows) },
	{ SHAPE_BELOW(struct inspect_process, row_count, AREA_COUNT + 1) },
	{ 0 },
};

static const struct shape report_shape[] = {
	{ SHAPE_TEXT(struct inspect_report, headline) },
	{ SHAPE_TEXT(struct inspect_report, seen_from) },
	{ SHAPE_BELOW(struct inspect_report, basis, BASIS_COUNT) },
	{ SHAPE_TEXT(struct inspect_report, source) },
	{ SHAPE_ONE(struct inspect_report, unchecked), .kind = SHAPE_KIND_STRLIST },
	{ SHAPE_LIST(struct inspect_report, processes, process_count, process_shape) },
	{ SHAPE_LIST(struct inspect_report, rows, row_count, row_shape) },
	{ SHAPE_NUMBERS(struct inspect_report, totals) },
	{ SHAPE_STRUCT(struct inspect_report, filters, filter_memory_shape) },
	{ 0 },
};

json_t *inspect_report_pack(const struct inspect_report *report)
{
	return shape_to_json(report_shape, report);
}

static int check_indexes(const struct inspect_report *report, struct error *err)
{
	for (size_t i = 0; i < report->process_count; i++)
		for (size_t row = 0; row < report->processes[i].row_count; row++)
			if (report->processes[i].rows[row] >= report->row_count)
				return error_set(err, 0, "a row is out of range");
	return 0;
}

int inspect_report_unpack(const json_t *packed, struct inspect_report *out, struct error *err)
{
	*out = (struct inspect_report){ 0 };
	if (shape_from_json(report_shape, packed, out, err) == 0 && check_indexes(out, err) == 0)
		return 0;
	inspect_report_free(out);
	return error_wrap(err, "inspect report");
}

void inspect_report_free(struct inspect_report *report)
{
	shape_free(report_shape, report);
	*report = (struct inspect_report){ 0 };
}
