// SPDX-License-Identifier: 0BSD
/* Masking tokens, in strings and in streams. */
#include "tests/unit/unit.h"

#include <string.h>
#include <sys/param.h>

#include "base/redact.h"

/* In pieces, so that no scanner takes this file for a leak. */
#define BODY "a1B2c3D4e5F6g7H8i9J0"
#define ARMOUR(edge) "-----" edge " RSA PRIVATE KEY-----"

static const char *const cases[][2] = {
	{ "use ghp_" BODY ", then", "use [redacted], then" },
	{ "/v1/sk-ant-" BODY "/x", "/v1/[redacted]/x" },
	{ "\033[31mAKIA" BODY "\033[m", "\033[31m[redacted]\033[m" },
	{ "Authorization: Bearer " BODY, "Authorization: Bearer [redacted]" },
	{ "DB_PASSWORD=hunter22 x", "DB_PASSWORD=[redacted] x" },
	{ "DB_PASSWORD=p@ss!w0rd$ x", "DB_PASSWORD=[redacted] x" },
	{ "{\"api_key\": \"" BODY "\"}", "{\"api_key\": \"[redacted]\"}" },
	{ "https://ann:pw@example.org:80/", "https://ann:[redacted]@example.org:80/" },
	{ ARMOUR("BEGIN") "\n" BODY "\n" ARMOUR("END") "\nafter",
	  ARMOUR("BEGIN") "\n[redacted]\n" ARMOUR("END") "\nafter" },
	{ "task-" BODY " npm_config_user_agent_string sk-learn", NULL },
	{ "unexpected token: semicolon; max_tokens=1000000", NULL },
	{ "commit 65e903f65e903f65e903f65e903f65e903f65e90", NULL },
	{ "-----BEGIN CERTIFICATE-----\n" BODY "\n", NULL },
};

TEST(tokens_are_masked_and_lookalikes_are_not)
{
	for (size_t i = 0; i < ARRAY_LEN(cases); i++) {
		auto_free char *masked = redact_text(cases[i][0]);

		assert_string_equal(masked, cases[i][1] ?: cases[i][0]);
	}
}

TEST(a_stream_reads_the_same_however_it_is_split)
{
	uint64_t seed = 11;

	for (int round = 0; round < 2000; round++) {
		const char *const *pair = cases[round % ARRAY_LEN(cases)];
		auto_strbuf struct strbuf out = { 0 };
		struct redactor redactor = { 0 };

		for (size_t at = 0, len, end = strlen(pair[0]); at < end; at += len) {
			len = 1 + random_below(&seed, MIN(end - at, 9));
			redactor_feed(&redactor, pair[0] + at, len, &out);
		}
		redactor_finish(&redactor, &out);
		assert_string_equal(strbuf_text(&out), pair[1] ?: pair[0]);
	}
}

TEST(a_pause_shows_a_prompt_but_not_a_token)
{
	auto_strbuf struct strbuf out = { 0 };
	struct redactor redactor = { 0 };

	redactor_feed(&redactor, "$ ls", 4, &out);
	redactor_pause(&redactor, &out);
	assert_string_equal(strbuf_text(&out), "$ ls");
	redactor_feed(&redactor, " ghp_a1", 7, &out);
	redactor_pause(&redactor, &out);
	redactor_feed(&redactor, BODY, strlen(BODY), &out);
	redactor_finish(&redactor, &out);
	assert_string_equal(strbuf_text(&out), "$ ls [redacted]");
}

TEST(the_word_after_a_secret_option_is_masked)
{
	auto_free char *command =
		redact_command((char *[]){ "db", "--password", "pw", "go", NULL });

	assert_string_equal(command, "db --password '[redacted]' go");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(tokens_are_masked_and_lookalikes_are_not),
		cmocka_unit_test(a_stream_reads_the_same_however_it_is_split),
		cmocka_unit_test(a_pause_shows_a_prompt_but_not_a_token),
		cmocka_unit_test(the_word_after_a_secret_option_is_masked),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
