// SPDX-License-Identifier: 0BSD
/* A list of strings that it owns. A zeroed one is empty. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#include "base/cleanup.h"
#include "base/macros.h"

struct strlist {
	char **items; /* ends in NULL, so it serves as an argv; NULL itself while empty */
	size_t count;
};

void strlist_add(struct strlist *list, const char *text);
void strlist_addf(struct strlist *list, const char *format, ...) PRINTF_LIKE(2, 3);
/* Adds `text` unless it is there already. */
void strlist_add_once(struct strlist *list, const char *text);
/* Adds every string of a NULL-terminated array, which may itself be NULL. */
void strlist_extend(struct strlist *list, char *const *items);
/* Adds the non-empty pieces of `text` between any of the `separators`. */
void strlist_split(struct strlist *list, const char *text, const char *separators);
bool strlist_has(const struct strlist *list, const char *text);
char *strlist_join(const struct strlist *list, const char *separator) NEVER_NULL;
void strlist_free(struct strlist *list);

#define auto_strlist AUTO(strlist_free)
