// SPDX-License-Identifier: 0BSD
/* Comparing and reading strings. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Either may be NULL, which equals nothing. */
bool text_equal(const char *a, const char *b);
bool text_starts(const char *text, const char *prefix);
bool text_ends(const char *text, const char *suffix);
/* Whether `word` is one of the space-separated `words`. */
bool text_among(const char *word, const char *words);
/* Whether `path` is `folder` or lies below it. Both are compared as text. */
bool text_path_within(const char *path, const char *folder);
/* Cuts trailing white space in place, and returns the first character that is not white space. */
char *text_trim(char *text);
/* Both change `text` in place, and return it. */
char *text_upper(char *text);
char *text_lower(char *text);
/* Copies as much as fits, always with a NUL. */
void text_copy(char *out, size_t size, const char *text);
/* Reads all of `text` as a decimal number, with no sign. */
bool text_to_u64(const char *text, uint64_t *out);

/* Finds the name that a mistyped word was meant to be: set `word`, offer each name, read `best`. */
struct suggestion {
	const char *word;
	const char *best; /* NULL while nothing came close */
	size_t distance;
};

void suggestion_offer(struct suggestion *suggestion, const char *name);
