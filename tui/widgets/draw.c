// SPDX-License-Identifier: 0BSD
/* Text, rules and inks. */
#include "tui/widgets/draw.h"

#include <curses.h>
#include <string.h>
#include <wchar.h>
#include <wctype.h>

#include "base/alloc.h"
#include "base/escape.h"
#include "base/strbuf.h"

void draw_use_colour(void)
{
	if (!has_colors() || start_color() == ERR)
		return;
	short background = use_default_colors() == OK ? -1 : COLOR_BLACK;
	init_pair(INK_ALARM, COLOR_RED, background);
	init_pair(INK_REFUSED, COLOR_YELLOW, background);
	init_pair(INK_GOOD, COLOR_GREEN, background);
	init_pair(INK_UNKNOWN, COLOR_CYAN, background);
}

static attr_t attributes(enum ink ink)
{
	attr_t weight = ink == INK_BOLD || ink == INK_ALARM ? A_BOLD : A_NORMAL;

	return COLOR_PAIRS > 0 && ink > INK_BOLD ? weight | COLOR_PAIR(ink) : weight;
}

const char *draw_glyph(const char *unicode, const char *ascii)
{
	return MB_CUR_MAX > 1 ? unicode : ascii;
}

/* Returns the first character's length, and in `width` its columns: -1 if it cannot be shown, or
 * would be invisible. */
static size_t measure(const char *text, int *width)
{
	uint32_t code = (unsigned char)*text;
	size_t len = code < 0x80 ? 1 : utf8_decode(text, &code);

	*width = code < 0x80 ? 1 : len && MB_CUR_MAX > 1 ? wcwidth((wchar_t)code) : -1;
	if (*width == 0 && !iswctype(code, wctype("combining")))
		*width = -1;
	return len ?: 1;
}

char *draw_escape(const char *text)
{
	auto_free char *safe = escape_terminal(text);
	struct strbuf out = { 0 };
	int width;

	for (const char *at = safe; *at;) {
		size_t len = measure(at, &width);

		if (width >= 0)
			strbuf_add(&out, at, len);
		for (size_t i = 0; width < 0 && i < len; i++)
			strbuf_printf(&out, "\\x%02x", (unsigned char)at[i]);
		at += len;
	}
	return strbuf_take(&out);
}

int draw_width(const char *shown)
{
	int total = 0;

	for (int width; *shown; total += width)
		shown += measure(shown, &width);
	return total;
}

size_t draw_fit(const char *shown, int columns)
{
	size_t fitted = 0;

	while (shown[fitted]) {
		int width;
		size_t len = measure(shown + fitted, &width);

		if ((columns -= width) < 0)
			break;
		fitted += len;
	}
	return fitted;
}

/* How many columns at the end of a text that is too long are kept. */
static int kept_tail(const char *shown, int columns, enum cut cut)
{
	const char *result = NULL;

	if (cut == CUT_MIDDLE && strchr(shown, '/'))
		return columns * 2 / 5;
	for (const char *at = shown; cut == CUT_CALL && (at = strstr(at, " = ")); at++)
		result = at;
	return result && draw_width(result) <= columns * 3 / 5 ? draw_width(result) : 0;
}

int draw_cut(int row, int left, int columns, enum ink ink, enum cut cut, const char *text)
{
	auto_free char *shown = draw_escape(text);
	const char *ellipsis = draw_glyph("\u2026", "...");
	int tail = kept_tail(shown, columns, cut);
	int width = draw_width(shown), head = columns - tail - draw_width(ellipsis);

	if (columns <= 0 || move(row, left) == ERR)
		return 0;
	attrset(attributes(ink));
	if (width <= columns || head <= 0) {
		addnstr(shown, (int)draw_fit(shown, columns));
	} else {
		const char *end = shown + draw_fit(shown, width - tail);

		addnstr(shown, (int)draw_fit(shown, head));
		addstr(ellipsis);
		addnstr(end, (int)draw_fit(end, tail));
	}
	attrset(A_NORMAL);
	return width < columns ? width : columns;
}

int draw_text(int row, int left, int columns, enum ink ink, const char *text)
{
	return draw_cut(row, left, columns, ink, CUT_END, text);
}

void draw_rule(struct rect where, const char *title, const char *note, bool focused)
{
	auto_free char *heading = xasprintf(" %s ", title ?: "");
	auto_free char *remark = xasprintf(" %s ", note ?: "");
	int remark_width = note ? draw_width(remark) : 0;

	move(where.top, where.left);
	for (int i = 0; i < where.columns; i++)
		addstr(draw_glyph("\u2500", "-"));
	if (title) {
		int width = draw_text(where.top, where.left + 2, where.columns - 5 - remark_width,
				      INK_BOLD, heading);

		if (focused)
			draw_reverse(where.top, where.left + 2, width);
	}
	draw_text(where.top, where.left + where.columns - 2 - remark_width, remark_width, INK_PLAIN,
		  remark);
}

void draw_divider(struct rect where)
{
	for (int i = 0; i < where.rows; i++)
		mvaddstr(where.top + i, where.left, draw_glyph("\u2502", "|"));
}

void draw_reverse(int row, int left, int columns)
{
	mvchgat(row, left, columns, A_REVERSE, 0, NULL);
}
