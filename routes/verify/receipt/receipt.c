// SPDX-License-Identifier: 0BSD
/* The receipt as a document, and its sum. */
#include "routes/verify/receipt/receipt.h"

#include "base/alloc.h"
#include "base/shape.h"
#include "base/text.h"

#define TEXTS(type, member) SHAPE_ONE(type, member), .kind = SHAPE_KIND_STRLIST

/* These tables are receipt format 1: a member may be added, and none renamed. */
static const struct shape cause_shape[] = {
	{ SHAPE_OPTIONAL_TEXT(struct receipt_cause, id) },
	{ SHAPE_OPTIONAL_TEXT(struct receipt_cause, certainty) },
	{ SHAPE_OPTIONAL_TEXT(struct receipt_cause, subject) },
	{ SHAPE_OPTIONAL_TEXT(struct receipt_cause, evidence) },
	{ TEXTS(struct receipt_cause, behind) },
	{ 0 },
};

static const struct shape test_shape[] = {
	{ SHAPE_TEXT(struct receipt_test, when) },
	{ SHAPE_TEXT(struct receipt_test, operation) },
	{ SHAPE_TEXT(struct receipt_test, expected) },
	{ SHAPE_TEXT(struct receipt_test, result) },
	{ SHAPE_TEXT(struct receipt_test, observed) },
	{ "errno", offsetof(struct receipt_test, errno_name), sizeof(char *),
	  .kind = SHAPE_KIND_OPTIONAL_TEXT },
	{ SHAPE_STRUCT(struct receipt_test, cause, cause_shape) },
	{ SHAPE_OPTIONAL_TEXT(struct receipt_test, control) },
	{ SHAPE_OPTIONAL_TEXT(struct receipt_test, audit) },
	{ 0 },
};

static const struct shape row_shape[] = {
	{ SHAPE_TEXT(struct receipt_row, id) },
	{ SHAPE_TEXT(struct receipt_row, area) },
	{ SHAPE_TEXT(struct receipt_row, restriction) },
	{ SHAPE_TEXT(struct receipt_row, status) },
	{ TEXTS(struct receipt_row, mechanisms) },
	{ SHAPE_TEXT(struct receipt_row, source) },
	{ SHAPE_TEXT(struct receipt_row, applied) },
	{ SHAPE_TEXT(struct receipt_row, by_hand) },
	{ SHAPE_OPTIONAL_TEXT(struct receipt_row, note) },
	{ SHAPE_LIST(struct receipt_row, tests, test_count, test_shape) },
	{ 0 },
};

static const struct shape area_shape[] = {
	{ SHAPE_TEXT(struct receipt_area, area) },
	{ SHAPE_TEXT(struct receipt_area, when) },
	{ SHAPE_TEXT(struct receipt_area, intended) },
	{ SHAPE_TEXT(struct receipt_area, effective) },
	{ SHAPE_OPTIONAL_TEXT(struct receipt_area, verdict) },
	{ SHAPE_TEXT(struct receipt_area, note) },
	{ 0 },
};

static const struct shape denial_shape[] = {
	{ SHAPE_TEXT(struct receipt_denial, operation) },
	{ SHAPE_NUMBER(struct receipt_denial, count) },
	{ SHAPE_TEXT(struct receipt_denial, effect) },
	{ SHAPE_STRUCT(struct receipt_denial, cause, cause_shape) },
	{ 0 },
};

const struct shape receipt_command_shape[] = {
	{ SHAPE_OPTIONAL_TEXT(struct receipt_command, line) },
	{ SHAPE_TEXT(struct receipt_command, result) },
	{ SHAPE_TEXT(struct receipt_command, ending) },
	{ SHAPE_LIST(struct receipt_command, denials, denial_count, denial_shape) },
	{ TEXTS(struct receipt_command, notes) },
	{ 0 },
};

static const struct shape epoch_shape[] = {
	{ SHAPE_TEXT(struct receipt_epoch, id) },
	{ SHAPE_TEXT(struct receipt_epoch, boot_id) },
	{ SHAPE_TEXT(struct receipt_epoch, kernel) },
	{ 0 },
};

static const struct shape receipt_shape[] = {
	{ SHAPE_TEXT(struct receipt, made) },
	{ SHAPE_TEXT(struct receipt, build) },
	{ SHAPE_STRUCT(struct receipt, epoch, epoch_shape) },
	{ SHAPE_TEXT(struct receipt, scope) },
	{ SHAPE_OPTIONAL_TEXT(struct receipt, route) },
	{ SHAPE_OPTIONAL_TEXT(struct receipt, intent) },
	{ SHAPE_LIST(struct receipt, rows, row_count, row_shape) },
	{ SHAPE_LIST(struct receipt, areas, area_count, area_shape) },
	{ SHAPE_STRUCT(struct receipt, command, receipt_command_shape) },
	{ SHAPE_TEXT(struct receipt, audit) },
	{ TEXTS(struct receipt, not_claimed) },
	{ 0 },
};

const char *proof_name(enum proof proof)
{
	static const char *const names[] = { "assumption", "specified", "failed", "verified" };

	return names[proof];
}

enum proof receipt_proof(const struct receipt_row *row)
{
	enum proof proof = 0;

	while (proof < PROOF_COUNT && !text_equal(row->status, proof_name(proof)))
		proof++;
	return proof;
}

static void list_failures(const struct receipt *receipt, struct strlist *out)
{
	for (size_t i = 0; i < receipt->row_count; i++)
		if (receipt_proof(&receipt->rows[i]) == PROOF_FAILED)
			strlist_add(out, receipt->rows[i].id);
	for (size_t i = 0; i < receipt->area_count; i++) {
		auto_free char *name = xasprintf("the %s area", receipt->areas[i].area);

		if (text_equal(receipt->areas[i].verdict, "looser"))
			strlist_add_once(out, name);
	}
	if (receipt->command.line && !text_among(receipt->command.result, "passed failed"))
		strlist_add(out, "the command");
}

bool receipt_contradicts(const struct receipt *receipt)
{
	auto_strlist struct strlist failures = { 0 };

	list_failures(receipt, &failures);
	return failures.count;
}

char *receipt_headline(const struct receipt *receipt)
{
	auto_strlist struct strlist failures = { 0 };
	size_t counts[PROOF_COUNT + 1] = { 0 };

	list_failures(receipt, &failures);
	for (size_t i = 0; i < receipt->row_count; i++)
		counts[receipt_proof(&receipt->rows[i])]++;

	auto_free char *names = strlist_join(&failures, ", ");
	return xasprintf("%s%s. %zu verified, %zu failed, %zu specified, %zu assumption%s.",
			 failures.count	  ? "FAILED: "
			 : receipt->route ? "Nothing failed"
					  : "No intent was given, so nothing can fail",
			 names, counts[PROOF_VERIFIED], counts[PROOF_FAILED],
			 counts[PROOF_SPECIFIED], counts[PROOF_ASSUMPTION],
			 counts[PROOF_ASSUMPTION] == 1 ? "" : "s");
}

json_t *receipt_to_json(const struct receipt *receipt)
{
	auto_free char *headline = receipt_headline(receipt);
	json_t *document = json_document("verify");

	json_put(document, "format", json_integer(RECEIPT_FORMAT));
	json_put(document, "saved", json_boolean(receipt->saved));
	json_put(document, "failed", json_boolean(receipt_contradicts(receipt)));
	json_put_text(document, "headline", headline);
	json_object_update_new(document, shape_to_json(receipt_shape, receipt));
	if (!receipt->command.line)
		json_put(document, "command", json_null());
	return document;
}

/* A verdict that we cannot read must not pass for a good one. */
static int check_words(const struct receipt *receipt, struct error *err)
{
	if (!receipt->row_count)
		return error_set(err, 0, "it has no rows");
	for (size_t i = 0; i < receipt->row_count; i++)
		if (receipt_proof(&receipt->rows[i]) == PROOF_COUNT)
			return error_set(err, 0, "row %zu has the unknown status \"%s\"", i + 1,
					 receipt->rows[i].status);
	for (size_t i = 0; i < receipt->area_count; i++) {
		const char *verdict = receipt->areas[i].verdict;

		if (verdict && !text_among(verdict, "match looser tighter unknown"))
			return error_set(err, 0, "area %zu has the unknown verdict \"%s\"", i + 1,
					 verdict);
	}
	return 0;
}

int receipt_load(const char *path, struct receipt *out, struct error *err)
{
	auto_json json_t *document = json_read_saved(path, RECEIPT_FILE_LIMIT, err);
	json_int_t format = json_get_int(document, "format");

	*out = (struct receipt){ .saved = true };
	if (!document)
		return -1;
	if (!text_equal(json_get_text(document, "report"), "verify") || format < 1)
		return error_set(err, 0, "%s is not a receipt (heptad verify --json writes one)",
				 path);
	if (format > RECEIPT_FORMAT)
		return error_set(err, 0,
				 "%s has receipt format %lld, and this heptad reads up to %d", path,
				 format, RECEIPT_FORMAT);
	if (json_is_null(json_object_get(document, "command")))
		json_object_del(document, "command");
	if (shape_from_json(receipt_shape, document, out, err) < 0 || check_words(out, err) < 0)
		return error_wrap(err, "%s is damaged", path);
	return 0;
}

void receipt_row_free(struct receipt_row *row)
{
	shape_free(row_shape, row);
}

void receipt_free(struct receipt *receipt)
{
	shape_free(receipt_shape, receipt);
	*receipt = (struct receipt){ 0 };
}
