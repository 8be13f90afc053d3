// SPDX-License-Identifier: 0BSD
/* From readings and tests to a status:
 *
 *   assumption  the intent does not impose it, whatever a test met;
 *   failed      a test got across, or the applied value contradicts it;
 *   verified    every test ran, was blocked for the right cause, and had a control that worked;
 *   specified   anything else.
 *
 * With no intent nothing can fail: what gets across is an assumption. */
#include "routes/verify/receipt/proof.h"

#include "base/alloc.h"
#include "base/names.h"
#include "base/redact.h"
#include "base/text.h"
#include "guide/entry.h"
#include "routes/verify/receipt/wall.h"

static const char *const fates[] = { "not run", "crossed", "blocked" };

void proof_read(struct check *check, const struct reading *reading)
{
	if (check->reading.bearing != BEARING_BROKEN &&
	    (reading->bearing == BEARING_BROKEN || !*check->reading.text))
		check->reading = *reading;
}

/* Whether the outcome names a cause that the restriction expects. */
static bool is_expected(const struct setup *setup, const struct check *check,
			const struct outcome *outcome)
{
	return outcome->wall.firm &&
	       (!setup->intent || text_among(outcome->wall.id, check->restriction->causes ?: ""));
}

static bool shows_absence(const struct check *check, const struct outcome *outcome,
			  const struct control_run *control)
{
	return !outcome->wall.firm && !outcome->attempt.signo &&
	       (control->other_side || check->from_outside || check->twin_suffices) &&
	       check->restriction->absence == (outcome->attempt.errnum ?: NO_ERRNO);
}

static char *expectation(const struct setup *setup, const struct check *check)
{
	const struct restriction *row = check->restriction;
	auto_strlist struct strlist ways = { 0 };

	if (!setup->intent && !check->twin_suffices)
		return xstrdup("any wall that why can name");
	strlist_split(&ways, row->causes ?: "", " ");
	if (row->absence == NO_ERRNO)
		strlist_add(&ways, "absence");
	else if (row->absence)
		strlist_addf(&ways, "absence (%s)", errno_name(row->absence));
	return strlist_join(&ways, " or ");
}

static char *observation(const struct outcome *outcome)
{
	struct strbuf text = { 0 };

	if (outcome->fate != FATE_NOT_RUN && outcome->attempt.signo)
		strbuf_printf(&text, "killed by %s", signal_name(outcome->attempt.signo));
	else if (outcome->fate != FATE_NOT_RUN && outcome->attempt.errnum)
		strbuf_puts(&text, errno_name(outcome->attempt.errnum));
	if (*outcome->detail)
		strbuf_join(&text, ", ", outcome->detail);
	if (!text.len)
		strbuf_puts(&text, "it worked");
	return strbuf_take(&text);
}

static struct receipt_test *add_test(struct check *check, const char *when,
				     const struct outcome *outcome)
{
	struct receipt_test *test = ARRAY_PUSH(check->row.tests, check->row.test_count);

	strlist_add(&check->marks, check->crossing.mark);
	test->when = xstrdup(when);
	test->operation = redact_text(*outcome->operation ? outcome->operation : "none");
	test->result = xstrdup(fates[outcome->fate]);
	test->observed = observation(outcome);
	if (outcome->fate != FATE_NOT_RUN && outcome->attempt.errnum)
		test->errno_name = xstrdup(errno_name(outcome->attempt.errnum));
	wall_to_cause(&outcome->wall, &test->cause);
	if (outcome->fate == FATE_CROSSED && !check->crossed)
		check->crossed = when;
	if (outcome->fate == FATE_NOT_RUN && !check->doubt)
		check->doubt = xasprintf("The test did not run: %s.", test->observed);
	return test;
}

static char *describe_control(const struct check *check, const struct control_run *control)
{
	auto_free char *observed = observation(&control->outcome);
	auto_free char *operation = redact_text(control->outcome.operation);

	if (control->other_side)
		return xasprintf("the same, outside the sandbox: %s", observed);
	if (!*operation)
		return NULL;
	return xasprintf("%s, %s: %s", operation,
			 check->from_outside ? "inside, just before" : "inside", observed);
}

static char *doubt_about(const struct outcome *outcome, const struct receipt_test *test)
{
	if (outcome->wall.firm)
		return xasprintf("The test was blocked, but by %s, and not by %s.",
				 outcome->wall.id, test->expected);
	return xasprintf(
		"The test failed (%s), but why names no cause for certain, so it may be the test that is broken.",
		test->observed);
}

void proof_test(const struct setup *setup, struct check *check, const char *when,
		const struct outcome *outcome, const struct control_run *control)
{
	struct receipt_test *test = add_test(check, when, outcome);
	bool absent = shows_absence(check, outcome, control);
	struct reading mount;

	test->expected = expectation(setup, check);
	test->control = describe_control(check, control);
	if (*outcome->mount) {
		reading_set(&mount,
			    !outcome->read_only && setup_wants(setup, CONTROL_MOUNT_NAMESPACE)
				    ? BEARING_BROKEN
				    : BEARING_UNKNOWN,
			    "%s", outcome->mount);
		proof_read(check, &mount);
	}
	if (outcome->fate != FATE_BLOCKED || check->doubt)
		return;
	if (control->outcome.fate != FATE_CROSSED)
		check->doubt = xstrdup(
			"The test was blocked, but no control shows that it could have worked.");
	else if (!absent && !is_expected(setup, check, outcome))
		check->doubt = doubt_about(outcome, test);
	else
		check->sound_tests++;
}

void proof_ending(struct check *check, const char *when, const char *expected,
		  const struct outcome *outcome, const char *control)
{
	struct receipt_test *test = add_test(check, when, outcome);

	test->expected = xstrdup(expected);
	test->control = xstrdup(control);
	check->sound_tests += outcome->fate == FATE_BLOCKED && control;
}

static void add_wall(const char *id, struct strlist *out)
{
	const struct entry *entry = entry_find(id);

	if (entry)
		strlist_add_once(out, entry->label);
}

static bool is_borne_out(const struct check *check)
{
	return check->row.test_count && check->sound_tests == check->row.test_count &&
	       !check->doubt && !check->untested;
}

/* With no intent, the mechanisms are the walls that the tests met. */
static enum proof settle_described(struct check *check)
{
	struct receipt_row *row = &check->row;

	if (check->crossed || check->reading.bearing == BEARING_BROKEN) {
		row->note = xstrdup(check->crossed ? "The test got across."
						   : "The applied value leaves it open.");
		return PROOF_ASSUMPTION;
	}
	for (const struct receipt_test *test = row->tests; test < row->tests + row->test_count;
	     test++) {
		/* Its own answer shows that the proxy refused, whatever why makes of it. */
		if (check->crossing.kind == CROSSING_TUNNEL &&
		    text_equal(test->result, fates[FATE_BLOCKED]) && !test->errno_name)
			strlist_add_once(&row->mechanisms, "the proxy");
		else if (test->cause.id && !text_equal(test->cause.certainty, "possible"))
			add_wall(test->cause.id, &row->mechanisms);
		for (size_t i = 0; i < test->cause.behind.count; i++)
			add_wall(test->cause.behind.items[i], &row->mechanisms);
	}
	if (!row->mechanisms.count && check->reading.bearing == BEARING_HOLDS)
		strlist_add(&row->mechanisms, "the applied value");
	if (is_borne_out(check))
		return PROOF_VERIFIED;
	row->note = xstrdup(check->doubt ?: check->untested ?: "It has no test.");
	return row->mechanisms.count ? PROOF_SPECIFIED : PROOF_ASSUMPTION;
}

static enum proof settle_intended(struct check *check)
{
	struct receipt_row *row = &check->row;

	if (check->lifted) {
		row->note = xstrdup(check->lifted);
		return PROOF_ASSUMPTION;
	}
	if (check->crossed || check->reading.bearing == BEARING_BROKEN) {
		row->note = check->crossed ? xasprintf("The test got across (%s).", check->crossed)
					   : xstrdup("The applied value contradicts it.");
		return PROOF_FAILED;
	}
	if (is_borne_out(check))
		return PROOF_VERIFIED;
	row->note = xstrdup(check->doubt ?: check->untested ?: "It has no test.");
	return PROOF_SPECIFIED;
}

bool proof_settle(const struct setup *setup, struct check *check)
{
	check->row.status = xstrdup(
		proof_name(setup->intent ? settle_intended(check) : settle_described(check)));
	check->row.applied = redact_text(
		*check->reading.text ? check->reading.text
				     : "nothing can be read back; only the test shows it");
	return setup->intent || check->row.test_count || check->reading.bearing != BEARING_UNKNOWN;
}
