// SPDX-License-Identifier: 0BSD
/* A list with columns and a selection that survives refilling. Only rows in view are drawn. */
#pragma once

#include "tui/widgets/draw.h"

enum { TABLE_COLUMNS = 5 };

struct column {
	const char *title; /* "" for none; NULL ends the columns */
	enum cut cut;
	int least; /* a width that it keeps while empty, so that rows fill in without moving */
};

struct table_row {
	char *key;  /* what the row is about: the selection follows it */
	size_t tag; /* the owner's: usually an index */
	char *cells[TABLE_COLUMNS];
	unsigned char inks[TABLE_COLUMNS];
};

/* Set `columns`, and leave the rest zeroed. */
struct table {
	const struct column *columns;
	struct table_row *rows;
	size_t count, selected, top;
	int widest[TABLE_COLUMNS];
	char *wanted; /* the key that was selected before the last table_clear() */
	bool moved;   /* the user has moved the selection */
};

/* Drops the rows. A row added later with the selected row's key is selected again. */
void table_clear(struct table *table);
/* Starts a row; table_cell() then fills it from the left. */
void table_add(struct table *table, const char *key, size_t tag);
void table_cell(struct table *table, enum ink ink, const char *format, ...) PRINTF_LIKE(3, 4);
/* Keeps the rows that hold every one of the space-separated `words`, in any letter case. */
void table_filter(struct table *table, const char *words);
void table_free(struct table *table);

/* NULL if the table is empty. */
const struct table_row *table_selected(const struct table *table);
/* Returns whether a row has that key. */
bool table_select(struct table *table, const char *key);
bool table_row_has(const struct table *table, size_t row, const char *text);

/* The rows that it would fill, with its titles. */
int table_height(const struct table *table);
void table_draw(struct table *table, struct rect where, bool focused);
/* After table_draw(): from the selected row's second cell to the end of its line. */
struct rect table_value_rect(const struct table *table, struct rect where);
