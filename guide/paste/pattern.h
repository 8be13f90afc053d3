// SPDX-License-Identifier: 0BSD
/* The small pattern language of the vocabulary and of the entries' phrases.
 *
 * A pattern is lower-case text that matches whole words anywhere in a line, in any letter case.
 * "*" stands for anything. "<path>" and the other slots take one word, or one quoted string. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#include "base/macros.h"

enum slot {
	SLOT_PATH,
	SLOT_FROM, /* the first of two paths */
	SLOT_TYPE,
	SLOT_HOST,
	SLOT_TUNABLE, /* "vm.swappiness", which a hypothesis gets as its path */
	SLOT_PORT,    /* this and those below take only numbers */
	SLOT_ID,
	SLOT_GROUP,
	SLOT_SIZE,
	SLOT_PID,
	SLOT_COUNT,
};

/* Strings that it owns, or NULL. */
struct slots {
	char *of[SLOT_COUNT];
};

/* The slot whose name `text` begins with, or SLOT_COUNT. */
enum slot slot_at(const char *text);
const char *slot_name(enum slot slot) NEVER_NULL;
/* Replaces the slot's value with `len` bytes of `text`. */
void slots_set(struct slots *slots, enum slot slot, const char *text, size_t len);
void slots_free(struct slots *slots);

char *pattern_lower(const char *line) NEVER_NULL;
/* `lower` is pattern_lower(line), where parts may have been blanked out. `out` may be NULL, and
 * changes only on a match. There is no backtracking: each part takes its first match. */
bool pattern_match(const char *pattern, const char *line, const char *lower, struct slots *out);
