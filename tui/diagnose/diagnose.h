// SPDX-License-Identifier: 0BSD
/* What the parts of the Diagnose screen share. */
#pragma once

#include "tui/screens.h"

struct diagnose {
	/* The question: at most one of the first three is set. */
	char *text;
	const struct entry *entry;
	struct strlist argv;
	pid_t pid;	  /* whose error it is; 0 for heptad's own view */
	pid_t picked_pid; /* the same, for the next question */

	struct job job;
	bool answered;
	struct diagnosis diagnosis;
	time_t measured_at;
	char *saved_path; /* the diagnosis came from this file */
	char *failure;
	struct strlist replied; /* ids of the entries that the user answered for, in order */

	char *suggestion; /* a refusal that was selected in Planes */
	char *typed;	  /* the last command that was typed */
	struct table ways, findings;
};

/* diagnose.c */
/* Checks one cause of the guide. */
void diagnose_entry(struct app *app, const struct entry *entry);
/* Asks the current question again, from the walk's layer. A command is reviewed first. */
void diagnose_again(struct app *app, struct diagnose *diagnose);
void diagnose_ask_command(struct app *app, struct diagnose *diagnose);
void diagnose_pick_process(struct app *app);
/* The `heptad why` that asks the same. */
void diagnose_command(const struct diagnose *diagnose, struct strbuf *out);

/* walk.c: from symptom to discriminator to action. Its state is the struct diagnose. */
extern const struct screen walk_screen;
extern const struct column walk_columns[];
void walk_fill(struct diagnose *diagnose);

/* advice.c */
/* The conclusion, and what to do. `copy` gets the lines worth pasting. */
void advice_describe(const struct candidate *candidate, struct prose *out, struct strbuf *copy);
/* A layer with the fix for every runtime. */
void advice_open(struct app *app, const struct candidate *candidate);

/* symptoms.c: a layer that searches the guide, and diagnoses what is picked. */
void symptoms_open(struct app *app);
