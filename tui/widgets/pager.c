// SPDX-License-Identifier: 0BSD
/* The pager. */
#include "tui/widgets/pager.h"

#include "base/alloc.h"
#include "base/text.h"

struct pager {
	struct viewpoint viewpoint;
	char *headline, *command, *copy;
	struct prose text;
};

static void describe(void *state, struct page *out)
{
	const struct pager *pager = state;

	viewpoint_show(&pager->viewpoint, out);
	page_headline(out, INK_BOLD, "%s", pager->headline);
	prose_extend(&out->detail.text, &pager->text);
	strbuf_puts(&out->command, pager->command);
	strbuf_puts(&out->copy, pager->copy);
	page_offer(out, REQUEST_UP, "Scroll");
	page_offer(out, REQUEST_FIND, "Find");
}

static void release(UNUSED struct app *app, void *state)
{
	auto_free struct pager *pager = state;

	viewpoint_free(&pager->viewpoint);
	free(pager->headline);
	free(pager->command);
	free(pager->copy);
	prose_free(&pager->text);
}

static const struct screen pager_screen = { .describe = describe, .close = release };

void pager_open(struct app *app, const char *headline, struct prose *text)
{
	struct pager pager = {
		.viewpoint = viewpoint_copy(&app->page),
		.headline = xstrdup(headline),
		.command = xstrdup(strbuf_text(&app->page.command)),
		.copy = xstrdup(strbuf_text(&app->page.copy)),
		.text = *text,
	};

	*text = (struct prose){ 0 };
	app_push(app, &pager_screen, xmemdup(&pager, sizeof(pager)));
}

bool pager_shows(struct app *app, const char *headline)
{
	const struct layer *layer = app_layer(app);

	return layer->screen == &pager_screen &&
	       text_equal(((const struct pager *)layer->state)->headline, headline);
}

void pager_open_detail(struct app *app)
{
	pager_open(app, strbuf_text(&app->page.detail.title), &app->page.detail.text);
}
