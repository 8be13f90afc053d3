// SPDX-License-Identifier: 0BSD
/* The inspect report's words, and the form in which it passes between processes. */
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

struct mark verdict_mark(enum verdict verdict)
{
	static const struct mark marks[VERDICT_COUNT] = {
		[VERDICT_UNKNOWN] = { "? unknown", INK_UNKNOWN },
		[VERDICT_MATCH] = { "= match", INK_GOOD },
		[VERDICT_TIGHTER] = { "< tighter", INK_REFUSED },
		[VERDICT_LOOSER] = { "! LOOSER", INK_ALARM },
	};

	return marks[verdict];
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
	{ SHAPE_TEXT(struct inspect_report, host) },
	{ SHAPE_NUMBER(struct inspect_report, measured_at) },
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
