// SPDX-License-Identifier: 0BSD
/* How a shell's script is skimmed. */
#include "probes/history/script.h"
#include "tests/unit/unit.h"

static void test_stances(UNUSED void **state)
{
	static const struct {
		const char *script;
		enum script_stance stance;
	} rows[] = {
		{ "chown 1 data", SCRIPT_STOPS },
		{ "cd data && chown 1 .", SCRIPT_STOPS },
		{ "#!/bin/sh\nset -eu\n# chown || true\nchown 1 data\nexec app\n", SCRIPT_STOPS },
		{ "chown 1 data; test -n \"$TOKEN\"", SCRIPT_MAY_GO_ON },
		{ "chown 1 data || exit", SCRIPT_MAY_GO_ON },
		{ "chown 1 data || { echo no; exit 1; }", SCRIPT_MAY_GO_ON },
		{ "chown 1 data || status=1; exit $status", SCRIPT_MAY_GO_ON },
		{ "chown 1 a || true; chown 1 b", SCRIPT_MAY_GO_ON },
		{ "fchown 1 a || true; $tool 1 b", SCRIPT_MAY_GO_ON },
		{ "chown 1 data ||", SCRIPT_MAY_GO_ON },
		{ "", SCRIPT_MAY_GO_ON },
		{ "/bin/chown 1 data || :; exit 1", SCRIPT_IGNORES },
		{ "said=$(chown 1 data) || said=none; exit 1", SCRIPT_IGNORES },
		{ "trap 'chown 1 data' EXIT\nmake", SCRIPT_IGNORES },
	};

	for (size_t i = 0; i < ARRAY_LEN(rows); i++)
		if (script_skim(rows[i].script, false, "chown") != rows[i].stance)
			fail_msg("%s", rows[i].script);
}

int main(void)
{
	const struct CMUnitTest tests[] = { cmocka_unit_test(test_stances) };

	return cmocka_run_group_tests(tests, NULL, NULL);
}
