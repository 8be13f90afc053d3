// SPDX-License-Identifier: 0BSD
/* Matches a pattern against one line. */
#include "guide/paste/pattern.h"

#include <ctype.h>
#include <string.h>

#include "base/alloc.h"
#include "base/cleanup.h"
#include "base/text.h"

static const char *const slot_names[SLOT_COUNT] = {
	"path", "from", "type", "host", "tunable", "port", "id", "group", "size", "pid",
};

struct span {
	const char *start;
	size_t len;
};

enum slot slot_at(const char *text)
{
	enum slot slot = 0;

	while (slot < SLOT_COUNT && !text_starts(text, slot_names[slot]))
		slot++;
	return slot;
}

const char *slot_name(enum slot slot)
{
	return slot_names[slot];
}

void slots_set(struct slots *slots, enum slot slot, const char *text, size_t len)
{
	auto_free char *old = slots->of[slot];

	slots->of[slot] = xstrndup(text, len);
}

void slots_free(struct slots *slots)
{
	for (enum slot slot = 0; slot < SLOT_COUNT; slot++)
		free(take_ptr(&slots->of[slot]));
}

char *pattern_lower(const char *line)
{
	char *lower = xstrndup(line, strlen(line));

	for (char *at = lower; *at; at++)
		if (*at >= 'A' && *at <= 'Z')
			*at += 'a' - 'A';
	return lower;
}

/* A slash joins too, so that no word is found inside a path. */
static bool joins(char c)
{
	return isalnum((unsigned char)c) || c == '_' || c == '/';
}

/* Returns where the value ends, or NULL if there is none. */
static const char *take_value(const char *text, enum slot slot, struct span *out)
{
	if (slot >= SLOT_PORT) {
		*out = (struct span){ text, strspn(text, "0123456789") };
	} else if (*text && strchr("'\"`", *text)) {
		*out = (struct span){ text + 1, strcspn(text + 1, *text == '"' ? "\"" : "'`") };
		return out->len && text[out->len + 1] ? text + out->len + 2 : NULL;
	} else {
		*out = (struct span){ text, strcspn(text, " :,;()'\"") };
	}
	return out->len ? text + out->len : NULL;
}

/* Matches up to the next "*" at exactly this place, and returns the end of the match. */
static const char *match_here(const char *pattern, const char *text, struct span *spans)
{
	while (text && *pattern && *pattern != '*') {
		enum slot slot = *pattern == '<' ? slot_at(pattern + 1) : SLOT_COUNT;

		if (slot < SLOT_COUNT) {
			text = take_value(text, slot, &spans[slot]);
			pattern += strcspn(pattern, ">");
			pattern += *pattern != '\0';
		} else if (*pattern++ != *text++) {
			return NULL;
		}
	}
	if (text && !*pattern && isalnum((unsigned char)pattern[-1]) && joins(*text))
		return NULL;
	return text;
}

static const char *match_part(const char *part, const char *lower, const char *from, bool first,
			      struct span *spans)
{
	for (const char *at = from; *at; at++) {
		if (*part != '<' && !(at = strchr(at, *part)))
			break;

		bool inside_word = at > lower && (joins(at[-1]) || at[-1] == '-');

		if (*part == '<' && at > lower && at[-1] != ' ')
			continue;
		if (first && inside_word && isalnum((unsigned char)*part))
			continue;

		const char *end = match_here(part, at, spans);

		if (end)
			return end;
	}
	return NULL;
}

/* Most patterns fail here, at the speed of memmem(). */
static bool holds_first_literal(const char *pattern, const char *lower)
{
	if (*pattern == '<' && strchr(pattern, '>'))
		pattern = strchr(pattern, '>') + 1;
	return strchr(lower, *pattern) &&
	       memmem(lower, strlen(lower), pattern, strcspn(pattern, "<*"));
}

bool pattern_match(const char *pattern, const char *line, const char *lower, struct slots *out)
{
	struct span spans[SLOT_COUNT] = { 0 };
	const char *at = lower;

	if (!holds_first_literal(pattern, lower))
		return false;
	for (const char *part = pattern; *part; part += strspn(part, "*")) {
		if (*part != '*' && !(at = match_part(part, lower, at, part == pattern, spans)))
			return false;
		part += strcspn(part, "*");
	}
	for (enum slot slot = 0; out && slot < SLOT_COUNT; slot++)
		if (spans[slot].start)
			slots_set(out, slot, line + (spans[slot].start - lower), spans[slot].len);
	return true;
}
