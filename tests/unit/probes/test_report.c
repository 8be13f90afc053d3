// SPDX-License-Identifier: 0BSD
/* Reports through JSON and back, damaged ones, and their summaries. */
#include <string.h>

#include "base/alloc.h"
#include "base/text.h"
#include "probes/report.h"
#include "tests/unit/unit.h"

static void fill_at_random(uint64_t *seed, struct probe_report *out)
{
	static const char alphabet[] = "ab 0\"\\{}\n\033";

	for (size_t i = 1 + random_below(seed, 30); i > 0; i--) {
		struct finding finding = {
			.plane = random_below(seed, PLANE_COUNT),
			.result = random_below(seed, 4),
			.errnum = (int)random_below(seed, 40),
			.signo = (int)random_below(seed, 32),
		};

		text_copy(finding.id, sizeof(finding.id),
			  probe_id(finding.plane, random_below(seed, probe_count(finding.plane))));
		random_text(seed, alphabet, finding.operation, sizeof(finding.operation));
		random_text(seed, alphabet, finding.value, sizeof(finding.value));
		random_text(seed, alphabet, finding.reason, sizeof(finding.reason));
		probe_report_add(out, &finding);
	}
	random_text(seed, alphabet, out->host, sizeof(out->host));
	out->environment.layers[random_below(seed, ENVIRONMENT_COUNT)].found = true;
}

static char *format(const struct probe_report *report)
{
	auto_json json_t *document = probe_report_to_json(report);

	return json_format(document, false);
}

TEST(any_report_survives_json)
{
	uint64_t seed = 7;

	for (int round = 0; round < 200; round++) {
		auto_probe_report struct probe_report report = { 0 }, back = { 0 };

		fill_at_random(&seed, &report);
		auto_free char *text = format(&report);
		assert_int_equal(probe_report_parse(text, &back, NULL), 0);
		auto_free char *again = format(&back);
		assert_string_equal(text, again);
	}
}

TEST(a_report_cut_anywhere_is_called_truncated)
{
	auto_probe_report struct probe_report report = { 0 };
	uint64_t seed = 11;

	fill_at_random(&seed, &report);
	auto_free char *text = format(&report);
	for (size_t len = 1; len < strlen(text) - 1; len += 1 + len / 500) {
		auto_free char *cut = xstrndup(text, len);
		struct probe_report back = { 0 };
		struct error err;

		assert_int_equal(probe_report_parse(cut, &back, &err), -1);
		if (!text_starts(err.text, "truncated"))
			fail_msg("cut at %zu: %s", len, err.text);
	}
}

TEST(a_damaged_report_is_read_whole_or_not_at_all)
{
	uint64_t seed = 13;

	for (int round = 0; round < 500; round++) {
		auto_probe_report struct probe_report report = { 0 }, back = { 0 };

		fill_at_random(&seed, &report);
		auto_free char *text = format(&report);
		text[random_below(&seed, strlen(text))] = (char)random_below(&seed, 256);
		int parsed = probe_report_parse(text, &back, NULL);
		assert_int_equal(back.count, parsed < 0 ? 0 : report.count);
	}
}

static void add(struct probe_report *report, const char *id, enum result result)
{
	auto_free char *plane = xstrndup(id, strcspn(id, "."));
	struct finding finding = { .plane = plane_from_name(plane), .result = result };

	text_copy(finding.id, sizeof(finding.id), id);
	probe_report_add(report, &finding);
}

TEST(a_plane_of_unknowns_is_no_pass_and_makes_no_claim)
{
	auto_probe_report struct probe_report report = { 0 };

	for (enum plane plane = 0; plane < PLANE_COUNT; plane++) {
		struct plane_summary summary;

		for (size_t i = 0; i < probe_count(plane); i++)
			add(&report, probe_id(plane, i), RESULT_UNKNOWN);
		probe_report_summarise(&report, plane, &summary);
		assert_int_equal(summary.result, RESULT_UNKNOWN);
	}
	auto_free char *headline = probe_report_headline(&report);
	assert_string_equal(headline, "");
}

TEST(the_headline_gives_the_bad_news_first)
{
	auto_probe_report struct probe_report report = { 0 };

	add(&report, "path.landlock.enforce", RESULT_ALLOWED);
	add(&report, "identity.mount.here", RESULT_DENIED);
	add(&report, "identity.mntns.create", RESULT_DENIED);
	add(&report, "identity.userns.create", RESULT_DENIED);
	assert_int_equal(report.findings[0].plane, PLANE_IDENTITY);

	auto_free char *headline = probe_report_headline(&report);
	assert_string_equal(
		headline,
		"You cannot mount or create namespaces here. You can still use Landlock.");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(any_report_survives_json),
		cmocka_unit_test(a_report_cut_anywhere_is_called_truncated),
		cmocka_unit_test(a_damaged_report_is_read_whole_or_not_at_all),
		cmocka_unit_test(a_plane_of_unknowns_is_no_pass_and_makes_no_claim),
		cmocka_unit_test(the_headline_gives_the_bad_news_first),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
