// SPDX-License-Identifier: 0BSD
/* Paragraphs that are wrapped to whatever pane they land in. A zeroed prose is empty. */
#pragma once

#include "base/cleanup.h"
#include "base/strlist.h"
#include "tui/widgets/draw.h"

enum { PROSE_COLUMNS = 80 };

struct paragraph {
	char *label; /* drawn in `ink`, with the text hanging beside it; or NULL */
	char *text;  /* drawn in `ink` if there is no label */
	enum ink ink;
	bool verbatim; /* broken only at the pane's edge, with its spaces kept */
};

struct prose {
	struct paragraph *paragraphs;
	size_t count;
	int indent; /* of labelled text: set by the widest label */
};

void prose_add(struct prose *prose, enum ink ink, const char *format, ...) PRINTF_LIKE(3, 4);
/* Adds nothing if `text` is NULL or empty. An empty label continues the field above. */
void prose_field(struct prose *prose, enum ink ink, const char *label, const char *text);
void prose_fieldf(struct prose *prose, enum ink ink, const char *label, const char *format, ...)
	PRINTF_LIKE(4, 5);
/* One paragraph an item, with the label beside the first. */
void prose_items(struct prose *prose, const char *label, const struct strlist *items);
/* Lines that are kept as they are: a command, a file's text. `label` may be NULL. */
void prose_verbatim(struct prose *prose, const char *label, const char *text);
/* The last lines that a program wrote, less colours and what it overwrote. A NUL follows `data`. */
void prose_output(struct prose *prose, const char *data, size_t len);
/* An empty line, unless the prose is empty or ends in one. */
void prose_gap(struct prose *prose);
void prose_extend(struct prose *prose, const struct prose *more);
void prose_free(struct prose *prose);

#define auto_prose AUTO(prose_free)

/* The same text with one paragraph for each line of a pane that wide. */
struct prose prose_wrap(const struct prose *prose, int columns);
/* Draws wrapped prose, from line `top` on. */
void prose_draw(const struct prose *wrapped, size_t top, struct rect where);
/* Whether that line of wrapped prose holds `text`, in any letter case. */
bool prose_line_has(const struct prose *wrapped, size_t line, const char *text);
