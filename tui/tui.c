// SPDX-License-Identifier: 0BSD
/* The main loop. It sleeps in one place, and only a key, a job, a signal or a deadline wakes it. */
#include "tui/tui.h"

#include <signal.h>
#include <stdio.h>
#include <sys/param.h>

#include "base/clock.h"
#include "base/text.h"
#include "tui/core/dispatch.h"
#include "tui/core/frame.h"
#include "tui/core/terminal.h"
#include "tui/screens.h"

enum { WATCHED = 32, FRAME_MS = 25, PAUSE_MS = 60 };

static const struct screen *const tabs[TAB_COUNT] = {
	&planes_screen, &diagnose_screen, &launch_screen, &inspect_screen, &learn_screen,
};

struct loop {
	struct app app;
	int64_t shown_ms, read_ms; /* the last frame, and the last input */
	int last_signal;	   /* the one that ends heptad, or 0 */
};

bool tui_possible(void)
{
	return isatty(STDIN_FILENO) && isatty(STDOUT_FILENO) && !text_equal(getenv("TERM"), "dumb");
}

static void come_back(struct app *app)
{
	fputs("\r\033[K", stdout);
	fflush(stdout);
	app->presence = APP_PRESENT;
	app->changed = true;
	terminal_enter();
}

static void take_events(struct loop *loop)
{
	struct app *app = &loop->app;
	int patience_ms = input_patience_ms(&app->input);
	bool quiet = patience_ms >= 0 && clock_now_ms() - loop->read_ms >= patience_ms;
	struct event event;

	while (!app->quitting && !app->awaits_pause && app->presence != APP_LENT &&
	       input_next(&app->input, quiet, app_layer(app)->prompt != NULL, &event)) {
		if (app->presence == APP_AWAITING_KEY)
			come_back(app);
		else if (!event.paste)
			dispatch_key(app, event.key);
		else if (!dispatch_paste(app, event.paste))
			diagnose_text(app, event.paste);
		free(event.paste);
		loop->shown_ms = 0;
	}
	if (app->awaits_pause)
		input_free(&app->input);
}

static void read_terminal(struct loop *loop)
{
	char chunk[4096];
	ssize_t len = read(STDIN_FILENO, chunk, sizeof(chunk));

	if (len > 0)
		strbuf_add(&loop->app.input.pending, chunk, len);
	else if (len == 0 || (errno != EAGAIN && errno != EINTR))
		loop->last_signal = SIGHUP;
	loop->read_ms = clock_now_ms();
}

static void take_signals(struct loop *loop)
{
	static const int ending[] = { SIGTERM, SIGHUP, SIGINT, SIGQUIT };
	struct app *app = &loop->app;

	for (size_t i = 0; i < ARRAY_LEN(ending); i++) {
		/* While a workload has the terminal, the keys that send signals are meant for it.
		 */
		bool typed = ending[i] == SIGINT || ending[i] == SIGQUIT;

		if (terminal_take_signal(ending[i]) && !(typed && app->presence == APP_LENT))
			loop->last_signal = ending[i];
	}
	bool disturbed = terminal_take_signal(SIGTSTP);
	if (disturbed)
		terminal_suspend();
	disturbed |= terminal_take_signal(SIGCONT);
	if (disturbed && app->presence == APP_AWAITING_KEY)
		terminal_await_key();
	disturbed |= terminal_take_signal(SIGWINCH);
	if (disturbed && app->presence == APP_PRESENT) {
		terminal_enter();
		app->changed = true;
	}
}

/* Lets the screens start their work, and draws. Returns when to wake, or 0. */
static int64_t refresh_screens(struct loop *loop)
{
	struct app *app = &loop->app;
	int64_t now = clock_now_ms(), wake_ms = 0;

	for (enum tab tab = 0; tab < TAB_COUNT; tab++)
		if (tabs[tab]->tick)
			wake_ms = deadline_sooner(wake_ms, tabs[tab]->tick(app, app_state(app, tab),
									   tab == app->tab));
	if (app->awaits_pause)
		return deadline_sooner(wake_ms, loop->read_ms + PAUSE_MS);
	if (app->presence != APP_PRESENT)
		return wake_ms;
	app->changed |= app->page.expires_ms && now >= app->page.expires_ms;
	/* A workload may write faster than anyone reads. */
	if (app->changed && now < loop->shown_ms + FRAME_MS)
		return deadline_sooner(wake_ms, loop->shown_ms + FRAME_MS);
	if (app->changed) {
		frame_show(app);
		loop->shown_ms = now;
	}
	return deadline_sooner(wake_ms, app->page.expires_ms);
}

static void run_once(struct loop *loop)
{
	struct app *app = &loop->app;
	int64_t wake_ms = refresh_screens(loop);
	struct pollfd fds[WATCHED] = { { app->presence == APP_LENT ? -1 : STDIN_FILENO, POLLIN,
					 0 } };
	size_t count = 1 + jobs_watch(app, fds + 1, WATCHED - 1, &wake_ms);
	int patience_ms = input_patience_ms(&app->input);

	if (patience_ms >= 0 && app->presence != APP_LENT)
		wake_ms = deadline_sooner(wake_ms, loop->read_ms + patience_ms);
	/* Only a look that begins after the pause can show that nothing came during it. */
	bool paused = clock_now_ms() - loop->read_ms >= PAUSE_MS;
	terminal_poll(fds, count, wake_ms ? (int)MAX(wake_ms - clock_now_ms(), 0) : -1);
	take_signals(loop);
	if (fds[0].revents && !loop->last_signal)
		read_terminal(loop);
	else if (paused)
		app->awaits_pause = false;
	take_events(loop);
	jobs_serve(app);
}

static void close_app(struct app *app)
{
	for (app->tab = 0; app->tab < TAB_COUNT; app->tab++)
		while (app_layer(app))
			app_pop(app);
	page_free(&app->page);
	input_free(&app->input);
	free(app->message);
	free(app->sought);
	free(app->saving.path);
	free(app->saving.text);
}

int tui_run(const struct tui_request *request, struct error *err)
{
	struct loop loop = { 0 };
	struct app *app = &loop.app;

	for (enum tab tab = 0; tab < TAB_COUNT; tab++) {
		app->tab = app->came_from[tab] = tab;
		app_push(app, tabs[tab], tabs[tab]->open());
	}
	app->tab = TAB_PLANES;
	if ((request->open && open_saved(app, request->open, err) < 0) ||
	    terminal_open(request->colour, err) < 0) {
		close_app(app);
		return -1;
	}
	frame_show(app);
	while (!app->quitting && !loop.last_signal)
		run_once(&loop);
	terminal_leave();
	close_app(app);
	terminal_close();
	if (loop.last_signal)
		terminal_die(loop.last_signal);
	return 0;
}
