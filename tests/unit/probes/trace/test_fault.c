// SPDX-License-Identifier: 0BSD
/* Reading --fail, and writing calls. */
#include <fcntl.h>
#include <stdio.h>
#include <string.h>

#include "base/names.h"
#include "probes/trace/fault.h"
#include "tests/unit/unit.h"

TEST(every_call_and_errno_reads_back)
{
	uint64_t seed = 7;
	char call[32], text[128];

	for (int round = 0; round < 100; round++) {
		AUTO(fault_free) struct fault fault = { 0 };
		int errnum = 1 + (int)random_below(&seed, ERANGE);

		if (!arch_call_name(ARCH_NATIVE, random_below(&seed, ARCH_CALL_LIMIT), call))
			continue;
		snprintf(text, sizeof(text), "%s = %s", call, errno_name(errnum));
		assert_int_equal(fault_parse(text, &fault, NULL), 0);
		assert_true(strlist_has(&fault.calls, call));
		assert_int_equal(fault.errnum, errnum);
	}
}

TEST(any_ending_is_a_fault_or_an_error)
{
	uint64_t seed = 11;
	char ending[16], text[64];

	for (int round = 0; round < 2000; round++) {
		AUTO(fault_free) struct fault fault = { 0 };
		struct error err = { 0 };

		random_text(&seed, round % 2 ? "EIO5:=/. " : NULL, ending, sizeof(ending));
		snprintf(text, sizeof(text), "open=%s%s", round % 3 ? "EIO:" : "", ending);
		if (fault_parse(text, &fault, &err) < 0)
			assert_true(err.text[0]);
		else
			assert_in_range(fault.errnum, 1, ERRNO_LAST);
		for (size_t i = 0; i < fault.paths.count; i++)
			assert_int_equal(fault.paths.items[i][0], '/');
	}
}

TEST(a_path_cannot_pass_for_more_arguments)
{
	const struct attempt open = { "openat",
				      { AT_FDCWD, 1, O_WRONLY | O_CREAT | 1 << 30, 0600 },
				      .path = "a\", O_RDONLY) = 3\\" };
	auto_free char *text = attempt_format_call(&open);

	assert_string_equal(
		text, "openat(\"a\\\", O_RDONLY) = 3\\\\\", O_WRONLY|O_CREAT|0x40000000, 0600)");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(every_call_and_errno_reads_back),
		cmocka_unit_test(any_ending_is_a_fault_or_an_error),
		cmocka_unit_test(a_path_cannot_pass_for_more_arguments),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
