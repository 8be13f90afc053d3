// SPDX-License-Identifier: 0BSD
/* Filling in a page. */
#include "tui/core/page.h"

#include "base/alloc.h"
#include "base/clock.h"

void page_headline(struct page *page, enum ink ink, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	auto_free char *text = xvasprintf(format, args);
	va_end(args);
	strbuf_free(&page->headline);
	strbuf_puts(&page->headline, text);
	page->headline_ink = ink;
}

void page_age(struct page *page, time_t measured_at)
{
	enum { MINUTE = 60, HOUR = 60 * MINUTE };
	time_t now = time(NULL), age = now > measured_at ? now - measured_at : 0;
	time_t unit = age < HOUR ? MINUTE : HOUR;

	if (age < MINUTE)
		strbuf_puts(&page->age, "just now");
	else
		strbuf_printf(&page->age, "%lld%c ago", (long long)(age / unit),
			      unit == MINUTE ? 'm' : 'h');
	page->expires_ms = clock_now_ms() + (unit - age % unit) * 1000;
}

struct viewpoint viewpoint_copy(const struct page *page)
{
	return (struct viewpoint){
		xstrdup(strbuf_text(&page->view)),
		xstrdup(page->age_ink == INK_UNKNOWN ? strbuf_text(&page->age) : ""),
	};
}

void viewpoint_show(const struct viewpoint *viewpoint, struct page *out)
{
	strbuf_puts(&out->view, viewpoint->view);
	strbuf_puts(&out->age, viewpoint->caveat);
	out->age_ink = INK_UNKNOWN;
}

void viewpoint_free(struct viewpoint *viewpoint)
{
	free(viewpoint->view);
	free(viewpoint->caveat);
}

static void add_offer(struct page *page, struct offer offer)
{
	if (!page_find_offer(page, offer.request))
		page->offers[page->offer_count++] = offer;
}

void page_offer(struct page *page, enum request request, const char *label)
{
	add_offer(page, (struct offer){ .request = request, .label = label });
}

void page_refuse(struct page *page, enum request request, const char *refusal)
{
	add_offer(page, (struct offer){ .request = request, .refusal = refusal });
}

void page_explain(struct page *page, enum plane plane, const char *entry_id)
{
	page->plane = plane;
	page->entry_id = entry_id;
	page_offer(page, REQUEST_EXPLAIN, "Explain");
}

const struct offer *page_find_offer(const struct page *page, enum request request)
{
	for (size_t i = 0; i < page->offer_count; i++)
		if (page->offers[i].request == request)
			return &page->offers[i];
	return NULL;
}

struct table *page_table(const struct page *page, enum pane pane)
{
	struct table *table = pane == PANE_TREE	  ? page->tree
			      : pane == PANE_LIST ? page->list
						  : NULL;

	return table && table->count ? table : NULL;
}

const struct prose *page_prose(const struct page *page, enum pane pane)
{
	const struct prose *prose = pane == PANE_LEAD	  ? &page->lead
				    : pane == PANE_DETAIL ? &page->detail.text
				    : pane == PANE_OUTPUT ? &page->output.text
							  : NULL;

	return prose && prose->count ? prose : NULL;
}

static void titled_free(struct titled *titled)
{
	strbuf_free(&titled->title);
	prose_free(&titled->text);
}

void page_free(struct page *page)
{
	strbuf_free(&page->view);
	strbuf_free(&page->age);
	strbuf_free(&page->headline);
	strbuf_free(&page->command);
	strbuf_free(&page->copy);
	prose_free(&page->lead);
	titled_free(&page->detail);
	titled_free(&page->output);
	for (size_t i = 0; i < PAGE_BESIDE; i++)
		titled_free(&page->beside[i]);
	*page = (struct page){ 0 };
}
