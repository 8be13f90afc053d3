// SPDX-License-Identifier: 0BSD
/* Strips what terminals, loggers and word processors add to a message. */
#include "guide/paste/lines.h"

#include <ctype.h>
#include <string.h>

#include "base/alloc.h"
#include "base/strbuf.h"
#include "base/text.h"

enum { PIECE_OVERLAP = 400 };

/* Colour survives in several spellings: as bytes, or as a pager or a JSON log shows them. */
static const char *const escapes[] = { "\033", "^[", "\\u001b", "\\x1b", "\\033", "\\e", "␛" };

static const struct {
	const char *from, *to;
} respellings[] = {
	{ "‘", "'" }, { "’", "'" },	   { "“", "\"" },	   { "”", "\"" }, { "«", "'" },
	{ "»", "'" }, { "\xc2\xa0", " " }, { "\xef\xbb\xbf", "" }, { "\t", " " },
};

static size_t escape_length(const char *text)
{
	for (size_t i = 0; i < ARRAY_LEN(escapes); i++) {
		if (*text != *escapes[i] || !text_starts(text, escapes[i]))
			continue;

		size_t len = strlen(escapes[i]);

		if (text[len] == '[') {
			len += 1 + strspn(text + len + 1, "0123456789;:?");
			if (isalpha((unsigned char)text[len]) || text[len] == '~')
				return len + 1;
		} else if (*text == '\033' && text[len] == ']') {
			return len + strcspn(text + len, "\a\033\n");
		} else if (*text == '\033' &&
			   (text[len] == '\\' || text_starts(text + len, "(B"))) {
			return len + (text[len] == '(' ? 2 : 1);
		}
	}
	return 0;
}

/* Adds what the first character or sequence stands for, and returns its length. */
static size_t clean_next(const char *text, struct strbuf *out)
{
	size_t len = escape_length(text);

	if (len)
		return len;
	for (size_t i = 0; i < ARRAY_LEN(respellings); i++) {
		if (*text == *respellings[i].from && text_starts(text, respellings[i].from)) {
			strbuf_puts(out, respellings[i].to);
			return strlen(respellings[i].from);
		}
	}
	if (!iscntrl((unsigned char)*text))
		strbuf_add(out, text, 1);
	return 1;
}

/* The length of a first word such as "12:00:01", "[ 12.5]", "[pid 7]", "#8", "Dec" or "web-1 |". */
static size_t stamp_length(const char *line)
{
	static const char months[] = "Jan Feb Mar Apr May Jun Jul Aug Sep Oct Nov Dec";
	size_t word = strcspn(line, " "), gap = strspn(line + word, " ");
	char month[5];

	if (!line[word + gap])
		return 0;
	if (*line == '[' && !text_starts(line, "[Errno")) {
		size_t len = strcspn(line, "]");
		bool numbered = strcspn(line, "0123456789") < len;

		return numbered && len < 40 && line[len] && line[len + 1] == ' ' ? len + 1 : 0;
	}
	if (strspn(line, "0123456789-+/:.,TZ#") == word && strcspn(line, "0123456789") < word)
		return *line == '/' || *line == '.' ? 0 : word;
	/* A capital marks the shell's own "Killed | sort". */
	if (text_starts(line + word + gap, "| ") && !isupper((unsigned char)*line))
		return word + gap + 1;
	text_copy(month, sizeof(month), line);
	month[3] = '\0';
	return word == 3 && text_among(month, months) && isdigit((unsigned char)line[4 + gap - 1])
		       ? 3
		       : 0;
}

static void add_line(char *line, struct strlist *out)
{
	size_t len;

	line = text_trim(line);
	for (int stamps = 0; stamps < 6 && (len = stamp_length(line)); stamps++)
		line += len + strspn(line + len, " ");
	for (len = strlen(line); len > PASTE_LINE_LIMIT; len -= PASTE_LINE_LIMIT - PIECE_OVERLAP) {
		strlist_addf(out, "%.*s", PASTE_LINE_LIMIT, line);
		line += PASTE_LINE_LIMIT - PIECE_OVERLAP;
	}
	if (*line)
		strlist_add(out, line);
}

void lines_split(const char *text, struct strlist *out)
{
	while (*text) {
		auto_strbuf struct strbuf line = { 0 };

		/* A shell quotes a script's stray CR in "/bin/sh\r: bad interpreter". */
		while (*text && *text != '\n' &&
		       (*text != '\r' || text[1] == ':' || text[1] == '\''))
			text += clean_next(text, &line);
		text += *text != '\0';
		if (line.len)
			add_line(line.data, out);
	}
}
