// SPDX-License-Identifier: 0BSD
/* Compiles the little that every terminal in use understands, in the format of term(5). */
#include "tui/core/terminfo.h"

#include <curses.h>
#include <string.h>
#include <term.h>

#include "base/strbuf.h"
#include "base/text.h"

enum { MAGIC = 0432, ABSENT = -1 };

static const char flags[] = "am xenl msgr";

static const struct {
	const char *name;
	int value;
} numbers[] = { { "cols", 80 }, { "lines", 24 }, { "colors", 8 }, { "pairs", 64 } };

static const struct {
	const char *name, *value;
} strings[] = {
	{ "clear", "\033[H\033[J" },
	{ "cr", "\r" },
	{ "cup", "\033[%i%p1%d;%p2%dH" },
	{ "ed", "\033[J" },
	{ "el", "\033[K" },
	{ "bold", "\033[1m" },
	{ "rev", "\033[7m" },
	{ "sgr0", "\033[m" },
	{ "setaf", "\033[3%p1%dm" },
	{ "setab", "\033[4%p1%dm" },
	{ "op", "\033[39;49m" },
	{ "civis", "\033[?25l" },
	{ "cnorm", "\033[?25h" },
	{ "smcup", "\033[?1049h" },
	{ "rmcup", "\033[?1049l" },
};

static void add_short(struct strbuf *out, int value)
{
	const unsigned char little_endian[] = { value & 0xff, (value >> 8) & 0xff };

	strbuf_add(out, little_endian, sizeof(little_endian));
}

static int number_of(const char *name)
{
	for (size_t i = 0; i < ARRAY_LEN(numbers); i++)
		if (text_equal(numbers[i].name, name))
			return numbers[i].value;
	return ABSENT;
}

/* Adds the capability's string to `table`, and returns where. */
static int offset_of(const char *name, struct strbuf *table)
{
	int offset = (int)table->len;

	for (size_t i = 0; i < ARRAY_LEN(strings); i++) {
		if (text_equal(strings[i].name, name)) {
			strbuf_add(table, strings[i].value, strlen(strings[i].value) + 1);
			return offset;
		}
	}
	return ABSENT;
}

char *terminfo_fallback(void)
{
	auto_strbuf struct strbuf header = { 0 }, body = { 0 }, table = { 0 }, text = { 0 };
	int flag_count = 0, number_count = 0, string_count = 0;

	strbuf_add(&body, TERMINFO_FALLBACK_NAME, sizeof(TERMINFO_FALLBACK_NAME));
	for (; boolnames[flag_count]; flag_count++)
		strbuf_add(&body, &(char){ text_among(boolnames[flag_count], flags) }, 1);
	strbuf_add(&body, "", body.len % 2);
	for (; numnames[number_count]; number_count++)
		add_short(&body, number_of(numnames[number_count]));
	for (; strnames[string_count]; string_count++)
		add_short(&body, offset_of(strnames[string_count], &table));

	const int sizes[] = { MAGIC,	    sizeof(TERMINFO_FALLBACK_NAME),
			      flag_count,   number_count,
			      string_count, (int)table.len };
	for (size_t i = 0; i < ARRAY_LEN(sizes); i++)
		add_short(&header, sizes[i]);
	strbuf_add(&header, body.data, body.len);
	strbuf_add(&header, table.data, table.len);

	strbuf_puts(&text, "hex:");
	for (size_t i = 0; i < header.len; i++)
		strbuf_printf(&text, "%02X", (unsigned char)header.data[i]);
	return strbuf_take(&text);
}
