// SPDX-License-Identifier: 0BSD
/* The lessons, the journeys and the labs' recordings agree with the guide and the probes. */
#include "tests/unit/unit.h"

#include <string.h>

#include "base/alloc.h"
#include "base/names.h"
#include "base/strbuf.h"
#include "base/text.h"
#include "guide/labs/challenge.h"
#include "guide/lessons/overview.h"
#include "guide/template.h"

TEST(every_plane_has_a_whole_lesson)
{
	assert_string_equal(lessons_mistake() ?: "", "");
	for (enum plane plane = 0; plane < PLANE_COUNT; plane++) {
		const struct lesson *lesson = lesson_of(plane);

		assert_true(lesson->gist && lesson->idea && lesson->misreading &&
			    lesson->probes.count);
		for (size_t i = 0; i < lesson->probes.count; i++)
			assert_non_null(probe_asks(lesson->probes.items[i]));
	}
}

TEST(journeys_name_real_causes)
{
	const struct journey *journey;

	for (size_t i = 0; (journey = journey_at(i)); i++) {
		assert_in_range(journey->count, 1, OVERVIEW_MOST - journey_at(0)->count);
		assert_int_equal(template_check_conditions(journey->when ?: "", NULL), 0);
		for (const struct check *check = journey->checks;
		     check < journey->checks + journey->count; check++) {
			assert_true(check->asks && check->causes.count);
			assert_int_equal(template_check_conditions(check->when ?: "", NULL), 0);
			for (char **cause = check->causes.items; *cause; cause++) {
				auto_free char *id = xstrndup(*cause, strcspn(*cause, " "));

				assert_true(entry_find(id) || text_equal(id, "*"));
				assert_int_equal(
					template_check_conditions(*cause + strlen(id), NULL), 0);
			}
		}
	}
}

TEST(every_lab_has_its_own_name_and_real_predictions)
{
	const struct lab *lab;

	for (size_t i = 0; (lab = lab_at(i)); i++) {
		auto_strlist struct strlist choices = { 0 };

		assert_ptr_equal(lab_find(lab->name, NULL), lab);
		assert_int_equal(plane_from_name(lab->name), PLANE_NONE);
		assert_true(entry_produces(entry_find(lab->cause), lab->outcome));
		assert_false(text_among(lab->outcome, lab->decoys));
		lab_predictions(lab, &choices);
		for (size_t j = 1; j < choices.count; j++)
			assert_true(errno_from_name(choices.items[j]) ||
				    signal_from_name(choices.items[j]));
	}
}

TEST(every_lab_has_a_recording_that_can_be_drawn_and_played)
{
	const struct lab *lab;

	for (size_t i = 0; (lab = lab_at(i)); i++) {
		AUTO(challenge_free) struct challenge play = { 0 };
		const struct lab_report *report = &play.report;
		struct overview overview;

		assert_int_equal(lab_recording(lab, &play.report, NULL), 0);
		assert_true(report->recording && report->diagnosed && report->repaired);
		assert_non_null(strstr(report->call, lab->outcome));
		assert_true(overview_build(&report->diagnosis, &overview));
		assert_int_not_equal(overview.rows[overview.refusal].check->plane, PLANE_NONE);
		assert_true(report->clue_count >= 3);
		assert_true(challenge_name(&play, challenge_suspect(&play, lab->cause, NULL)));
	}
}

TEST(a_refusal_that_is_not_proven_clears_only_what_was_measured)
{
	struct candidate found[] = {
		{ .entry = entry_find("file-mode"), .standing = STANDING_LIKELY },
		{ .entry = entry_find("landlock-fs"), .standing = STANDING_LIKELY },
		{ .entry = entry_find("seccomp-errno"), .standing = STANDING_RULED_OUT },
	};
	struct diagnosis diagnosis = { .candidates = found, .candidate_count = ARRAY_LEN(found) };
	auto_strbuf struct strbuf fates = { 0 };
	struct overview overview;

	assert_false(overview_build(&diagnosis, &overview));
	for (size_t i = 0; i < ARRAY_LEN(found); i++)
		found[i].details.of[DETAIL_CALL] = "execve";
	assert_true(overview_build(&diagnosis, &overview));
	for (size_t i = 0; i < overview.count; i++)
		strbuf_join(&fates, " ", fate_name(overview.rows[i].fate));
	assert_string_equal(fates.data, "passed unknown unknown refused waits unknown");
}

TEST(a_call_without_a_journey_is_still_drawn)
{
	struct candidate found = { .entry = entry_find("cgroup-pids"),
				   .standing = STANDING_PROVEN,
				   .details.of[DETAIL_CALL] = "clone" };
	struct overview overview;

	assert_true(overview_build(
		&(struct diagnosis){ .candidates = &found, .candidate_count = 1 }, &overview));
	assert_int_equal(overview.count, 2);
	assert_int_equal(overview.rows[overview.refusal].plane, PLANE_RESOURCE);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(every_plane_has_a_whole_lesson),
		cmocka_unit_test(journeys_name_real_causes),
		cmocka_unit_test(every_lab_has_its_own_name_and_real_predictions),
		cmocka_unit_test(every_lab_has_a_recording_that_can_be_drawn_and_played),
		cmocka_unit_test(a_refusal_that_is_not_proven_clears_only_what_was_measured),
		cmocka_unit_test(a_call_without_a_journey_is_still_drawn),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
