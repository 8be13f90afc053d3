// SPDX-License-Identifier: 0BSD
/* The parts of the TUI that need no terminal: decoding input, editing, quoting and wrapping. */
#include "tests/unit/unit.h"

#include <curses.h>
#include <string.h>

#include "base/escape.h"
#include "tui/core/input.h"
#include "tui/core/keys.h"
#include "tui/widgets/field.h"
#include "tui/widgets/prose.h"
#include "tui/widgets/table.h"
#include "tui/widgets/words.h"

/* The events of `bytes`, arriving `step` at a time: keys as numbers, pastes in <>. */
static char *decode(const char *bytes, size_t step, bool typing)
{
	AUTO(input_free) struct input input = { 0 };
	struct strbuf seen = { 0 };
	struct event event;

	for (bool quiet = false; !quiet;) {
		size_t len = strnlen(bytes, step);

		quiet = len == 0;
		strbuf_add(&input.pending, bytes, len);
		bytes += len;
		while (input_next(&input, quiet, typing, &event)) {
			if (event.paste)
				strbuf_printf(&seen, "<%s>", event.paste);
			else
				strbuf_printf(&seen, "%o ", event.key);
			free(event.paste);
		}
	}
	assert_int_equal(input_patience_ms(&input), -1);
	return strbuf_take(&seen);
}

TEST(keys_and_pastes_are_told_apart)
{
	static const struct {
		const char *bytes;
		bool typing;
		const char *events;
	} cases[] = {
		{ "\033[A\033OB\033[[A", false, "403 402 411 " },
		{ "\033", false, "33 " },
		{ "\033q", false, "33 161 " },
		{ "\033[1;5A", false, "0 " },
		{ "jjjjjjjjjjkk", false, "152 152 152 152 152 152 152 152 152 152 153 153 " },
		{ "EPERM", false, "<EPERM>" },
		{ "\033[31mdenied\033[m\r\nq", false, "<\033[31mdenied\033[m\nq>" },
		{ "\033[200~q\r\033[201~q", false, "<q\n>161 " },
		{ "\033[200~never ended", false, "<never ended>" },
		{ "ABC\r", true, "101 102 103 15 " },
		{ "ABC\rx", true, "<ABC\nx>" },
	};

	for (size_t i = 0; i < ARRAY_LEN(cases); i++) {
		auto_free char *events = decode(cases[i].bytes, SIZE_MAX, cases[i].typing);

		assert_string_equal(events, cases[i].events);
	}
}

TEST(a_bracketed_paste_is_whole_however_it_is_split)
{
	uint64_t seed = 1;

	for (int round = 0; round < 2000; round++) {
		auto_strbuf struct strbuf bytes = { 0 }, expected = { 0 };
		char text[40];

		random_text(&seed, "qx\033[20~\n\003", text, sizeof(text));
		strbuf_printf(&bytes, "\033[200~%s\033[201~", text);
		strbuf_printf(&expected, "<%s>", text);
		auto_free char *events = decode(bytes.data, 1 + random_below(&seed, 9), round % 2);
		assert_string_equal(events, expected.data);
	}
}

TEST(any_bytes_are_decoded_to_the_end)
{
	uint64_t seed = 2;

	for (int round = 0; round < 4000; round++) {
		char bytes[40];

		random_text(&seed, round % 2 ? "\033[O201~;mA\r" : NULL, bytes, sizeof(bytes));
		free(decode(bytes, 1 + random_below(&seed, 20), round % 3));
	}
}

TEST(no_key_has_two_meanings)
{
	for (enum request request = 1; request < REQUEST_COUNT; request++) {
		assert_non_null(bindings[request].name);
		assert_int_equal(request_from_key(bindings[request].keys[0]), request);
		if (bindings[request].keys[1])
			assert_int_equal(request_from_key(bindings[request].keys[1]), request);
	}
}

TEST(a_field_edits_whole_characters)
{
	AUTO(field_free) struct field field = { 0 };
	const int keys[] = { KEY_LEFT, KEY_BACKSPACE, KEY_HOME, KEY_DC, '>', KEY_END, '!' };

	assert_true(field_insert(&field, "\u00e4b\nc\u20acd\n"));
	for (size_t i = 0; i < ARRAY_LEN(keys); i++)
		assert_true(field_key(&field, keys[i]));
	assert_string_equal(field.text.data, ">b cd!");
	field_key(&field, CONTROL('w'));
	assert_string_equal(field.text.data, ">b ");
	assert_false(field_key(&field, KEY_UP));
}

TEST(a_field_joins_continued_lines)
{
	AUTO(field_free) struct field field = { 0 };

	assert_true(field_insert(&field, "mount \\\n\t-t tmp\\\nfs a\\ b\n"));
	assert_string_equal(field.text.data, "mount  -t tmpfs a\\ b");
}

TEST(a_command_needs_a_shell_only_for_a_shells_syntax)
{
	static const char *const cases[][2] = {
		{ " mount  -t tmpfs 'a b' \"\" c\\ d x=1", "mount|-t|tmpfs|a b||c d|x=1" },
		{ "echo '$HOME; *'", "echo|$HOME; *" },
		{ "echo \"$HOME\"", "sh|-c|echo \"$HOME\"" },
		{ "A=1 env", "sh|-c|A=1 env" },
		{ "ls ~", "sh|-c|ls ~" },
	};

	for (size_t i = 0; i < ARRAY_LEN(cases); i++) {
		auto_strlist struct strlist argv = { 0 };

		assert_int_equal(words_command(cases[i][0], &argv, NULL), 0);
		auto_free char *joined = strlist_join(&argv, "|");
		assert_string_equal(joined, cases[i][1]);
	}
	assert_int_equal(words_command("echo 'a", &(struct strlist){ 0 }, NULL), -1);
}

TEST(quoted_words_are_read_back)
{
	uint64_t seed = 3;

	for (int round = 0; round < 2000; round++) {
		auto_strlist struct strlist words = { 0 };
		char first[12], second[12];

		random_text(&seed, "a '\"\\$*~#=", first, sizeof(first));
		random_text(&seed, "a '\"\\$*~#=", second, sizeof(second));
		auto_free char *line = escape_command((char *[]){ first, second, NULL });
		assert_int_equal(words_split(line, &words, NULL), 0);
		assert_int_equal(words.count, 2);
		assert_string_equal(words.items[0], first);
		assert_string_equal(words.items[1], second);
	}
}

static void add_without_spaces(struct strbuf *out, const char *text)
{
	for (; *text; text++)
		strbuf_add(out, text, *text != ' ');
}

TEST(wrapping_fits_and_loses_nothing)
{
	uint64_t seed = 4;

	for (int round = 0; round < 1000; round++) {
		auto_strbuf struct strbuf before = { 0 }, after = { 0 };
		auto_prose struct prose prose = { 0 };
		int columns = 20 + (int)random_below(&seed, 100);
		char text[300];

		random_text(&seed, round % 2 ? "abcd  " : NULL, text, sizeof(text));
		prose_fieldf(&prose, INK_BOLD, "DO", "%s", text);
		auto_prose struct prose wrapped = prose_wrap(&prose, columns);
		for (size_t i = 0; i < wrapped.count; i++) {
			int width = wrapped.indent + draw_width(wrapped.paragraphs[i].text);

			assert_true(width <= columns && width <= PROSE_COLUMNS);
			add_without_spaces(&after, wrapped.paragraphs[i].text);
		}
		auto_free char *shown = draw_escape(text);
		add_without_spaces(&before, shown);
		assert_string_equal(strbuf_text(&after), strbuf_text(&before));
	}
}

TEST(output_loses_only_its_decoration)
{
	static const char data[] = "\033[1;31mred\033[m\r\n10%\r99%\na\tb\0\033]0;x";
	auto_prose struct prose prose = { 0 };

	prose_output(&prose, data, sizeof(data) - 1);
	assert_int_equal(prose.count, 3);
	assert_string_equal(prose.paragraphs[0].text, "red");
	assert_string_equal(prose.paragraphs[1].text, "99%");
	assert_string_equal(prose.paragraphs[2].text, "a       b\\x00\033]0;x");
}

TEST(the_selection_follows_its_row)
{
	AUTO(table_free) struct table table = { 0 };

	table_add(&table, "a", 0);
	table_add(&table, "b", 1);
	assert_true(table_select(&table, "b"));
	table_clear(&table);
	table_add(&table, "b", 7);
	table_add(&table, "c", 8);
	assert_int_equal(table_selected(&table)->tag, 7);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(keys_and_pastes_are_told_apart),
		cmocka_unit_test(a_bracketed_paste_is_whole_however_it_is_split),
		cmocka_unit_test(any_bytes_are_decoded_to_the_end),
		cmocka_unit_test(no_key_has_two_meanings),
		cmocka_unit_test(a_field_edits_whole_characters),
		cmocka_unit_test(a_field_joins_continued_lines),
		cmocka_unit_test(a_command_needs_a_shell_only_for_a_shells_syntax),
		cmocka_unit_test(quoted_words_are_read_back),
		cmocka_unit_test(wrapping_fits_and_loses_nothing),
		cmocka_unit_test(output_loses_only_its_decoration),
		cmocka_unit_test(the_selection_follows_its_row),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
