// SPDX-License-Identifier: 0BSD
/* Building a passage. */
#include "guide/lessons/passage.h"

#include "base/alloc.h"

void passage_add(struct passage *passage, enum ink ink, const char *label, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	*ARRAY_PUSH(passage->lines, passage->count) =
		(struct passage_line){ xstrdup(label), xvasprintf(format, args), ink };
	va_end(args);
}

void passage_free(struct passage *passage)
{
	for (size_t i = 0; i < passage->count; i++) {
		free(passage->lines[i].label);
		free(passage->lines[i].text);
	}
	free(passage->lines);
	*passage = (struct passage){ 0 };
}
