// SPDX-License-Identifier: 0BSD
/* Shows what will run. */
#include "tui/widgets/review.h"

#include "base/alloc.h"
#include "base/escape.h"

struct reviewing {
	char *headline, *command;
	struct prose text;
	void (*run)(struct app *app, void *state, enum job_streams streams);
};

static void describe(void *state, struct page *out)
{
	const struct reviewing *reviewing = state;

	strbuf_puts(&out->view, "Review. Nothing has run yet.");
	page_headline(out, INK_BOLD, "%s", reviewing->headline);
	prose_extend(&out->detail.text, &reviewing->text);
	strbuf_puts(&out->command, reviewing->command);
	page_offer(out, REQUEST_RUN, "Run, with no input");
	page_offer(out, REQUEST_RUN_ON_TERMINAL, "Run on the whole terminal");
	page_refuse(out, REQUEST_ENTER, "Enter never starts a workload. Press x to run it.");
}

static void handle(struct app *app, void *state, enum request request)
{
	struct reviewing gone = *(struct reviewing *)state;

	app_pop(app);
	gone.run(app, app_layer(app)->state, request == REQUEST_RUN ? JOB_CAPTURED : JOB_TERMINAL);
}

static void release(UNUSED struct app *app, void *state)
{
	auto_free struct reviewing *reviewing = state;

	free(reviewing->headline);
	free(reviewing->command);
	prose_free(&reviewing->text);
}

static const struct screen review_screen = { .describe = describe,
					     .handle = handle,
					     .close = release };

void review_open(struct app *app, const struct review *review, struct prose *text)
{
	auto_free char *line = escape_command(review->argv);
	struct reviewing reviewing = { .headline = xstrdup(review->headline),
				       .command = xstrdup(review->command),
				       .run = review->run };

	prose_verbatim(&reviewing.text, "Runs", line);
	prose_extend(&reviewing.text, text);
	prose_free(text);
	app_push(app, &review_screen, xmemdup(&reviewing, sizeof(reviewing)));
	app_await_pause(app);
}
