// SPDX-License-Identifier: 0BSD
/* One line of text being edited, with the usual keys of a shell. A zeroed field is empty. */
#pragma once

#include "base/strbuf.h"
#include "tui/widgets/draw.h"

enum { FIELD_LIMIT = 16384 };

struct field {
	struct strbuf text;
	size_t cursor; /* in bytes */
};

/* Inserts at the cursor, with line ends as spaces; after a backslash, as in a shell, a line end
 * joins its lines. Text that would pass the limit is refused. */
bool field_insert(struct field *field, const char *text);
/* Returns whether the key is one that edits or moves the cursor. */
bool field_key(struct field *field, int key);
/* Draws the part around the cursor, and returns the cursor's column on the screen. */
int field_draw(const struct field *field, struct rect where);
void field_free(struct field *field);
