// SPDX-License-Identifier: 0BSD
/* Shares the body of the screen among a page's panes, and moves about in them. */
#pragma once

#include "tui/core/page.h"

enum { PANES_WIDE_COLUMNS = 132 };

/* Where the user is in a page. It outlasts frames and resizing. A zeroed one is at the start. */
struct place {
	enum pane focus; /* set by panes_draw() */
	bool chosen;	 /* with Tab; until then the page decides */
	bool output_held;
	size_t top[PANE_COUNT];
	/* From the last panes_draw(). A pane that was not drawn has no rows. */
	struct rect rects[PANE_COUNT];
	size_t last_top[PANE_COUNT];
};

void panes_draw(const struct page *page, struct place *place, struct rect body);
void panes_focus(struct place *place, enum pane pane);
/* Whether Tab has anywhere to go. */
bool panes_several(const struct page *page, const struct place *place);
/* Handles Tab and the keys that move; returns false for any other request. */
bool panes_move(const struct page *page, struct place *place, enum request request);
/* Goes to the next line that holds `text`, round the pane's end: forwards or back for a `step` of
 * 1 or -1, and for 0 forwards but trying the current line first. */
bool panes_find(const struct page *page, struct place *place, const char *text, int step);
