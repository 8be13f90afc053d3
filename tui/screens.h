// SPDX-License-Identifier: 0BSD
/* The five screens, and the ways from one into another. Each way goes to that tab, and Esc there
 * comes back. */
#pragma once

#include "guide/diagnosis.h"
#include "routes/intent/intent.h"
#include "tui/core/app.h"

extern const struct screen planes_screen, diagnose_screen, launch_screen, inspect_screen,
	learn_screen;

/* Opens a saved report, or an intent file, in the screen that it belongs to. */
int open_saved(struct app *app, const char *path, struct error *err);
/* Asks for the path first. */
void open_ask(struct app *app);

/* On failure these four change nothing. */
int planes_open(struct app *app, const char *path, struct error *err);
int diagnose_open(struct app *app, const char *path, const json_t *document, struct error *err);
int inspect_open(struct app *app, const char *path, const json_t *document, struct error *err);
int launch_open(struct app *app, const char *name, struct error *err);

/* Diagnoses an error's text, which is never run. */
void diagnose_text(struct app *app, const char *text);
/* The same for a refusal that heptad itself met, whichever process was picked. */
void diagnose_own(struct app *app, const char *text);
/* Offers the ways in, with `text` (which may be NULL) as one more. */
void diagnose_suggest(struct app *app, const char *text, bool selected);
/* Asks what failed in that process. */
void diagnose_process(struct app *app, pid_t pid);

/* Fills the form in with the failed command and what its causes call for. */
void launch_from_diagnosis(struct app *app, const struct diagnosis *diagnosis);

/* Runs the workload, and follows it. Both are copied. */
void inspect_launch(struct app *app, const struct intent *intent, char *const *argv,
		    enum job_streams streams);

/* The `e` key, with the selected row's plane and guide entry: PLANE_NONE and NULL if it has none.
 * `entry_id` lasts only as long as the call. */
void learn_explain(struct app *app, enum plane plane, const char *entry_id);
