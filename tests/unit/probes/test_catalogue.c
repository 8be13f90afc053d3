// SPDX-License-Identifier: 0BSD
/* The probe tables hold together, and every probe leads to the guide. */
#include <string.h>

#include "base/text.h"
#include "guide/entry.h"
#include "guide/reading.h"
#include "probes/planes/table.h"
#include "tests/unit/unit.h"

static void each_probe(void (*check)(const struct probe_group *group, const struct probe *probe))
{
	for (const struct probe_group *const *group = probe_groups; *group; group++)
		for (size_t i = 0; i < (*group)->count; i++)
			check(*group, &(*group)->probes[i]);
}

static void check_names(const struct probe_group *group, const struct probe *probe)
{
	assert_true(text_starts(probe->id, plane_name(group->plane)));
	assert_true(strlen(probe->id) < sizeof((struct finding){ 0 }.id));
	assert_true(text_ends(probe->asks, "?"));
	/* The first row with this id is this row. */
	assert_ptr_equal(probe_asks(probe->id), probe->asks);
}

TEST(ids_are_unique_and_name_their_plane)
{
	size_t total = 0;

	each_probe(check_names);
	for (enum plane plane = 0; plane < PLANE_COUNT; plane++) {
		assert_non_null(probe_id(plane, probe_count(plane) - 1));
		assert_null(probe_id(plane, probe_count(plane)));
		total += probe_count(plane);
	}
	assert_true(total >= 150);
}

static size_t count_stages_before(const struct probe_group *own, const struct probe *probe)
{
	size_t found = 0;

	for (const struct probe_group *const *group = probe_groups; *group; group++) {
		bool same_child = *group == own ||
				  (own->kind != GROUP_ALONE && (*group)->kind != GROUP_ALONE);

		for (size_t i = 0; i < (*group)->count; i++) {
			if (&(*group)->probes[i] == probe)
				return found;
			found += same_child && text_among((*group)->probes[i].id, probe->needs);
		}
	}
	return found;
}

static void check_needs(const struct probe_group *group, const struct probe *probe)
{
	auto_strlist struct strlist needs = { 0 };

	if (!probe->needs)
		return;
	strlist_split(&needs, probe->needs, " ");
	if (count_stages_before(group, probe) != needs.count)
		fail_msg("%s needs what does not run before it in its child", probe->id);
}

/* A mistyped need would be ignored, and a mount would then be made outside a private namespace. */
TEST(every_need_is_an_earlier_stage_of_the_same_child)
{
	each_probe(check_needs);
}

static void check_reading(const struct probe_group *group, const struct probe *probe)
{
	static const int errnos[] = { 0,      EPERM,  EACCES, ENOSYS,	   EROFS,
				      ENOSPC, EINVAL, ENOENT, ENETUNREACH, EFBIG };
	struct finding finding = { .plane = group->plane };

	text_copy(finding.id, sizeof(finding.id), probe->id);
	for (size_t i = 0; i < ARRAY_LEN(errnos); i++) {
		auto_strlist struct strlist entries = { 0 };

		finding.errnum = errnos[i];
		finding.result = errnos[i] ? RESULT_DENIED : RESULT_ALLOWED;
		reading_for_finding(&finding, false, &entries);
		if (!entries.count)
			fail_msg("%s leads to no entry", probe->id);
		for (size_t k = 0; k < entries.count; k++)
			if (!entry_find(entries.items[k]))
				fail_msg("%s leads to %s, no entry", probe->id, entries.items[k]);
	}
}

TEST(every_probe_leads_to_entries_that_exist)
{
	each_probe(check_reading);
}

TEST(a_named_probe_brings_its_stages_and_a_foreign_id_is_unknown)
{
	auto_probe_report struct probe_report report = { 0 };

	probe_named((const char *const[]){ "device.null.write", "no.such", NULL }, &report);
	assert_int_equal(report.count, 4);
	assert_true(probe_report_allows(&report, "device.null.node"));
	assert_true(probe_report_allows(&report, "device.null.write"));
	assert_int_equal(probe_report_find(&report, "no.such")->result, RESULT_UNKNOWN);
}

TEST(the_epoch_is_steady_and_made_of_real_probes)
{
	struct epoch first, second;

	for (const char *const *id = epoch_canaries; *id; id++)
		assert_non_null(probe_asks(*id));
	epoch_read(&first);
	epoch_read(&second);
	assert_string_equal(first.id, second.id);
	assert_null(epoch_moved(&first, &second));
	second.canaries[0]++;
	assert_non_null(strstr(epoch_moved(&first, &second), "live check"));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(ids_are_unique_and_name_their_plane),
		cmocka_unit_test(every_need_is_an_earlier_stage_of_the_same_child),
		cmocka_unit_test(every_probe_leads_to_entries_that_exist),
		cmocka_unit_test(a_named_probe_brings_its_stages_and_a_foreign_id_is_unknown),
		cmocka_unit_test(the_epoch_is_steady_and_made_of_real_probes),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
