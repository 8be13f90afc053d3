// SPDX-License-Identifier: 0BSD
/* The probe report as a collection, and as JSON. */
#include "probes/report.h"

#include <string.h>

#include "base/alloc.h"
#include "base/file.h"
#include "base/names.h"
#include "base/text.h"

enum { SAVED_LIMIT = 4 * MIB, MOST_FINDINGS = 4096 };

const struct finding *probe_report_find(const struct probe_report *report, const char *id)
{
	for (size_t i = 0; i < report->count; i++)
		if (strcmp(report->findings[i].id, id) == 0)
			return &report->findings[i];
	return NULL;
}

bool probe_report_allows(const struct probe_report *report, const char *id)
{
	const struct finding *finding = probe_report_find(report, id);

	return finding && finding->result == RESULT_ALLOWED;
}

void probe_report_add(struct probe_report *report, const struct finding *finding)
{
	const struct finding *old = probe_report_find(report, finding->id);

	if (old) {
		report->findings[old - report->findings] = *finding;
		return;
	}

	struct finding *place = ARRAY_PUSH(report->findings, report->count);
	for (; place > report->findings && place[-1].plane > finding->plane; place--)
		place[0] = place[-1];
	*place = *finding;
}

void probe_report_merge(struct probe_report *report, const struct probe_report *from)
{
	if (from->epoch.id[0]) {
		struct probe_report described = *from;

		described.findings = report->findings;
		described.count = report->count;
		*report = described;
	}
	for (size_t i = 0; i < from->count; i++)
		probe_report_add(report, &from->findings[i]);
}

void probe_report_free(struct probe_report *report)
{
	free(report->findings);
	*report = (struct probe_report){ 0 };
}

static void put_optional(json_t *object, const char *key, const char *text)
{
	json_put_text(object, key, text[0] ? text : NULL);
}

json_t *finding_to_json(const struct finding *finding)
{
	json_t *object = json_object();

	json_put_text(object, "id", finding->id);
	json_put_text(object, "plane", plane_name(finding->plane));
	json_put_text(object, "operation", finding->operation);
	json_put_text(object, "result", result_name(finding->result));
	json_put(object, "errno", json_errno(finding->errnum));
	json_put_text(object, "signal", finding->signo ? signal_name(finding->signo) : NULL);
	put_optional(object, "value", finding->value);
	put_optional(object, "reason", finding->reason);
	return object;
}

static json_t *epoch_to_json(const struct epoch *epoch)
{
	json_t *object = json_object();

	put_optional(object, "id", epoch->id);
	put_optional(object, "boot_id", epoch->boot_id);
	put_optional(object, "kernel", epoch->kernel);
	put_optional(object, "build", epoch->build);
	put_optional(object, "confinement", epoch->confinement);
	put_optional(object, "canaries", epoch->canaries);
	return object;
}

static json_t *environment_to_json(const struct environment *environment)
{
	json_t *array = json_array();

	for (enum environment_kind kind = 0; kind < ENVIRONMENT_COUNT; kind++) {
		if (!environment->layers[kind].found)
			continue;
		json_t *object = json_object();
		json_put_text(object, "id", environment_id(kind));
		put_optional(object, "name", environment->layers[kind].name);
		put_optional(object, "evidence", environment->layers[kind].evidence);
		json_array_append_new(array, object);
	}
	return array;
}

static json_t *planes_to_json(const struct probe_report *report)
{
	json_t *array = json_array();

	for (enum plane plane = 0; plane < PLANE_COUNT; plane++) {
		struct plane_summary summary;

		probe_report_summarise(report, plane, &summary);
		if (!summary.measured)
			continue;
		json_t *object = json_object();
		json_put_text(object, "plane", plane_name(plane));
		json_put_text(object, "result", result_name(summary.result));
		json_put_text(object, "evidence", summary.evidence);
		json_array_append_new(array, object);
	}
	return array;
}

json_t *probe_report_to_json(const struct probe_report *report)
{
	json_t *document = json_document("probe"), *probes = json_array();
	auto_free char *headline = probe_report_headline(report);

	put_optional(document, "host", report->host);
	json_put(document, "measured_at", json_integer(report->measured_at));
	put_optional(document, "seen_from", report->seen_from);
	json_put_text(document, "headline", headline);
	json_put(document, "epoch", epoch_to_json(&report->epoch));
	json_put(document, "environment", environment_to_json(&report->environment));
	json_put(document, "planes", planes_to_json(report));
	for (size_t i = 0; i < report->count; i++)
		json_array_append_new(probes, finding_to_json(&report->findings[i]));
	json_put(document, "probes", probes);
	return document;
}

static void get_text(const json_t *object, const char *key, char *out, size_t size)
{
	const char *text = json_get_text(object, key);

	text_copy(out, size, text ? text : "");
}

/* Reads the key into the array of the same name. */
#define GET_FIELD(object, into, field)                                                             \
	get_text(object, #field, (into)->field, sizeof((into)->field))

static int finding_from_json(const json_t *object, struct finding *out, struct error *err)
{
	const char *id = json_get_text(object, "id"), *plane = json_get_text(object, "plane");
	const char *errnum = json_get_text(object, "errno"),
		   *signo = json_get_text(object, "signal");

	*out = (struct finding){ .plane = plane ? plane_from_name(plane) : PLANE_NONE };
	if (!id || !id[0] || strlen(id) >= sizeof(out->id))
		return error_set(err, 0, "has no usable id");
	if (out->plane == PLANE_NONE && !text_equal(plane, plane_name(PLANE_NONE)))
		return error_set(err, 0, "(%s) has no known plane", id);
	if (!result_from_name(json_get_text(object, "result"), &out->result))
		return error_set(err, 0, "(%s) has no known result", id);
	/* A filter can answer with a number that has no name, and it is saved as "E?". */
	if (errnum && !(out->errnum = errno_from_name(errnum)))
		out->errnum = ERRNO_LAST + 1;
	out->signo = signo ? signal_from_name(signo) : 0;
	GET_FIELD(object, out, id);
	GET_FIELD(object, out, operation);
	GET_FIELD(object, out, value);
	GET_FIELD(object, out, reason);
	return 0;
}

static void viewpoint_from_json(const json_t *document, struct probe_report *out)
{
	const json_t *epoch = json_object_get(document, "epoch");
	const json_t *layers = json_object_get(document, "environment");

	GET_FIELD(document, out, host);
	GET_FIELD(document, out, seen_from);
	out->measured_at = json_get_int(document, "measured_at");
	GET_FIELD(epoch, &out->epoch, id);
	GET_FIELD(epoch, &out->epoch, boot_id);
	GET_FIELD(epoch, &out->epoch, kernel);
	GET_FIELD(epoch, &out->epoch, build);
	GET_FIELD(epoch, &out->epoch, confinement);
	GET_FIELD(epoch, &out->epoch, canaries);
	for (size_t i = 0; i < json_array_size(layers); i++) {
		const json_t *layer = json_array_get(layers, i);
		enum environment_kind kind = environment_from_id(json_get_text(layer, "id"));

		if (kind == ENVIRONMENT_NONE)
			continue;
		out->environment.layers[kind].found = true;
		GET_FIELD(layer, &out->environment.layers[kind], name);
		GET_FIELD(layer, &out->environment.layers[kind], evidence);
	}
}

static int check_kind(const json_t *document, struct error *err)
{
	json_int_t schema = json_get_int(document, "schema");
	const char *kind = json_get_text(document, "report");
	const json_t *probes = json_object_get(document, "probes");

	if (schema < 1 && json_object_get(document, "schema") && probes)
		return error_set(err, 0, "damaged: \"schema\" is not a whole number above 0");
	if (schema < 1)
		return error_set(err, 0, "not a heptad report (heptad probe --json writes one)");
	if (kind && !text_equal(kind, "probe"))
		return error_set(err, 0, "a report of heptad %s, not of heptad probe", kind);
	if (schema > JSON_SCHEMA)
		return error_set(err, 0,
				 "written by a newer heptad (schema %lld; this one reads %d)",
				 (long long)schema, JSON_SCHEMA);
	if (!json_is_array(probes) || !json_is_object(json_object_get(document, "epoch")))
		return error_set(err, 0, "not a probe report: it lacks \"probes\" or \"epoch\"");
	if (json_array_size(probes) > MOST_FINDINGS)
		return error_set(err, 0, "holds more than %d probes", MOST_FINDINGS);
	return 0;
}

int probe_report_from_json(const json_t *document, struct probe_report *out, struct error *err)
{
	const json_t *probes = json_object_get(document, "probes");

	if (check_kind(document, err) < 0)
		return -1;
	for (size_t i = 0; i < json_array_size(probes); i++) {
		struct finding finding;
		struct error flaw;
		int read = finding_from_json(json_array_get(probes, i), &finding, &flaw);

		if (read == 0)
			probe_report_add(out, &finding);
		if (read == 0 && out->count == i)
			read = error_set(&flaw, 0, "(%s) is there twice", finding.id);
		if (read < 0) {
			probe_report_free(out);
			return error_set(err, 0, "damaged: probe %zu %s", i + 1, flaw.text);
		}
	}
	viewpoint_from_json(document, out);
	return 0;
}

/* A cut inside a word is reported as a bad word, so look at whether that word is the last. */
static bool ends_early(const char *text, const json_error_t *mistake)
{
	enum json_error_code code = json_error_code(mistake);
	const char *rest = text + mistake->position;

	return code == json_error_premature_end_of_input ||
	       (code != json_error_end_of_input_expected && rest[-1] != '}' &&
		!rest[strspn(rest, " \t\n")]);
}

int probe_report_parse(const char *text, struct probe_report *out, struct error *err)
{
	json_error_t mistake;
	auto_json json_t *document = json_loads(text, JSON_REJECT_DUPLICATES, &mistake);
	char first = text[strspn(text, " \t\n")];

	if (document)
		return probe_report_from_json(document, out, err);
	if (!first)
		return error_set(err, 0,
				 "empty: the probe that should have written it did not run");
	if (first != '{')
		return error_set(err, 0, "not JSON (heptad probe --json writes a report)");
	if (mistake.position > 0 && ends_early(text, &mistake))
		return error_set(err, 0, "truncated: it ends at line %d, in mid-report",
				 mistake.line);
	return error_set(err, 0, "damaged at line %d: %s", mistake.line, mistake.text);
}

int probe_report_load(const char *path, struct probe_report *out, struct error *err)
{
	auto_strbuf struct strbuf text = { 0 };

	if (file_read_saved(path, SAVED_LIMIT, &text, err) < 0)
		return -1;
	if (probe_report_parse(strbuf_text(&text), out, err) < 0)
		return error_wrap(err, "%s", path);
	out->saved = true;
	return 0;
}
