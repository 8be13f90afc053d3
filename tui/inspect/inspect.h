// SPDX-License-Identifier: 0BSD
/* What the parts of the Inspect screen share. */
#pragma once

#include "routes/verify/report.h"
#include "tui/screens.h"

struct inspect {
	pid_t pid;	     /* the root of the tree; 0 until there is one */
	uint64_t start_time; /* of the root, which tells it from a later process of that pid */
	char *intent_file;
	char *saved_path; /* where the report was read from, or NULL */

	/* For a workload that Launch started. */
	struct intent intent;
	struct strlist argv;
	struct job workload;
	char *outcome; /* how it ended, or NULL */
	bool succeeded;
	json_t *guest; /* the state that its guest reported, or NULL */

	struct job reading;
	int64_t began_ms, due_ms; /* of the last reading, and of the next; 0 for none */
	bool in_full;		  /* this reading stops each process to read its filters again */
	bool paused, gone;
	char *failure;
	struct inspect_report report; /* the last one that held a workload */
	time_t measured_at;

	bool only_differences;
	struct table tree, areas, items;
	struct column columns[TABLE_COLUMNS]; /* of whichever of the last two is in view */
};

/* follow.c: keeps the report fresh, and keeps the last one. */
void follow_process(struct app *app, struct inspect *inspect, pid_t pid);
/* Reads it now, and in full. */
void follow_refresh(struct app *app, struct inspect *inspect);
int64_t follow_tick(struct app *app, void *state, bool shown);
void follow_stop(struct app *app, struct inspect *inspect);

/* inspect.c */
void inspect_fill_tree(struct inspect *inspect);
