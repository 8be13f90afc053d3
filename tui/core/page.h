// SPDX-License-Identifier: 0BSD
/* What a screen has to show at this moment. It is filled in afresh for every frame; where each
 * part goes, and the keys that move about in it, are not the screen's concern. */
#pragma once

#include <stdint.h>
#include <time.h>

#include "base/strbuf.h"
#include "probes/plane.h"
#include "tui/core/keys.h"
#include "tui/widgets/prose.h"
#include "tui/widgets/table.h"

/* From top to bottom, and in the order of Tab. A pane with nothing in it takes no room. */
enum pane { PANE_LEAD, PANE_TREE, PANE_LIST, PANE_DETAIL, PANE_OUTPUT, PANE_COUNT };

enum { PAGE_BESIDE = 4 };

struct titled {
	struct strbuf title;
	struct prose text;
};

struct page {
	struct strbuf view; /* line 2: whose facts these are */
	struct strbuf age;  /* at its right end */
	enum ink age_ink;
	struct strbuf headline; /* line 3: the conclusion */
	enum ink headline_ink;

	struct prose lead;
	struct table *tree, *list; /* the screen's own */
	struct titled detail;	   /* about the selected row; Enter shows it whole */
	struct titled output;	   /* follows its end */
	struct titled
		beside[PAGE_BESIDE]; /* side by side, instead of the detail, if there is room */
	bool tree_first;	     /* the keys start in the tree, not in the list */

	struct strbuf command; /* reproduces the screen */
	struct strbuf copy;    /* further lines that `c` prints, such as a fix */

	struct offer {
		enum request request;
		const char *label;   /* in the key bar; NULL keeps it out */
		const char *refusal; /* or why the key does nothing now */
	} offers[REQUEST_COUNT];
	size_t offer_count;

	enum plane plane; /* see page_explain() */
	const char *entry_id;
	int64_t expires_ms; /* when it must be drawn again though nothing happened; 0 for never */
};

void page_headline(struct page *page, enum ink ink, const char *format, ...) PRINTF_LIKE(3, 4);
/* Shows the age, coarsely, so that an idle screen seldom has to wake. */
void page_age(struct page *page, time_t measured_at);

/* A page's line 2, kept for a layer that covers it with the same facts. */
struct viewpoint {
	char *view;
	char *caveat; /* "SAVED", and any other age that is a warning; or "" */
};

struct viewpoint viewpoint_copy(const struct page *page);
void viewpoint_show(const struct viewpoint *viewpoint, struct page *out);
void viewpoint_free(struct viewpoint *viewpoint);

/* The screen handles this request now. The key bar keeps the order of the calls, and drops the
 * later ones when it is short of room. Offering `/` only puts it in the bar. */
void page_offer(struct page *page, enum request request, const char *label);
void page_refuse(struct page *page, enum request request, const char *refusal);
/* Offers `e`, which opens Learn at this plane and entry. Either may be PLANE_NONE or NULL. */
void page_explain(struct page *page, enum plane plane, const char *entry_id);
const struct offer *page_find_offer(const struct page *page, enum request request);

/* Each gives NULL if the pane is of the other kind, or empty. */
struct table *page_table(const struct page *page, enum pane pane);
const struct prose *page_prose(const struct page *page, enum pane pane);
void page_free(struct page *page);

/* The sooner of two deadlines on clock_now_ms(), where 0 is never. */
static inline int64_t deadline_sooner(int64_t a_ms, int64_t b_ms)
{
	return !a_ms || (b_ms && b_ms < a_ms) ? b_ms : a_ms;
}
