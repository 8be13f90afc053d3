// SPDX-License-Identifier: 0BSD
/* The frame that every screen lives in: five tabs, each a stack of layers, and what a screen may
 * ask of it. To add a screen, fill in a struct screen, and describe a page (tui/core/page.h). */
#pragma once

#include "tui/core/input.h"
#include "tui/core/job.h"
#include "tui/core/panes.h"
#include "tui/widgets/field.h"

enum tab { TAB_PLANES, TAB_DIAGNOSE, TAB_LAUNCH, TAB_INSPECT, TAB_LEARN, TAB_COUNT };

/* All but describe() may be NULL. */
struct screen {
	const char *name;  /* in the tab bar */
	const char *about; /* a paragraph at the top of the help */
	/* For a tab's own screen: makes its state, before the first frame. It must measure nothing.
	 */
	void *(*open)(void);
	/* Called for every frame, and before every key. */
	void (*describe)(void *state, struct page *out);
	/* Called with a request that describe() offered. */
	void (*handle)(struct app *app, void *state, enum request request);
	/* Draws the body itself, instead of the page's panes. */
	void (*draw)(void *state, struct rect body);
	/* For a tab's own screen: called whenever heptad wakes, but not before the first frame.
	 * Returns when it wants to be woken, on clock_now_ms(), or 0. */
	int64_t (*tick)(struct app *app, void *state, bool shown);
	void (*close)(struct app *app, void *state);
};

/* A line of text that the user is asked for. While it is open, letters are text. */
struct prompt {
	const char *label; /* before the text; NULL edits the selected row's second cell in place */
	const char *accept; /* what Enter does, for the key bar */
	void (*done)(struct app *app, void *state, const char *text);
	void (*changed)(struct app *app, void *state, const char *text); /* may be NULL */
	bool takes_paste_whole; /* a paste into the empty field goes straight to done() */
	bool closes_layer;	/* Esc leaves the layer too */
};

struct layer {
	const struct screen *screen;
	void *state;
	struct place place;
	const struct prompt *prompt;
	struct field field;
	struct layer *below;
};

struct app {
	struct layer *stacks[TAB_COUNT]; /* the top of each */
	enum tab tab;
	enum tab came_from[TAB_COUNT]; /* where Esc leads from a tab's bottom; itself for nowhere */
	struct page page;	       /* of the last frame */
	struct job *jobs;
	struct input input;
	enum { APP_PRESENT, APP_LENT, APP_AWAITING_KEY } presence;
	bool changed; /* a frame is due */
	bool quitting;
	bool awaits_pause; /* see app_await_pause() */

	char *message; /* in place of the command, until the next key */
	enum ink message_ink;
	void (*confirmed)(struct app *app, void *state); /* the message is a question */
	char *sought;
	struct saving {
		char *path, *text;
	} saving;
};

static inline struct layer *app_layer(const struct app *app)
{
	return app->stacks[app->tab];
}

/* The state of a tab's own screen. */
void *app_state(const struct app *app, enum tab tab);
/* Goes to the tab's own screen, so that Esc there comes back. Returns its state. */
void *app_jump(struct app *app, enum tab tab);
/* Covers the current layer. The screen's close() is called with `state` when it goes. */
void app_push(struct app *app, const struct screen *screen, void *state);
void app_pop(struct app *app);

void app_say(struct app *app, const char *format, ...) PRINTF_LIKE(2, 3);
void app_warn(struct app *app, const char *format, ...) PRINTF_LIKE(2, 3);
/* These two pass the current layer's state to their callbacks. `text` may be NULL. */
void app_ask(struct app *app, const struct prompt *prompt, const char *text);
void app_confirm(struct app *app, void (*confirmed)(struct app *app, void *state),
		 const char *format, ...) PRINTF_LIKE(3, 4);
/* Asks where, and again before replacing a file. They take over `text` and `document`. */
void app_save(struct app *app, const char *path, char *text);
void app_save_json(struct app *app, const char *path, json_t *document);
/* A typed path, trimmed and with a leading ~ replaced. */
char *app_typed_path(const char *text) NEVER_NULL;

/* Drops all input, and draws nothing, until the terminal pauses. Whatever can run, write or end
 * something calls this as it opens, since a paste can be made to pass for keys. */
void app_await_pause(struct app *app);

/* Leaves the terminal to someone else, until app_await_key() and the key. */
void app_lend_terminal(struct app *app);
void app_await_key(struct app *app);
