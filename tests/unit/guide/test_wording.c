// SPDX-License-Identifier: 0BSD
/* What counts as naming a file or a topic: a chance likeness must not. */
#include "tests/unit/unit.h"

#include "guide/engine/wording.h"

static void a_file_is_quoted_only_by_its_own_name(UNUSED void **state)
{
	static const struct {
		const char *text, *path;
		bool quoted;
	} samples[] = {
		{ "tool: cannot open 'a.ini'", "/etc/app/a.ini", true },
		{ "tool: cannot open app/a.ini.", "/etc/app/a.ini", true },
		{ "tool: cannot open ./a.ini", "/etc/app/a.ini", true },
		{ "tool: cannot open ‘app//a.ini’", "/etc/app/a.ini", true },
		{ "tool: cannot open app/a.ini", "a.ini", true },
		{ "tool: other/a.ini or app/a.ini", "/etc/app/a.ini", true },
		{ "tool: tool: Permission denied", "/var/lib/tool", true },
		{ "a.ini: Permission denied", "/etc/app/a.ini", true },
		{ "tool: other/a.ini: line 1", "/etc/app/a.ini", false },
		{ "tool: no input", "/var/lib/tool", false },
		{ "first\ntool: no input", "/var/lib/tool", false },
		{ "tool: a.c:3: no input", "/var/lib/a", false },
		{ "tool: data.ini", "a.ini", false },
		{ "tool: anything", "", false },
		{ "tool: anything", NULL, false },
	};

	for (size_t i = 0; i < ARRAY_LEN(samples); i++)
		if (wording_quotes(samples[i].text, samples[i].path, "tool") != samples[i].quoted)
			fail_msg("misread: %s", samples[i].text);
}

static void a_topic_starts_a_word(UNUSED void **state)
{
	assert_true(wording_mentions("error Mounting /proc", "bind|mount"));
	assert_false(wording_mentions("the amount is too small", "bind|mount"));
	assert_true(wording_says("the amount is too small", "bind|mount"));
	assert_true(wording_says_unable("x: Failed to bind mount", "mount"));
	assert_false(wording_says_unable("cannot go on without a name for the mount", "mount"));
}

static void a_traceback_does_not_blame_the_input(UNUSED void **state)
{
	assert_true(wording_blames_input("  in main\ncannot parse the count\n"));
	assert_false(wording_blames_input("  in parse_args\nRuntimeError: no workspace\n"));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_file_is_quoted_only_by_its_own_name),
		cmocka_unit_test(a_topic_starts_a_word),
		cmocka_unit_test(a_traceback_does_not_blame_the_input),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
