// SPDX-License-Identifier: 0BSD
/* Compares probe reports. */
#include "probes/diff.h"

#include <string.h>

#include "base/alloc.h"
#include "base/text.h"

/* Reports list their probes in one order, so the search begins where the last one ended. */
static struct diff_row *find_row(struct diff *diff, const char *id, size_t *hint)
{
	for (size_t tried = 0; tried < diff->row_count; tried++) {
		size_t i = (*hint + tried) % diff->row_count;

		if (strcmp(diff->rows[i].outcomes[0].finding.id, id) == 0) {
			*hint = i + 1;
			return &diff->rows[i];
		}
	}
	return ARRAY_PUSH(diff->rows, diff->row_count);
}

static bool same_outcome(const struct finding *a, const struct finding *b)
{
	return finding_same_verdict(a, b) && text_equal(a->value, b->value) &&
	       finding_was_skipped(a) == finding_was_skipped(b);
}

static struct diff_outcome *find_outcome(struct diff_row *row, const struct finding *finding)
{
	for (size_t i = 0; i < row->count; i++)
		if (same_outcome(&row->outcomes[i].finding, finding))
			return &row->outcomes[i];

	struct diff_outcome *outcome = ARRAY_PUSH(row->outcomes, row->count);
	outcome->finding = *finding;
	return outcome;
}

void diff_add(struct diff *diff, const char *name, const struct probe_report *report)
{
	const struct finding *filters = probe_report_find(report, "syscall.filters");
	size_t index = diff->report_count, hint = 0;
	struct diff_report *added = ARRAY_PUSH(diff->reports, diff->report_count);

	*added = (struct diff_report){ xstrdup(name), *report };
	added->about.findings = NULL;
	added->about.count = 0;
	for (size_t i = 0; i < report->count; i++) {
		struct diff_row *row = find_row(diff, report->findings[i].id, &hint);
		struct diff_outcome *outcome = find_outcome(row, &report->findings[i]);

		*ARRAY_PUSH(outcome->reports, outcome->count) = index;
		outcome->filtered |= !filters || !text_equal(filters->value, "0");
		row->measured++;
	}
}

static enum diff_kind classify(const struct diff_row *row)
{
	const struct finding *first = NULL;
	enum diff_kind kind = row->count > 1 ? DIFF_FOLLOWS : DIFF_SAME;

	for (size_t i = 0; i < row->count; i++) {
		const struct finding *finding = &row->outcomes[i].finding;

		if (finding_was_skipped(finding))
			continue;
		if (!first)
			first = finding;
		else if (!finding_same_verdict(first, finding))
			return DIFF_VERDICT;
		else
			kind = DIFF_SETTING;
	}
	return kind;
}

/* The larger first; of equals, the one with the earlier report. */
static int compare_sets(const size_t *a, size_t a_count, const size_t *b, size_t b_count)
{
	if (a_count != b_count)
		return a_count > b_count ? -1 : 1;
	return (a[0] > b[0]) - (a[0] < b[0]);
}

static int compare_outcomes(const void *left, const void *right)
{
	const struct diff_outcome *a = left, *b = right;

	return compare_sets(a->reports, a->count, b->reports, b->count);
}

static int compare_groups(const void *left, const void *right)
{
	const struct diff_group *a = left, *b = right;

	return compare_sets(a->reports, a->count, b->reports, b->count);
}

static void order_rows(struct diff *diff)
{
	auto_free struct diff_row *unordered =
		xmemdup(diff->rows, diff->row_count * sizeof(*diff->rows));
	size_t next = 0;

	for (enum diff_kind kind = 0; kind <= DIFF_SAME; kind++)
		for (size_t i = 0; i < diff->row_count; i++)
			if (unordered[i].kind == kind)
				diff->rows[next++] = unordered[i];
}

/* Gives each report a number for each differing verdict: 0 if it lacks the probe. */
static size_t *spell_behaviours(const struct diff *diff)
{
	size_t width = diff->of_kind[DIFF_VERDICT];
	size_t *table = xcalloc(diff->report_count * width + 1, sizeof(*table));

	for (size_t r = 0; r < width; r++)
		for (size_t o = 0; o < diff->rows[r].count; o++) {
			const struct diff_outcome *outcomes = diff->rows[r].outcomes;
			size_t verdict = 0;

			while (!finding_same_verdict(&outcomes[verdict].finding,
						     &outcomes[o].finding))
				verdict++;
			for (size_t i = 0; i < outcomes[o].count; i++)
				table[outcomes[o].reports[i] * width + r] = verdict + 1;
		}
	return table;
}

static void form_groups(struct diff *diff)
{
	auto_free size_t *behaviours = spell_behaviours(diff);
	size_t width = diff->of_kind[DIFF_VERDICT];

	for (size_t report = 0; report < diff->report_count; report++) {
		struct diff_group *group = NULL;

		for (size_t g = 0; g < diff->group_count && !group; g++)
			if (memcmp(behaviours + diff->groups[g].reports[0] * width,
				   behaviours + report * width, width * sizeof(*behaviours)) == 0)
				group = &diff->groups[g];
		if (!group)
			group = ARRAY_PUSH(diff->groups, diff->group_count);
		*ARRAY_PUSH(group->reports, group->count) = report;
	}
	qsort(diff->groups, diff->group_count, sizeof(*diff->groups), compare_groups);
	for (size_t g = 1; g < diff->group_count; g++)
		diff->groups[g].odd = diff->groups[0].count * 2 > diff->report_count;
}

int diff_finish(struct diff *diff, struct error *err)
{
	bool any_shared = false;

	for (struct diff_row *row = diff->rows; row < diff->rows + diff->row_count; row++) {
		qsort(row->outcomes, row->count, sizeof(*row->outcomes), compare_outcomes);
		row->kind = classify(row);
		diff->of_kind[row->kind]++;
		diff->partial += row->measured < diff->report_count;
		diff->unknown +=
			row->kind == DIFF_SAME && row->outcomes[0].finding.result == RESULT_UNKNOWN;
		any_shared |= row->measured > 1;
	}
	if (!any_shared)
		return error_set(err, 0, "no two of the reports hold the same probe");
	order_rows(diff);
	form_groups(diff);
	return 0;
}

bool diff_rows_alike(const struct diff_row *a, const struct diff_row *b)
{
	if (a->count != b->count)
		return false;
	for (size_t i = 0; i < a->count; i++) {
		const struct diff_outcome *x = &a->outcomes[i], *y = &b->outcomes[i];

		if (!same_outcome(&x->finding, &y->finding) || x->count != y->count ||
		    memcmp(x->reports, y->reports, x->count * sizeof(*x->reports)) != 0)
			return false;
	}
	return true;
}

void diff_free(struct diff *diff)
{
	for (size_t i = 0; i < diff->report_count; i++)
		free(diff->reports[i].name);
	for (size_t i = 0; i < diff->row_count; i++) {
		for (size_t o = 0; o < diff->rows[i].count; o++)
			free(diff->rows[i].outcomes[o].reports);
		free(diff->rows[i].outcomes);
	}
	for (size_t i = 0; i < diff->group_count; i++)
		free(diff->groups[i].reports);
	free(diff->reports);
	free(diff->rows);
	free(diff->groups);
	*diff = (struct diff){ 0 };
}
