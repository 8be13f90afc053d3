// SPDX-License-Identifier: 0BSD
/* Lays a diagnosis over the journey of its call. */
#include "guide/lessons/overview.h"

#include <stdio.h>
#include <string.h>

#include "base/text.h"
#include "guide/template.h"

static bool holds(const char *conditions, const struct candidate *candidate)
{
	return !conditions || template_holds(conditions, &candidate->details);
}

static bool is_behind(const struct check *check, const struct candidate *candidate)
{
	size_t len = strlen(candidate->entry->id);

	for (size_t i = 0; i < check->causes.count; i++) {
		const char *cause = check->causes.items[i];

		if (*cause == '*' || (text_starts(cause, candidate->entry->id) &&
				      strchr(" ", cause[len]) && holds(cause + len, candidate)))
			return true;
	}
	return false;
}

/* The first row that can give this cause, or overview->count. */
static size_t row_of(const struct overview *overview, const struct candidate *candidate)
{
	size_t row = 0;

	while (row < overview->count && !is_behind(overview->rows[row].check, candidate))
		row++;
	return row;
}

static void add_rows(const struct journey *journey, const struct candidate *wall,
		     struct overview *out)
{
	for (const struct check *check = journey->checks; check < journey->checks + journey->count;
	     check++)
		if (holds(check->when, wall) && out->count < OVERVIEW_MOST)
			out->rows[out->count++] =
				(struct overview_row){ .check = check, .plane = check->plane };
}

static bool choose_journey(const struct candidate *wall, struct overview *out)
{
	const struct journey *journey;

	for (size_t i = 1; (journey = journey_at(i)); i++) {
		if (!holds(journey->when, wall))
			continue;
		*out = (struct overview){ 0 };
		add_rows(journey_at(0), wall, out);
		add_rows(journey, wall, out);
		out->refusal = row_of(out, wall);
		if (out->refusal < out->count)
			return true;
	}
	return false;
}

static enum fate fate_of(const struct overview *overview, size_t row)
{
	const struct candidate *own = overview->rows[row].candidate,
			       *wall = overview->rows[overview->refusal].candidate;

	if (row == overview->refusal)
		return FATE_REFUSED;
	if (own && own->standing >= STANDING_LIKELY)
		return FATE_WAITS;
	if (wall->standing == STANDING_PROVEN)
		return row < overview->refusal ? FATE_PASSED : FATE_NOT_REACHED;
	return row < overview->refusal && own && own->standing == STANDING_RULED_OUT ? FATE_PASSED
										     : FATE_UNKNOWN;
}

bool overview_build(const struct diagnosis *diagnosis, struct overview *out)
{
	const struct candidate *wall = diagnosis->candidate_count ? diagnosis->candidates : NULL;

	if (!wall || !candidate_is_cause(wall) || wall->entry->plane == PLANE_NONE ||
	    !wall->details.of[DETAIL_CALL] || !choose_journey(wall, out))
		return false;
	/* They are sorted, so each row gets its strongest. */
	for (const struct candidate *each = wall; each < wall + diagnosis->candidate_count;
	     each++) {
		size_t row = row_of(out, each);

		if (row < out->count && !out->rows[row].candidate &&
		    text_equal(each->details.of[DETAIL_CALL], wall->details.of[DETAIL_CALL]))
			out->rows[row].candidate = each;
	}
	for (size_t row = 0; row < out->count; row++)
		out->rows[row].fate = fate_of(out, row);
	if (out->rows[out->refusal].plane == PLANE_NONE)
		out->rows[out->refusal].plane = wall->entry->plane;
	return true;
}

const char *fate_name(enum fate fate)
{
	static const char *const names[] = {
		[FATE_UNKNOWN] = "unknown",	    [FATE_PASSED] = "passed",
		[FATE_REFUSED] = "refused",	    [FATE_WAITS] = "waits",
		[FATE_NOT_REACHED] = "not reached",
	};

	return names[fate];
}

struct overview_text overview_text(const struct overview *overview, size_t row)
{
	const struct overview_row *at = &overview->rows[row];
	const char *way = row < overview->refusal    ? " | "
			  : row == overview->refusal ? "=X="
						     : " : ";
	struct overview_text out = { .ink = INK_PLAIN };

	snprintf(out.check, sizeof(out.check), "%s %c %s", way,
		 at->plane == PLANE_NONE ? ' ' : plane_letter(at->plane), at->check->label);
	if (at->fate == FATE_REFUSED && at->candidate->standing == STANDING_PROVEN) {
		snprintf(out.fate, sizeof(out.fate), "! REFUSED: %s", at->candidate->entry->label);
		out.ink = INK_ALARM;
	} else if (at->fate == FATE_REFUSED || at->fate == FATE_WAITS) {
		snprintf(out.fate, sizeof(out.fate), "- %s (%s): %s",
			 at->fate == FATE_WAITS ? "refuses too" : "REFUSED",
			 standing_name(at->candidate->standing), at->candidate->entry->label);
		out.ink = INK_REFUSED;
	} else {
		snprintf(out.fate, sizeof(out.fate), "%c %s",
			 at->fate == FATE_PASSED    ? '+'
			 : at->fate == FATE_UNKNOWN ? '?'
						    : '.',
			 fate_name(at->fate));
		out.ink = at->fate == FATE_PASSED    ? INK_GOOD
			  : at->fate == FATE_UNKNOWN ? INK_UNKNOWN
						     : INK_PLAIN;
	}
	return out;
}

void overview_draw(const struct overview *overview, struct passage *out)
{
	for (size_t row = 0; row < overview->count; row++) {
		struct overview_text text = overview_text(overview, row);

		passage_add(out, text.ink, NULL, "  %-28s%s", text.check, text.fate);
	}
}

json_t *overview_to_json(const struct overview *overview)
{
	json_t *rows = json_array();

	for (const struct overview_row *row = overview->rows;
	     row < overview->rows + overview->count; row++) {
		const struct candidate *cause = row->fate == FATE_REFUSED || row->fate == FATE_WAITS
							? row->candidate
							: NULL;

		json_array_append_new(
			rows,
			json_pack("{s:s, s:s, s:s, s:s, s:s?, s:s?}", "check", row->check->label,
				  "plane", plane_name(row->plane), "asks", row->check->asks, "fate",
				  fate_name(row->fate), "cause", cause ? cause->entry->id : NULL,
				  "certainty", cause ? standing_name(cause->standing) : NULL));
	}
	return rows;
}
