// SPDX-License-Identifier: 0BSD
/* Text that the command line and the screen both show, so that they teach in the same words. */
#pragma once

#include <stddef.h>

#include "base/cleanup.h"
#include "base/ink.h"
#include "base/macros.h"

/* A zeroed one is empty. */
struct passage {
	struct passage_line {
		/* In `ink`, with the text wrapped beside it; "" continues the field above. Without
		 * one, the text is in `ink`, and is a row of a drawing. */
		char *label;
		char *text; /* not yet escaped */
		enum ink ink;
	} * lines;
	size_t count;
};

void passage_add(struct passage *passage, enum ink ink, const char *label, const char *format, ...)
	PRINTF_LIKE(4, 5);
void passage_free(struct passage *passage);

#define auto_passage AUTO(passage_free)
