// SPDX-License-Identifier: 0BSD
/* Allocation that cannot fail: without memory heptad says so and exits with status 125. */
#pragma once

#include <stdarg.h>
#include <stddef.h>

#include "base/macros.h"

void *xcalloc(size_t count, size_t size) NEVER_NULL;
void *xrealloc(void *old, size_t count, size_t size) NEVER_NULL;
void *xmemdup(const void *data, size_t size) NEVER_NULL;
/* NULL gives NULL. */
char *xstrdup(const char *text);
char *xstrndup(const char *text, size_t len) NEVER_NULL;
char *xasprintf(const char *format, ...) PRINTF_LIKE(1, 2) NEVER_NULL;
char *xvasprintf(const char *format, va_list args) PRINTF_LIKE(1, 0) NEVER_NULL;

/* Makes room for one more zeroed item after the first `count`. Use ARRAY_PUSH(). */
void *array_grow(void *items, size_t count, size_t size) NEVER_NULL;

/* Appends a zeroed item to an array that only this macro has grown, and gives its address. */
#define ARRAY_PUSH(items, count)                                                                   \
	((items) = array_grow((items), (count), sizeof(*(items))), &(items)[(count)++])
