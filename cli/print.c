// SPDX-License-Identifier: 0BSD
/* The terminal writer. */
#include "cli/print.h"

#include <string.h>

#include "base/alloc.h"
#include "base/escape.h"
#include "base/spared.h"
#include "base/text.h"

enum { PROSE_COLUMNS = 80 };

static bool colour_refused;

void print_without_colour(void)
{
	colour_refused = true;
}

bool print_wants_colour(FILE *to)
{
	const char *no_color = getenv("NO_COLOR");

	return !colour_refused && !(no_color && *no_color) && !text_equal(getenv("TERM"), "dumb") &&
	       spared_isatty(fileno(to));
}

static char *format_escaped(const char *format, va_list args) PRINTF_LIKE(1, 0);

static char *format_escaped(const char *format, va_list args)
{
	auto_free char *raw = xvasprintf(format, args);

	return escape_terminal(raw);
}

static void put(FILE *to, enum ink ink, const char *text)
{
	static const char *const codes[] = {
		[INK_BOLD] = "1",  [INK_ALARM] = "1;31", [INK_REFUSED] = "33",
		[INK_GOOD] = "32", [INK_UNKNOWN] = "36",
	};

	if (ink != INK_PLAIN && print_wants_colour(to))
		fprintf(to, "\033[%sm%s\033[m", codes[ink], text);
	else
		fputs(text, to);
}

void print_part(FILE *to, enum ink ink, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	auto_free char *text = format_escaped(format, args);
	va_end(args);
	put(to, ink, text);
}

void print_line(FILE *to, enum ink ink, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	auto_free char *text = format_escaped(format, args);
	va_end(args);
	put(to, ink, text);
	print_blank(to);
}

void print_blank(FILE *to)
{
	fputc('\n', to);
}

void print_field(FILE *to, enum ink ink, int indent, const char *label, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	auto_free char *text = format_escaped(format, args);
	va_end(args);

	int column = (int)strlen(label);
	print_part(to, ink, "%s", label);
	for (const char *word = text; *(word += strspn(word, " "));) {
		int len = (int)strcspn(word, " ");

		if (column > indent && column + 1 + len > PROSE_COLUMNS) {
			print_blank(to);
			column = 0;
		}
		column += fprintf(to, "%*s%.*s", column < indent ? indent - column : column > 0, "",
				  len, word);
		word += len;
	}
	print_blank(to);
}

void print_json(json_t *document)
{
	auto_free char *text = json_format(document, false);

	fputs(text, stdout);
	json_decref(document);
}
