// SPDX-License-Identifier: 0BSD
/* A list of strings that it owns. */
#include "base/strlist.h"

#include <string.h>

#include "base/alloc.h"
#include "base/strbuf.h"

static void adopt(struct strlist *list, char *text)
{
	list->items = array_grow(list->items, list->count + 1, sizeof(char *));
	list->items[list->count++] = text;
}

void strlist_add(struct strlist *list, const char *text)
{
	adopt(list, xstrdup(text));
}

void strlist_addf(struct strlist *list, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	adopt(list, xvasprintf(format, args));
	va_end(args);
}

void strlist_add_once(struct strlist *list, const char *text)
{
	if (!strlist_has(list, text))
		strlist_add(list, text);
}

void strlist_extend(struct strlist *list, char *const *items)
{
	for (; items && *items; items++)
		strlist_add(list, *items);
}

void strlist_split(struct strlist *list, const char *text, const char *separators)
{
	while (*(text += strspn(text, separators))) {
		size_t len = strcspn(text, separators);

		adopt(list, xstrndup(text, len));
		text += len;
	}
}

bool strlist_has(const struct strlist *list, const char *text)
{
	for (size_t i = 0; i < list->count; i++)
		if (strcmp(list->items[i], text) == 0)
			return true;
	return false;
}

char *strlist_join(const struct strlist *list, const char *separator)
{
	struct strbuf joined = { 0 };

	for (size_t i = 0; i < list->count; i++) {
		strbuf_puts(&joined, i ? separator : "");
		strbuf_puts(&joined, list->items[i]);
	}
	return strbuf_take(&joined);
}

void strlist_free(struct strlist *list)
{
	for (size_t i = 0; i < list->count; i++)
		free(list->items[i]);
	free(list->items);
	*list = (struct strlist){ 0 };
}
