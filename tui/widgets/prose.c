// SPDX-License-Identifier: 0BSD
/* Building, wrapping and drawing paragraphs. */
#include "tui/widgets/prose.h"

#include <string.h>
#include <sys/param.h>

#include "base/alloc.h"
#include "base/strbuf.h"

enum { LABEL_GAP = 2, NARROWEST = 8, OUTPUT_LINES = 1000 };

/* Takes over `text`. */
static void append(struct prose *prose, enum ink ink, const char *label, char *text, bool verbatim)
{
	*ARRAY_PUSH(prose->paragraphs, prose->count) = (struct paragraph){
		.label = xstrdup(label), .text = text, .ink = ink, .verbatim = verbatim
	};
	if (label)
		prose->indent = MAX(prose->indent, draw_width(label) + LABEL_GAP);
}

void prose_add(struct prose *prose, enum ink ink, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	append(prose, ink, NULL, xvasprintf(format, args), false);
	va_end(args);
}

void prose_field(struct prose *prose, enum ink ink, const char *label, const char *text)
{
	if (text && *text)
		append(prose, ink, label, xstrdup(text), false);
}

void prose_fieldf(struct prose *prose, enum ink ink, const char *label, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	append(prose, ink, label, xvasprintf(format, args), false);
	va_end(args);
}

void prose_items(struct prose *prose, const char *label, const struct strlist *items)
{
	for (size_t i = 0; i < items->count; i++)
		prose_field(prose, INK_BOLD, i ? "" : label, items->items[i]);
}

void prose_verbatim(struct prose *prose, const char *label, const char *text)
{
	while (text && *text) {
		size_t len = strcspn(text, "\n");

		append(prose, label ? INK_BOLD : INK_PLAIN, label, xstrndup(text, len), true);
		label = label ? "" : NULL;
		text += len + (text[len] == '\n');
	}
}

/* The length of the colour or erase-line sequence at `text`, or 0. */
static size_t decoration_len(const char *text)
{
	if (text[0] != '\033' || text[1] != '[')
		return 0;
	size_t len = 2 + strspn(text + 2, "0123456789;");
	return text[len] == 'm' || text[len] == 'K' ? len + 1 : 0;
}

void prose_output(struct prose *prose, const char *data, size_t len)
{
	auto_strbuf struct strbuf line = { 0 };
	size_t start = len;

	for (int lines = 0; start && (data[start - 1] != '\n' || ++lines <= OUTPUT_LINES);)
		start--;
	for (size_t at = start; at < len; at++) {
		if (data[at] == '\n')
			append(prose, INK_PLAIN, NULL, strbuf_take(&line), true);
		else if (data[at] == '\r' && data[at + 1] != '\n' && at + 1 < len)
			strbuf_free(&line);
		else if (data[at] == '\t')
			strbuf_printf(&line, "%*s", (int)(8 - line.len % 8), "");
		else if (data[at] == '\0')
			strbuf_puts(&line, "\\x00");
		else if (decoration_len(data + at))
			at += decoration_len(data + at) - 1;
		else if (data[at] != '\r')
			strbuf_add(&line, data + at, 1);
	}
	if (line.len)
		append(prose, INK_PLAIN, NULL, strbuf_take(&line), true);
}

void prose_gap(struct prose *prose)
{
	if (prose->count && *prose->paragraphs[prose->count - 1].text)
		prose_add(prose, INK_PLAIN, "%s", "");
}

void prose_extend(struct prose *prose, const struct prose *more)
{
	for (size_t i = 0; i < more->count; i++) {
		const struct paragraph *from = &more->paragraphs[i];

		append(prose, from->ink, from->label, xstrdup(from->text), from->verbatim);
	}
}

void prose_free(struct prose *prose)
{
	for (size_t i = 0; i < prose->count; i++) {
		free(prose->paragraphs[i].label);
		free(prose->paragraphs[i].text);
	}
	free(prose->paragraphs);
	*prose = (struct prose){ 0 };
}

/* Breaks at the last space that fits; a word longer than the line is cut at the edge. */
static size_t line_len(const char *shown, int columns, bool verbatim)
{
	size_t fits = draw_fit(shown, MAX(columns, NARROWEST)), len = fits;

	if (verbatim || !shown[fits])
		return fits;
	while (len && shown[len] != ' ')
		len--;
	return len ?: fits;
}

struct prose prose_wrap(const struct prose *prose, int columns)
{
	struct prose out = { .indent = prose->indent };

	for (size_t i = 0; i < prose->count; i++) {
		const struct paragraph *from = &prose->paragraphs[i];
		auto_free char *shown = draw_escape(from->text);
		const char *label = from->label, *rest = shown;
		int room = from->verbatim ? columns : MIN(columns, PROSE_COLUMNS);

		room -= label ? prose->indent : 0;
		do {
			size_t len = line_len(rest, room, from->verbatim);

			append(&out, from->ink, label, xstrndup(rest, len), true);
			label = label ? "" : NULL;
			rest += len + (from->verbatim ? 0 : strspn(rest + len, " "));
		} while (*rest);
	}
	return out;
}

void prose_draw(const struct prose *wrapped, size_t top, struct rect where)
{
	for (int row = 0; row < where.rows && top + row < wrapped->count; row++) {
		const struct paragraph *line = &wrapped->paragraphs[top + row];
		int indent = line->label ? wrapped->indent : 0;

		if (line->label)
			draw_text(where.top + row, where.left, MIN(indent, where.columns),
				  line->ink, line->label);
		draw_text(where.top + row, where.left + indent, where.columns - indent,
			  line->label ? INK_PLAIN : line->ink, line->text);
	}
}

bool prose_line_has(const struct prose *wrapped, size_t line, const char *text)
{
	const struct paragraph *found = &wrapped->paragraphs[line];

	return strcasestr(found->text, text) || strcasestr(found->label ?: "", text);
}
