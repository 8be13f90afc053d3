// SPDX-License-Identifier: 0BSD
/* The inspect report as the JSON that people script against and save. */
#include <string.h>

#include "base/alloc.h"
#include "base/strbuf.h"
#include "base/text.h"
#include "routes/verify/report.h"

enum { SAVED_LIMIT = 128 * MIB };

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

static json_t *process_without_rows(const struct inspect_process *process)
{
	return json_pack("{s:i, s:i, s:i, s:s, s:o}", "pid", process->pid, "parent",
			 process->parent, "depth", process->depth, "role",
			 inspect_role_name(process->role), "command", json_text(process->command));
}

static json_t *document_without_processes(const struct inspect_report *report)
{
	json_t *document = json_document("inspect"), *totals = json_object();
	json_t *details = json_array();

	for (size_t i = 0; i < report->row_count; i++)
		json_array_append_new(details, items_to_json(&report->rows[i]));
	for (int verdict = 0; verdict < VERDICT_COUNT; verdict++)
		json_put(totals, verdict_name(verdict),
			 json_integer((json_int_t)report->totals[verdict]));
	json_put_text(document, "headline", report->headline);
	json_put_text(document, "host", report->host);
	json_put(document, "measured_at", json_integer(report->measured_at));
	json_put(document, "saved", json_boolean(report->saved));
	json_put_text(document, "seen_from", report->seen_from);
	json_put_text(document, "basis", inspect_basis_name(report->basis));
	json_put_text(document, "source", report->source);
	json_put(document, "totals", totals);
	json_put(document, "unchecked", json_texts(&report->unchecked));
	json_put(document, "details", details);
	return document;
}

json_t *inspect_report_to_json(const struct inspect_report *report)
{
	json_t *document = document_without_processes(report), *processes = json_array();
	auto_json json_t *all_rows = json_array();

	for (size_t i = 0; i < report->row_count; i++)
		json_array_append_new(all_rows, row_to_json(&report->rows[i], i));
	for (size_t i = 0; i < report->process_count; i++) {
		const struct inspect_process *process = &report->processes[i];
		json_t *object = process_without_rows(process), *rows = json_array();

		for (size_t row = 0; row < process->row_count; row++)
			json_array_append(rows, json_array_get(all_rows, process->rows[row]));
		json_put(object, "rows", rows);
		json_array_append_new(processes, object);
	}
	json_put(document, "processes", processes);
	return document;
}

/* Appends the object without its closing brace, and releases it. */
static void add_unclosed(struct strbuf *out, json_t *object)
{
	auto_free char *line = json_format(object, true);

	strbuf_add(out, line, strlen(line) - strlen("}\n"));
	json_decref(object);
}

/* jansson would spell a shared row out afresh for each process that has it. */
char *inspect_report_to_line(const struct inspect_report *report)
{
	auto_strlist struct strlist rows = { 0 };
	struct strbuf out = { 0 };

	for (size_t i = 0; i < report->row_count; i++) {
		auto_strbuf struct strbuf row = { 0 };

		add_unclosed(&row, row_to_json(&report->rows[i], i));
		strlist_addf(&rows, "%s}", row.data);
	}
	add_unclosed(&out, document_without_processes(report));
	strbuf_puts(&out, ",\"processes\":[");
	for (size_t i = 0; i < report->process_count; i++) {
		const struct inspect_process *process = &report->processes[i];

		strbuf_puts(&out, i ? "," : "");
		add_unclosed(&out, process_without_rows(process));
		strbuf_puts(&out, ",\"rows\":[");
		for (size_t row = 0; row < process->row_count; row++) {
			strbuf_puts(&out, row ? "," : "");
			strbuf_puts(&out, rows.items[process->rows[row]]);
		}
		strbuf_puts(&out, "]}");
	}
	strbuf_puts(&out, "]}\n");
	return strbuf_take(&out);
}

static char *copy_text(const json_t *object, const char *key)
{
	return xstrdup(json_get_text(object, key) ?: "");
}

/* VERDICT_COUNT if it has none that we know. */
static enum verdict verdict_of(const json_t *object)
{
	enum verdict verdict = 0;

	while (verdict < VERDICT_COUNT &&
	       !text_equal(json_get_text(object, "verdict"), verdict_name(verdict)))
		verdict++;
	return verdict;
}

static bool items_from_json(const json_t *items, struct inspect_row *out)
{
	const json_t *item;
	size_t i;

	json_array_foreach(items, i, item) {
		if (verdict_of(item) == VERDICT_COUNT)
			return false;
		*ARRAY_PUSH(out->items, out->item_count) = (struct inspect_item){
			copy_text(item, "name"),	copy_text(item, "intended"),
			copy_text(item, "effective"),	verdict_of(item),
			json_get_bool(item, "flagged"), copy_text(item, "note"),
		};
	}
	return json_is_array(items);
}

/* The first process to have a row fills it in, and later ones must agree. */
static bool row_from_json(const json_t *object, struct inspect_process *process,
			  struct inspect_report *out)
{
	const json_t *detail = json_object_get(object, "detail");
	size_t at = (size_t)json_integer_value(detail);
	enum area area = area_from_name(json_get_text(object, "area") ?: "");
	enum verdict verdict = verdict_of(object);

	if (!json_is_integer(detail) || at >= out->row_count || area == AREA_COUNT ||
	    verdict == VERDICT_COUNT)
		return false;

	struct inspect_row *row = &out->rows[at];
	if (!row->note) {
		row->area = area;
		row->verdict = verdict;
		row->intended = copy_text(object, "intended");
		row->effective = copy_text(object, "effective");
		row->note = copy_text(object, "note");
	}
	process->rows[process->row_count++] = at;
	out->totals[verdict]++;
	return row->area == area && row->verdict == verdict;
}

static bool process_from_json(const json_t *object, struct inspect_report *out)
{
	struct inspect_process *process = ARRAY_PUSH(out->processes, out->process_count);
	const json_t *rows = json_object_get(object, "rows");

	process->pid = (pid_t)json_get_int(object, "pid");
	process->parent = (pid_t)json_get_int(object, "parent");
	process->depth = json_get_int(object, "depth");
	process->command = copy_text(object, "command");
	while (!text_equal(json_get_text(object, "role"), inspect_role_name(process->role)))
		if (++process->role == ROLE_COUNT)
			return false;
	if (process->pid <= 0 ||
	    json_array_size(rows) != (process->role == ROLE_LAUNCHER ? 0 : AREA_COUNT))
		return false;
	for (size_t i = 0; i < json_array_size(rows); i++)
		if (!row_from_json(json_array_get(rows, i), process, out))
			return false;
	return true;
}

static int fill_report(const json_t *document, struct inspect_report *out, struct error *err)
{
	const json_t *part;
	size_t i;

	while (!text_equal(json_get_text(document, "basis"), inspect_basis_name(out->basis)))
		if (++out->basis == BASIS_COUNT)
			return error_set(err, 0, "damaged: it has no known \"basis\"");
	json_array_foreach(json_object_get(document, "details"), i, part)
		if (!items_from_json(part, ARRAY_PUSH(out->rows, out->row_count)))
			return error_set(err, 0, "damaged: details[%zu] is malformed", i);
	json_array_foreach(json_object_get(document, "processes"), i, part)
		if (!process_from_json(part, out))
			return error_set(err, 0, "damaged: processes[%zu] is malformed", i);
	if (!out->process_count)
		return error_set(err, 0, "damaged: it holds no process");
	out->headline = copy_text(document, "headline");
	out->host = copy_text(document, "host");
	out->seen_from = copy_text(document, "seen_from");
	out->source = copy_text(document, "source");
	out->measured_at = json_get_int(document, "measured_at");
	json_get_texts(document, "unchecked", &out->unchecked);
	return 0;
}

int inspect_report_from_json(const json_t *document, struct inspect_report *out, struct error *err)
{
	json_int_t schema = json_get_int(document, "schema");
	const char *kind = json_get_text(document, "report");

	*out = (struct inspect_report){ .saved = true };
	if (schema < 1 || !kind)
		return error_set(err, 0, "not a heptad report (heptad inspect --json writes one)");
	if (!text_equal(kind, "inspect"))
		return error_set(err, 0, "a report of heptad %s, not of heptad inspect", kind);
	if (schema > JSON_SCHEMA)
		return error_set(err, 0,
				 "written by a newer heptad (schema %lld; this one reads %d)",
				 (long long)schema, JSON_SCHEMA);
	if (fill_report(document, out, err) == 0)
		return 0;
	inspect_report_free(out);
	return -1;
}

int inspect_report_load(const char *path, struct inspect_report *out, struct error *err)
{
	auto_json json_t *document = json_read_saved(path, SAVED_LIMIT, err);

	if (!document)
		return -1;
	return inspect_report_from_json(document, out, err) < 0 ? error_wrap(err, "%s", path) : 0;
}
