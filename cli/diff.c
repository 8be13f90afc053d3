// SPDX-License-Identifier: 0BSD
/* `heptad diff`: what differs between saved probe reports. */
#include "probes/diff.h"

#include <string.h>

#include "base/strbuf.h"
#include "base/text.h"
#include "cli/board.h"
#include "cli/command.h"
#include "guide/reading.h"

enum { FEW_NAMES = 3, MANY_NAMES = 20, FEW_OUTCOMES = 5 };

struct page {
	const struct diff *diff;
	bool all; /* nothing is folded or cut short */
};

static const char *plural(size_t count)
{
	return count == 1 ? "" : "s";
}

/* The names if there are at most `most`, or else their number and the first few. */
static char *name_reports(const struct page *page, const size_t *reports, size_t count, size_t most)
{
	size_t shown = page->all || count <= most ? count : most - 1;
	struct strbuf text = { 0 };

	for (size_t i = 0; i < shown; i++)
		strbuf_join(&text, ", ", page->diff->reports[reports[i]].name);
	if (shown < count)
		strbuf_printf(&text, " and %zu more", count - shown);
	return strbuf_take(&text);
}

static void print_headline(const struct diff *diff)
{
	size_t verdicts = diff->of_kind[DIFF_VERDICT], settings = diff->of_kind[DIFF_SETTING];

	if (verdicts || settings)
		print_line(stdout, INK_BOLD,
			   "%zu saved reports differ in %zu verdict%s and %zu setting%s.",
			   diff->report_count, verdicts, plural(verdicts), settings,
			   plural(settings));
	else
		print_line(stdout, INK_BOLD,
			   "%zu saved reports agree wherever they can be compared.",
			   diff->report_count);
}

static void print_groups(const struct page *page)
{
	const struct diff *diff = page->diff;

	print_blank(stdout);
	for (size_t i = 0; i < diff->group_count; i++) {
		const struct diff_group *group = &diff->groups[i];
		auto_free char *names = name_reports(page, group->reports, group->count,
						     group->odd ? MANY_NAMES : FEW_NAMES);
		char label[32] = "Odd one out:";

		if (group->count > 1 || !group->odd)
			snprintf(label, sizeof(label), "%zu %s:", group->count,
				 group->odd	    ? "odd, alike"
				 : group->count > 1 ? "alike"
						    : "alone");
		print_field(stdout, group->odd ? INK_REFUSED : INK_PLAIN, 16, label, "%s", names);
	}
}

static char *name_entries(const struct diff_row *row)
{
	auto_strlist struct strlist entries = { 0 };

	reading_for_difference(row, &entries);
	return strlist_join(&entries, ", ");
}

static void print_outcomes(const struct page *page, const struct diff_row *row)
{
	auto_free char *entries = name_entries(row);
	size_t shown = page->all || row->count <= FEW_OUTCOMES ? row->count : FEW_OUTCOMES - 1;

	for (const struct diff_outcome *o = row->outcomes; o < row->outcomes + shown; o++) {
		auto_free char *names = name_reports(page, o->reports, o->count, FEW_NAMES);
		struct finding_text outcome = finding_outcome(&o->finding);
		bool bare = !o->finding.errnum && !o->finding.signo && !o->finding.value[0];

		print_part(stdout, INK_PLAIN, "  ");
		if (row->kind != DIFF_SETTING)
			board_print_result(o->finding.result);
		if (o->finding.result == RESULT_UNKNOWN)
			print_line(stdout, INK_PLAIN, "%-16s  %s (%s)", "", names,
				   o->finding.reason);
		else
			print_line(stdout, INK_PLAIN, "%-*s  %s",
				   row->kind == DIFF_SETTING ? 27 : 16, bare ? "" : outcome.text,
				   names);
	}
	if (shown < row->count)
		print_line(stdout, INK_PLAIN, "  and %zu rarer outcomes", row->count - shown);
	if (entries[0])
		print_field(stdout, INK_PLAIN, 13, "  Guide:", "%s", entries);
}

/* One wall refuses dozens of probes in one way, and they read better as one difference. */
static bool folds_into(const struct page *page, const struct diff_row *row,
		       const struct diff_row *first)
{
	if (page->all || row->kind != first->kind ||
	    row->outcomes[0].finding.plane != first->outcomes[0].finding.plane ||
	    !diff_rows_alike(row, first))
		return false;

	auto_free char *ours = name_entries(row), *theirs = name_entries(first);
	return text_equal(ours, theirs);
}

static void print_row(const struct page *page, const struct diff_row *row)
{
	const struct diff *diff = page->diff;
	const struct finding *finding = &row->outcomes[0].finding;
	const char *asks = probe_asks(finding->id);
	auto_strbuf struct strbuf alike = { 0 };

	for (const struct diff_row *other = diff->rows; other < diff->rows + diff->row_count;
	     other++) {
		if (other == row || !folds_into(page, other, row))
			continue;
		if (other < row)
			return;
		const char *id = other->outcomes[0].finding.id, *dot = strchr(id, '.');
		strbuf_join(&alike, " ", dot ? dot + 1 : id);
	}
	print_blank(stdout);
	print_part(stdout, INK_BOLD, "%s", finding->id);
	print_line(stdout, INK_PLAIN, ": %s", asks ? asks : finding->operation);
	if (alike.len)
		print_field(stdout, INK_PLAIN, 13, "  Likewise:", "%s", alike.data);
	print_outcomes(page, row);
}

static void print_note(size_t count, const char *text)
{
	if (count)
		print_line(stdout, INK_PLAIN, "%zu probe%s %s", count, plural(count), text);
}

static void print_text(const struct page *page)
{
	const struct diff *diff = page->diff;

	print_headline(diff);
	if (diff->report_count > 2 && diff->group_count > 1)
		print_groups(page);
	for (size_t i = 0; i < diff->row_count; i++)
		if (diff->rows[i].kind < (page->all ? DIFF_SAME : DIFF_FOLLOWS))
			print_row(page, &diff->rows[i]);
	print_blank(stdout);
	for (size_t i = 0; i < diff->report_count && diff->report_count <= FEW_NAMES; i++) {
		const struct probe_report *about = &diff->reports[i].about;

		print_field(stdout, INK_PLAIN, 2, diff->reports[i].name,
			    "was saved on %s, kernel %s, by %s.", about->host, about->epoch.kernel,
			    about->seen_from);
	}
	print_note(page->all ? 0 : diff->of_kind[DIFF_FOLLOWS],
		   "went untried somewhere after an earlier refusal; --all lists them.");
	print_note(diff->partial, "had no result in some of the reports.");
	print_note(diff->unknown, "stayed unknown everywhere, which is not a match.");
	if (diff->of_kind[DIFF_SAME] < diff->row_count)
		print_line(stdout, INK_PLAIN,
			   "heptad guide ID reads an entry. They are candidates, not a diagnosis.");
}

static json_t *names_to_json(const struct diff *diff, const size_t *reports, size_t count)
{
	json_t *names = json_array();

	for (size_t i = 0; i < count; i++)
		json_array_append_new(names, json_text(diff->reports[reports[i]].name));
	return names;
}

static json_t *row_to_json(const struct diff *diff, const struct diff_row *row)
{
	static const char *const kinds[] = {
		[DIFF_VERDICT] = "verdict",
		[DIFF_SETTING] = "setting",
		[DIFF_FOLLOWS] = "follows",
	};
	auto_strlist struct strlist entries = { 0 };
	json_t *object = json_object(), *outcomes = json_array();

	for (const struct diff_outcome *o = row->outcomes; o < row->outcomes + row->count; o++) {
		json_t *outcome = finding_to_json(&o->finding);

		json_object_del(outcome, "id");
		json_object_del(outcome, "plane");
		json_put(outcome, "files", names_to_json(diff, o->reports, o->count));
		json_array_append_new(outcomes, outcome);
	}
	reading_for_difference(row, &entries);
	json_put_text(object, "id", row->outcomes[0].finding.id);
	json_put_text(object, "plane", plane_name(row->outcomes[0].finding.plane));
	json_put_text(object, "kind", kinds[row->kind]);
	json_put(object, "outcomes", outcomes);
	json_put(object, "guide", json_texts(&entries));
	return object;
}

static json_t *diff_to_json(const struct diff *diff, const struct strlist *skipped)
{
	json_t *document = json_document("diff");
	json_t *differences = json_array(), *groups = json_array(), *reports = json_array();

	for (size_t i = 0; i < diff->row_count && diff->rows[i].kind != DIFF_SAME; i++)
		json_array_append_new(differences, row_to_json(diff, &diff->rows[i]));
	for (const struct diff_group *g = diff->groups; g < diff->groups + diff->group_count; g++)
		json_array_append_new(groups, json_pack("{s:o, s:b}", "files",
							names_to_json(diff, g->reports, g->count),
							"odd", g->odd));
	for (const struct diff_report *r = diff->reports; r < diff->reports + diff->report_count;
	     r++)
		json_array_append_new(
			reports,
			json_pack("{s:o, s:o, s:o, s:o, s:I}", "file", json_text(r->name), "host",
				  json_text(r->about.host), "epoch", json_text(r->about.epoch.id),
				  "seen_from", json_text(r->about.seen_from), "measured_at",
				  (json_int_t)r->about.measured_at));
	json_put(document, "differences", differences);
	json_put(document, "groups", groups);
	json_put(document, "reports", reports);
	json_put(document, "skipped", json_texts(skipped));
	json_put(document, "partial", json_integer((json_int_t)diff->partial));
	json_put(document, "unknown", json_integer((json_int_t)diff->unknown));
	return document;
}

static int load_all(const struct arguments *args, struct diff *out, struct strlist *skipped,
		    struct error *err)
{
	auto_strlist struct strlist files = { 0 };

	strlist_extend(&files, args->words.items);
	strlist_extend(&files, args->workload.items);
	for (size_t i = 0; i < files.count; i++) {
		auto_probe_report struct probe_report report = { 0 };

		if (probe_report_load(files.items[i], &report, err) == 0) {
			diff_add(out, files.items[i], &report);
			continue;
		}
		if (!arguments_get(args, "keep-going"))
			return -1;
		print_line(stderr, INK_PLAIN, "heptad: skipped %s", err->text);
		strlist_add(skipped, files.items[i]);
	}
	if (out->report_count < 2)
		return error_set(err, 0, "diff needs two or more reports from heptad probe --json");
	return diff_finish(out, err);
}

static int run(const struct arguments *args, struct error *err)
{
	auto_strlist struct strlist skipped = { 0 };
	auto_diff struct diff diff = { 0 };

	if (load_all(args, &diff, &skipped, err) < 0)
		return -1;
	if (args->json)
		print_json(diff_to_json(&diff, &skipped));
	else
		print_text(&(struct page){ &diff, arguments_get(args, "all") != NULL });
	if (diff.of_kind[DIFF_SAME] < diff.row_count)
		return EXIT_CONTRADICTED;
	/* A report that could not be read is not one that matched. */
	return skipped.count ? EXIT_TROUBLE : EXIT_MATCHED;
}

const struct command diff_command = {
	.name = "diff",
	.summary = "Compare saved probe reports",
	.usage = "[FLAGS] REPORT REPORT...",
	.about =
		"Shows what differs between reports that heptad probe --json wrote, each difference "
		"with the guide's entries that could explain it. Given many, it groups the hosts that "
		"behave alike and names the odd ones out. - reads standard input. The status is 0 if "
		"they agree and 1 if they differ.",
	.example = "heptad diff works.json fails.json\nheptad diff --keep-going reports/*.json",
	.flags =
		(const struct flag[]){
			{ "all", NULL, "Fold nothing: list every difference and every file" },
			{ "keep-going", NULL,
			  "Name a file that is no usable report, and go on without it" },
			{ 0 },
		},
	.run = run,
};
