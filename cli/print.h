// SPDX-License-Identifier: 0BSD
/* The terminal writer. All text is escaped here, so formats hold no newlines. */
#pragma once

#include <stdio.h>

#include "base/ink.h"
#include "base/json.h"

/* Switches colour off for good, as --no-color asks. */
void print_without_colour(void);
/* Whether `to` is a terminal that can show colour, and the user has not declined it. */
bool print_wants_colour(FILE *to);

/* Part of a line. */
void print_part(FILE *to, enum ink ink, const char *format, ...) PRINTF_LIKE(3, 4);
/* The rest of a line, never wrapped: for table rows, and commands that will be pasted. */
void print_line(FILE *to, enum ink ink, const char *format, ...) PRINTF_LIKE(3, 4);
void print_blank(FILE *to);
/* `label` in `ink`, padded to `indent` columns, then prose wrapped at 80 and hanging there. */
void print_field(FILE *to, enum ink ink, int indent, const char *label, const char *format, ...)
	PRINTF_LIKE(5, 6);
/* Prints the document on standard output, and releases it. */
void print_json(json_t *document);
