// SPDX-License-Identifier: 0BSD
/* What the parts of the Launch screen share. */
#pragma once

#include "routes/plan.h"
#include "tui/screens.h"

struct launch {
	struct intent intent;
	struct strlist argv;
	char *path;	      /* the intent's file, or NULL */
	struct strlist notes; /* what was filled in for the user, and why */
	bool every_key;	      /* the form also shows the keys that are not set */
	/* Answers that were refused, as {key: [typed, why]}. They stay in their rows until they are
	 * mended, and nothing goes on meanwhile: the intent lacks them. */
	json_t *mistakes;
	struct table form;

	struct job planning, drafting;
	bool planned;
	bool review_when_planned;
	struct plan plan;
	char *failure;
	struct table routes;
};

/* form.c: the questions. A row's key is an intent's key, or one of these. */
#define FORM_COMMAND "(command)"
#define FORM_MORE "(more)"
#define FORM_DRAFT "(draft)"
#define FORM_ROUTES "(routes)"
/* Where intent_set() is told that an answer came from. */
#define FORM_ORIGIN "the Launch screen"

extern const struct column form_columns[];
void form_fill(struct launch *launch);
/* The selected question's help, and what its answer costs. */
void form_describe(const struct launch *launch, struct titled *out);
/* Whether the selected question is answered by stepping through choices, rather than typing. */
bool form_is_choice(const struct launch *launch);
void form_step(struct launch *launch, int direction);
void form_edit(struct app *app, struct launch *launch);

/* launch.c */
/* Takes over `intent`, in place of every answer so far. */
void launch_replace(struct launch *launch, struct intent *intent);

/* routes.c: a layer that plans, and leads to the review. */
extern const struct column routes_columns[];
void routes_open(struct app *app, struct launch *launch);

/* sources.c: other ways to fill the form in. */
void sources_open_presets(struct app *app);
void sources_open_draft(struct app *app, struct launch *launch);
