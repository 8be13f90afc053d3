// SPDX-License-Identifier: 0BSD
/* The only way text reaches the screen. All of it is escaped here, whoever wrote it. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#include "base/ink.h"
#include "base/macros.h"

struct rect {
	int top, left, rows, columns;
};

/* Where a text that is too long gives way to an ellipsis. */
enum cut {
	CUT_NEVER, /* verdicts and errnos: a table gives them all the room they need */
	CUT_END,
	CUT_MIDDLE, /* if it holds a path; else at the end */
	CUT_CALL,   /* before its "= RESULT" if it has a short one; else at the end */
};

/* Without this call, inks give only bold. */
void draw_use_colour(void);
/* `unicode` in a UTF-8 locale, else `ascii`. */
const char *draw_glyph(const char *unicode, const char *ascii);

/* `text` as it will be shown: what the terminal could not show visibly is spelled
 * \xNN. The next two take such text. */
char *draw_escape(const char *text) NEVER_NULL;
int draw_width(const char *shown);
/* How many bytes fit in `columns`. */
size_t draw_fit(const char *shown, int columns);

/* Draws at most `columns`, ending in an ellipsis if the text is longer. Returns how many it drew.
 */
int draw_text(int row, int left, int columns, enum ink ink, const char *text);
int draw_cut(int row, int left, int columns, enum ink ink, enum cut cut, const char *text);
/* A rule along the top row of `where`. Either text may be NULL. */
void draw_rule(struct rect where, const char *title, const char *note, bool focused);
/* A rule down the left column of `where`. */
void draw_divider(struct rect where);
void draw_reverse(int row, int left, int columns);
