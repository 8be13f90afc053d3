// SPDX-License-Identifier: 0BSD
/* Turns pasted text into the lines that a program printed. */
#pragma once

#include "base/strlist.h"

/* No line is longer, which bounds the work that any one of them can cause. */
enum { PASTE_LINE_LIMIT = 1500 };

/* Appends the lines that are not empty, without colour codes, control characters and leading
 * timestamps, and with plain quotes. A longer line becomes pieces that overlap. */
void lines_split(const char *text, struct strlist *out);
