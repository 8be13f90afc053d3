// SPDX-License-Identifier: 0BSD
/* The guide check: what every entry must have, and what must hold between entries. */
#include "tests/unit/unit.h"

#include <string.h>

#include "base/embedded.h"
#include "base/names.h"
#include "base/text.h"
#include "guide/action.h"
#include "guide/template.h"
#include "probes/discriminators/discriminator.h"

static const struct entry *after(const struct entry *entry)
{
	return entry_at(entry - entry_at(0) + 1);
}

TEST(every_file_parses)
{
	size_t count = 0;

	for (const struct embedded *file = embedded_files; file->path; file++) {
		AUTO(entry_free) struct entry entry = { 0 };
		struct error err;

		if (!text_starts(file->path, "guide/entries/"))
			continue;
		if (entry_parse(file->path, file->data, &entry, &err) < 0)
			fail_msg("%s", err.text);
		/* inih would take the rest of such a line for a comment. */
		if (strstr(file->data, " ;"))
			fail_msg("%s has a space before a semicolon", file->path);
		count++;
	}
	assert_int_equal(count, entry_count());
}

TEST(no_id_dangles)
{
	for (const struct entry *entry = entry_at(0); entry; entry = after(entry)) {
		for (size_t i = 0; i < entry->rivals.count; i++) {
			const struct entry *rival = entry_find(entry->rivals.items[i]);

			if (!rival || rival == entry)
				fail_msg("%s: bad rival %s", entry->id, entry->rivals.items[i]);
		}
	}
}

TEST(errnos_are_names)
{
	for (const struct entry *entry = entry_at(0); entry; entry = after(entry)) {
		auto_strlist struct strlist names = { 0 };

		strlist_split(&names, entry->errnos, " ");
		for (size_t i = 0; i < names.count; i++)
			if (!errno_from_name(names.items[i]) && !signal_from_name(names.items[i]))
				fail_msg("%s: unknown errno %s", entry->id, names.items[i]);
	}
}

TEST(every_entry_can_be_reached)
{
	for (const struct entry *entry = entry_at(0); entry; entry = after(entry))
		if (!entry->seen.count || (entry->discriminator && !*entry->errnos))
			fail_msg("%s: no symptom leads here", entry->id);
}

TEST(every_discriminator_exists)
{
	/* not-confinement is what the engine concludes when all of them find nothing. */
	for (const struct entry *entry = entry_at(0); entry; entry = after(entry))
		if (entry->discriminator && entry->plane != PLANE_NONE &&
		    !discriminator_find(entry->discriminator))
			fail_msg("%s: no such discriminator", entry->id);
}

TEST(any_two_entries_can_be_told_apart)
{
	for (const struct entry *a = entry_at(0); a; a = after(a))
		for (const struct entry *b = after(a); b; b = after(b))
			if (text_equal(a->discriminator, b->discriminator) ||
			    text_equal(a->question, b->question) || text_equal(a->label, b->label))
				fail_msg("nothing separates %s from %s", a->id, b->id);
}

static void check_fix(const char *id, const struct fix *fix)
{
	auto_strlist struct strlist keys = { 0 };
	struct error err;

	strlist_split(&keys, fix->key, " ");
	for (size_t i = 0; i < keys.count; i++)
		if (!text_among(keys.items[i], "any cost avoid verify launch") &&
		    !text_equal(advice_runtime_find(keys.items[i]), keys.items[i]))
			fail_msg("%s: unknown runtime %s", id, keys.items[i]);
	if (text_equal(fix->key, "verify") ? !fix->lines.count : !*fix->text)
		fail_msg("%s: '%s' is empty", id, fix->key);
	if (template_check(fix->text, &err) < 0 || template_check_conditions(fix->when, &err) < 0)
		fail_msg("%s: %s", id, err.text);
	for (size_t i = 0; i < fix->lines.count; i++)
		if (template_check(fix->lines.items[i], &err) < 0)
			fail_msg("%s: %s", id, err.text);
}

TEST(templates_are_sound)
{
	for (const struct entry *entry = entry_at(0); entry; entry = after(entry)) {
		assert_int_equal(template_check(entry->title, NULL), 0);
		for (size_t i = 0; i < entry->fix_count; i++)
			check_fix(entry->id, &entry->fixes[i]);
	}
}

/* With nothing measured, and with each detail in turn set to each value that a condition names. */
static void check_actions(const struct entry *entry, const struct details *details)
{
	for (size_t i = 0; advice_runtime(i); i++) {
		AUTO(advice_free) struct advice advice = { 0 };

		advice_build(entry, details, advice_runtime(i), &advice);
		if (!advice.count || !advice.actions[0].chosen)
			fail_msg("%s has no action for %s", entry->id, advice_runtime(i));
		if (entry->discriminator && (!advice.cost || !advice.avoid))
			fail_msg("%s lacks a cost, or what to avoid", entry->id);
	}
}

TEST(every_cause_has_an_action)
{
	for (const struct entry *entry = entry_at(0); entry; entry = after(entry)) {
		auto_strlist struct strlist values = { 0 };

		check_actions(entry, &(struct details){ 0 });
		for (size_t i = 0; i < entry->fix_count; i++)
			strlist_split(&values, entry->fixes[i].when, " !=|");
		for (size_t i = 0; i < values.count * DETAIL_COUNT; i++) {
			struct details details = { 0 };

			details.of[i % DETAIL_COUNT] = values.items[i / DETAIL_COUNT];
			check_actions(entry, &details);
		}
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(every_file_parses),
		cmocka_unit_test(no_id_dangles),
		cmocka_unit_test(errnos_are_names),
		cmocka_unit_test(every_entry_can_be_reached),
		cmocka_unit_test(every_discriminator_exists),
		cmocka_unit_test(any_two_entries_can_be_told_apart),
		cmocka_unit_test(templates_are_sound),
		cmocka_unit_test(every_cause_has_an_action),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
