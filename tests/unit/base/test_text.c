// SPDX-License-Identifier: 0BSD
/* Strings, sizes, escaping and saved text. */
#include "tests/unit/unit.h"

#include <string.h>

#include "base/escape.h"
#include "base/file.h"
#include "base/json.h"
#include "base/size.h"
#include "base/text.h"

TEST(sizes_read_as_people_write_them)
{
	static const struct {
		const char *text;
		uint64_t bytes;
	} good[] = { { "4096", 4096 }, { "512M", 512 * MIB },	{ " 512 MiB ", 512 * MIB },
		     { "1g", GIB },    { "1.5GB", 1536 * MIB }, { "7b", 7 } };
	static const char *const bad[] = { "", "M", "-1", "1.5", "1x", "1,5G", "99999999999T" };
	uint64_t bytes;

	for (size_t i = 0; i < ARRAY_LEN(good); i++) {
		assert_true(size_parse(good[i].text, &bytes));
		assert_int_equal(bytes, good[i].bytes);
	}
	for (size_t i = 0; i < ARRAY_LEN(bad); i++)
		assert_false(size_parse(bad[i], &bytes));
	assert_string_equal(size_format(1536 * MIB).text, "1.5 GiB");
}

TEST(any_bytes_become_harmless_text)
{
	uint64_t seed = 7;
	char raw[40];

	for (int round = 0; round < 5000; round++) {
		random_text(&seed, NULL, raw, sizeof(raw));
		auto_free char *shown = escape_terminal(raw);
		auto_free char *again = escape_terminal(shown);
		auto_json json_t *string = json_text(raw);

		assert_string_equal(shown, again);
		assert_null(strpbrk(shown, "\033\r\n\a\177"));
		assert_true(json_is_string(string));
	}
}

TEST(shell_words_stay_words)
{
	auto_free char *line = escape_command((char *[]){ "ls", "", "it's $(x)", "a'\n\\", NULL });

	assert_string_equal(line, "ls '' 'it'\\''s $(x)' $'a\\x27\\n\\\\'");
}

TEST(saved_text_reads_the_same_from_any_editor)
{
	static const struct {
		const char *bytes;
		size_t len;
	} forms[] = { { "\xef\xbb\xbfx\r\n\xc3\xa9", 8 },
		      { "x\r\xc3\xa9", 4 },
		      { "\xff\xfex\0\r\0\n\0\xe9\0", 10 },
		      { "\xfe\xff\0x\0\n\0\xe9", 8 } };

	for (size_t i = 0; i < ARRAY_LEN(forms); i++) {
		auto_strbuf struct strbuf text = { 0 };

		strbuf_add(&text, forms[i].bytes, forms[i].len);
		assert_int_equal(file_normalise(&text, NULL), 0);
		assert_string_equal(text.data, "x\n\xc3\xa9");
	}
}

TEST(paths_are_compared_by_component)
{
	assert_true(text_path_within("/usr/lib", "/usr/"));
	assert_true(text_path_within("/", "/"));
	assert_false(text_path_within("/usrlib", "/usr"));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(sizes_read_as_people_write_them),
		cmocka_unit_test(any_bytes_become_harmless_text),
		cmocka_unit_test(shell_words_stay_words),
		cmocka_unit_test(saved_text_reads_the_same_from_any_editor),
		cmocka_unit_test(paths_are_compared_by_component),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
