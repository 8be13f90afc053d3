// SPDX-License-Identifier: 0BSD
/* Line editing. */
#include "tui/widgets/field.h"

#include <curses.h>
#include <string.h>

#include "base/alloc.h"
#include "base/text.h"
#include "tui/core/keys.h"

static void replace(struct field *field, size_t from, size_t to, const char *text, size_t len)
{
	auto_strbuf struct strbuf old = field->text;

	field->text = (struct strbuf){ 0 };
	strbuf_add(&field->text, strbuf_text(&old), from);
	strbuf_add(&field->text, text, len);
	strbuf_puts(&field->text, strbuf_text(&old) + to);
	field->cursor = from + len;
}

bool field_insert(struct field *field, const char *text)
{
	auto_free char *line = xstrdup(text);
	size_t len = 0, end = strlen(line);

	while (end && line[end - 1] == '\n')
		end--;
	for (size_t at = 0; at < end; at++) {
		if (text_starts(line + at, "\\\n"))
			at++;
		else
			line[len++] = strchr("\n\t", line[at]) ? ' ' : line[at];
	}
	if (field->text.len + len > FIELD_LIMIT)
		return false;
	replace(field, field->cursor, field->cursor, line, len);
	return true;
}

/* One character on from the cursor, in `direction`. */
static size_t step(const struct field *field, int direction)
{
	const char *text = strbuf_text(&field->text);
	size_t at = field->cursor, edge = direction < 0 ? 0 : field->text.len;

	while (at != edge && (text[at += direction] & 0xc0) == 0x80)
		continue;
	return at;
}

static size_t word_start(const struct field *field)
{
	size_t at = field->cursor;

	while (at && field->text.data[at - 1] == ' ')
		at--;
	while (at && field->text.data[at - 1] != ' ')
		at--;
	return at;
}

bool field_key(struct field *field, int key)
{
	if (key == KEY_LEFT || key == KEY_RIGHT)
		field->cursor = step(field, key == KEY_LEFT ? -1 : 1);
	else if (key == KEY_HOME || key == CONTROL('a'))
		field->cursor = 0;
	else if (key == KEY_END || key == CONTROL('e'))
		field->cursor = field->text.len;
	else if (key == KEY_BACKSPACE)
		replace(field, step(field, -1), field->cursor, "", 0);
	else if (key == KEY_DC || key == CONTROL('d'))
		replace(field, field->cursor, step(field, 1), "", 0);
	else if (key == CONTROL('w'))
		replace(field, word_start(field), field->cursor, "", 0);
	else if (key == CONTROL('u'))
		replace(field, 0, field->cursor, "", 0);
	else if (key == CONTROL('k'))
		replace(field, field->cursor, field->text.len, "", 0);
	else if (key >= ' ' && key <= 0xff)
		field_insert(field, (char[]){ (char)key, '\0' });
	else
		return false;
	return true;
}

int field_draw(const struct field *field, struct rect where)
{
	auto_free char *typed = xstrndup(strbuf_text(&field->text), field->cursor);
	auto_free char *before = draw_escape(typed);
	int hidden = draw_width(before) - (where.columns - 2);
	const char *start = before + (hidden > 0 ? draw_fit(before, hidden) : 0);

	mvhline(where.top, where.left, ' ', where.columns);
	int used = draw_text(where.top, where.left, where.columns, INK_PLAIN, start);
	draw_text(where.top, where.left + used, where.columns - used, INK_PLAIN,
		  strbuf_text(&field->text) + field->cursor);
	return where.left + used;
}

void field_free(struct field *field)
{
	strbuf_free(&field->text);
	field->cursor = 0;
}
