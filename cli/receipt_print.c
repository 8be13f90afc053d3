// SPDX-License-Identifier: 0BSD
/* One walk over a receipt, and two styles to write it in. */
#include "cli/receipt_print.h"

#include <string.h>

#include "base/alloc.h"
#include "base/escape.h"
#include "base/strbuf.h"
#include "base/text.h"
#include "cli/print.h"

enum { FIELD_INDENT = 13, STATUS_WIDTH = 13 };

struct style {
	void (*heading)(const char *text);
	/* A row, an area or a denial: the fields that follow are its own. */
	void (*item)(enum ink ink, const char *mark, const char *name);
	void (*prose)(const char *label, const char *text);
	void (*literal)(const char *label,
			const char *text); /* never wrapped, so it can be pasted */
};

static const struct mark marks[PROOF_COUNT] = {
	[PROOF_ASSUMPTION] = { "- assumption", INK_REFUSED },
	[PROOF_SPECIFIED] = { "? specified", INK_UNKNOWN },
	[PROOF_FAILED] = { "! FAILED", INK_ALARM },
	[PROOF_VERIFIED] = { "+ verified", INK_GOOD },
};

static void text_heading(const char *text)
{
	print_blank(stdout);
	print_line(stdout, INK_BOLD, "%s", text);
}

static void text_item(enum ink ink, const char *mark, const char *name)
{
	print_blank(stdout);
	print_part(stdout, ink, "%-*s", STATUS_WIDTH, mark);
	print_line(stdout, INK_BOLD, "%s", name);
}

static void text_prose(const char *label, const char *text)
{
	auto_free char *indented = xasprintf("  %s", label ?: "-");

	print_field(stdout, INK_PLAIN, label ? FIELD_INDENT : 4, indented, "%s", text);
}

static void text_literal(const char *label, const char *text)
{
	print_line(stdout, INK_PLAIN, "  %-*s%s", FIELD_INDENT - 2, label, text);
}

/* Text stays text: nothing in it can begin a link, a tag or a table cell. */
static char *markdown_escape(const char *text)
{
	auto_free char *visible = escape_terminal(text);
	struct strbuf out = { 0 };

	for (const char *at = visible; *at; at++)
		strbuf_printf(&out, "%s%c", strchr("\\`*_[]<>|&#~$", *at) ? "\\" : "", *at);
	return strbuf_take(&out);
}

static void markdown_heading(const char *text)
{
	printf("\n## %s\n\n", text);
}

static void markdown_item(UNUSED enum ink ink, const char *mark, const char *name)
{
	auto_free char *safe_name = markdown_escape(name);
	auto_free char *safe_mark = markdown_escape(mark + 2);

	printf("\n### %s: %s\n\n", safe_name, safe_mark);
}

static void markdown_prose(const char *label, const char *text)
{
	auto_free char *safe_label = markdown_escape(label ?: "");
	auto_free char *safe = markdown_escape(text);

	if (label)
		printf("- **%s:** %s\n", safe_label, safe);
	else
		printf("- %s\n", safe);
}

/* A code span ends only at a run of backticks as long as the one that began it. */
static void markdown_literal(const char *label, const char *text)
{
	auto_free char *visible = escape_terminal(text);
	auto_strbuf struct strbuf fence = { 0 };

	do
		strbuf_puts(&fence, "`");
	while (strstr(visible, fence.data));

	const char *gap = fence.len > 1 ? " " : "";
	printf("- **%s:** %s%s%s%s%s\n", label, fence.data, gap, visible, gap, fence.data);
}

static const struct style text_style = { text_heading, text_item, text_prose, text_literal };
static const struct style markdown_style = { markdown_heading, markdown_item, markdown_prose,
					     markdown_literal };

static void field(const struct style *style, const char *label, const char *format, ...)
	PRINTF_LIKE(3, 4);

static void field(const struct style *style, const char *label, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	auto_free char *text = xvasprintf(format, args);
	va_end(args);
	if (*text)
		style->prose(label, text);
}

static void print_cause(const struct style *style, const struct receipt_cause *cause)
{
	auto_free char *behind = strlist_join(&cause->behind, ", ");

	field(style, "Cause", "%s (%s): %s%s%s", cause->id, cause->certainty ?: "",
	      cause->evidence ?: "", *behind ? "; also " : "", behind);
}

static bool are_alike(const struct receipt_test *a, const struct receipt_test *b)
{
	return text_equal(a->operation, b->operation) && text_equal(a->observed, b->observed) &&
	       text_equal(a->cause.id ?: "", b->cause.id ?: "") &&
	       text_equal(a->control ?: "", b->control ?: "");
}

static void print_test(const struct style *style, const struct receipt_test *test, const char *when)
{
	style->literal("Test", test->operation);
	field(style, "Expected", "%s", test->expected);
	field(style, "Observed", "%s (%s): %s", test->result, when, test->observed);
	if (test->cause.id)
		print_cause(style, &test->cause);
	field(style, "Control", "%s", test->control ?: "");
	if (test->audit)
		style->literal("Audit", test->audit);
}

static void print_row(const struct style *style, const struct receipt_row *row)
{
	auto_free char *mechanisms = strlist_join(&row->mechanisms, "; ");
	enum proof proof = receipt_proof(row);

	style->item(marks[proof].ink, marks[proof].text, row->id);
	field(style, "Claim", "%s", row->restriction);
	field(style, "Note", "%s", row->note ?: "");
	field(style, "Mechanism", "%s", *mechanisms ? mechanisms : "none");
	field(style, "Source", "%s", row->source);
	field(style, "Applied", "%s", row->applied);
	style->literal("By hand", row->by_hand);
	for (size_t first = 0, next; first < row->test_count; first = next) {
		auto_strbuf struct strbuf when = { 0 };

		for (next = first;
		     next < row->test_count && are_alike(&row->tests[first], &row->tests[next]);
		     next++)
			strbuf_join(&when, ", ", row->tests[next].when);
		print_test(style, &row->tests[first], strbuf_text(&when));
	}
}

/* An assumption that a test has disproved must not read as a claim. */
static char *claim_of(const struct receipt_row *row)
{
	for (size_t i = 0; i < row->test_count; i++)
		if (text_equal(row->tests[i].result, "crossed"))
			return xasprintf("NOT SO: %s", row->restriction);
	return xstrdup(row->restriction);
}

static void print_matrix(const struct receipt *receipt, bool markdown)
{
	if (markdown)
		printf("| Status | Row | Claim | Mechanism |\n|---|---|---|---|\n");
	for (const struct receipt_row *row = receipt->rows;
	     row < receipt->rows + receipt->row_count; row++) {
		auto_free char *mechanisms = strlist_join(&row->mechanisms, "; ");
		auto_free char *claim = claim_of(row);
		const char *const cells[] = { row->status, row->id, claim,
					      *mechanisms ? mechanisms : "none" };
		enum proof proof = receipt_proof(row);

		if (!markdown) {
			print_part(stdout, marks[proof].ink, "%-*s", STATUS_WIDTH,
				   marks[proof].text);
			print_line(stdout, INK_PLAIN, "%-22.*s %s", (int)strcspn(row->id, ":"),
				   row->id, claim);
			continue;
		}
		for (size_t i = 0; i < ARRAY_LEN(cells); i++) {
			auto_free char *safe = markdown_escape(cells[i]);

			printf("| %s ", safe);
		}
		printf("|\n");
	}
}

/* An area that reads the same at every moment is given once. */
static void print_areas(const struct style *style, const struct receipt *receipt)
{
	const struct receipt_area *end = receipt->areas + receipt->area_count;

	for (const struct receipt_area *area = receipt->areas; area < end; area++) {
		auto_strbuf struct strbuf when = { 0 };
		bool given = false;

		for (const struct receipt_area *other = receipt->areas; other < end; other++) {
			if (!text_equal(other->area, area->area) ||
			    !text_equal(other->effective, area->effective) ||
			    !text_equal(other->verdict ?: "", area->verdict ?: ""))
				continue;
			given |= other < area;
			strbuf_join(&when, ", ", other->when);
		}
		if (given)
			continue;
		if (area->verdict)
			field(style, area->area, "%s (%s): %s%s%s. %s", area->verdict, when.data,
			      area->effective, *area->intended ? "; intended: " : "",
			      area->intended, area->note);
		else
			field(style, area->area, "%s (%s). %s", area->effective, when.data,
			      area->note);
	}
}

static void print_command(const struct style *style, const struct receipt_command *command)
{
	style->heading("The command");
	style->literal("Command", command->line);
	field(style, "Result", "%s: it %s, and %zu denial%s seen", command->result, command->ending,
	      command->denial_count, command->denial_count == 1 ? " was" : "s were");
	for (size_t i = 0; i < command->notes.count; i++)
		field(style, "Note", "%s", command->notes.items[i]);
	for (const struct receipt_denial *denial = command->denials;
	     denial < command->denials + command->denial_count; denial++) {
		bool fatal = text_equal(denial->effect, "fatal");

		style->item(fatal ? INK_ALARM : INK_REFUSED, fatal ? "! FATAL" : "- survived",
			    denial->operation);
		if (denial->count > 1)
			field(style, "Times", "%u", denial->count);
		if (denial->cause.id)
			print_cause(style, &denial->cause);
	}
}

static void print_head(const struct style *style, const struct receipt *receipt, bool markdown)
{
	auto_free char *headline = receipt_headline(receipt);
	auto_free char *safe = markdown_escape(headline);
	const char *saved =
		"SAVED RECEIPT: it says what held when it was made, and nothing was tested now.";

	if (markdown)
		printf("# heptad verify\n\n%s%s**%s**\n\n", receipt->saved ? saved : "",
		       receipt->saved ? "\n\n" : "", safe);
	else if (receipt->saved)
		print_line(stdout, INK_UNKNOWN, "%s", saved);
	if (!markdown)
		print_line(stdout, receipt_contradicts(receipt) ? INK_ALARM : INK_BOLD, "%s",
			   headline);
	field(style, "Scope", "%s", receipt->scope);
	if (receipt->intent)
		style->literal("Shell", receipt->intent);
	field(style, "Made", "%s, by heptad %s", receipt->made, receipt->build);
	field(style, "Kernel", "%s", receipt->epoch.kernel);
	field(style, "Epoch", "%s (boot %s)", receipt->epoch.id, receipt->epoch.boot_id);
	field(style, "Audit", "%s", receipt->audit);
}

void receipt_print(const struct receipt *receipt, bool markdown)
{
	const struct style *style = markdown ? &markdown_style : &text_style;
	auto_free char *headline = receipt_headline(receipt);

	print_head(style, receipt, markdown);
	style->heading("Control matrix");
	print_matrix(receipt, markdown);
	print_blank(stdout);
	style->prose(
		NULL,
		"verified: a test tried to cross it, and was stopped. specified: it is configured, and no test shows more. assumption: nothing enforces it. NOT SO: a test got across.");
	style->heading("Evidence");
	for (size_t i = 0; i < receipt->row_count; i++)
		print_row(style, &receipt->rows[i]);
	style->heading("The nine areas, as read from the processes");
	print_areas(style, receipt);
	if (receipt->command.line)
		print_command(style, &receipt->command);
	style->heading("What this receipt does not claim");
	for (size_t i = 0; i < receipt->not_claimed.count; i++)
		style->prose(NULL, receipt->not_claimed.items[i]);
	/* The top has scrolled away by now. */
	if (!markdown) {
		print_blank(stdout);
		print_line(stdout, receipt_contradicts(receipt) ? INK_ALARM : INK_BOLD, "%s%s",
			   receipt->saved ? "(saved) " : "", headline);
	}
}
