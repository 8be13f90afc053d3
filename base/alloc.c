// SPDX-License-Identifier: 0BSD
/* Allocation that cannot fail. */
#include "base/alloc.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static void *or_exit(void *memory)
{
	static const char message[] = "heptad: out of memory (see ulimit -v and ulimit -d)\n";

	if (memory)
		return memory;
	(void)!write(STDERR_FILENO, message, sizeof(message) - 1);
	exit(125);
}

void *xcalloc(size_t count, size_t size)
{
	return or_exit(calloc(count ? count : 1, size ? size : 1));
}

void *xrealloc(void *old, size_t count, size_t size)
{
	return or_exit(reallocarray(old, count ? count : 1, size ? size : 1));
}

void *xmemdup(const void *data, size_t size)
{
	void *copy = xcalloc(1, size);

	return size ? memcpy(copy, data, size) : copy;
}

char *xstrdup(const char *text)
{
	return text ? or_exit(strdup(text)) : NULL;
}

char *xstrndup(const char *text, size_t len)
{
	return or_exit(strndup(text, len));
}

char *xvasprintf(const char *format, va_list args)
{
	char *text = NULL;

	return or_exit(vasprintf(&text, format, args) < 0 ? NULL : text);
}

char *xasprintf(const char *format, ...)
{
	va_list args;

	va_start(args, format);
	char *text = xvasprintf(format, args);
	va_end(args);
	return text;
}

void *array_grow(void *items, size_t count, size_t size)
{
	/* The capacity is implied: it doubles whenever the count reaches a power of two. */
	if (!items || (count & (count - 1)) == 0)
		items = xrealloc(items, count ? count * 2 : 1, size);
	memset((char *)items + count * size, 0, size);
	return items;
}
