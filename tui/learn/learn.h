// SPDX-License-Identifier: 0BSD
/* What the parts of the Learn screen share. */
#pragma once

#include "guide/labs/challenge.h"
#include "tui/screens.h"

/* rehearsal.c: runs a lab in a job. Say what is wanted, and leave the rest zeroed. */
struct rehearsal {
	const struct lab *lab; /* NULL for a challenge */
	struct challenge_request challenge;
	enum { REHEARSE_LIVE, REHEARSE_RECORDING, REHEARSE_EITHER } source; /* of `lab` */

	struct job job;
	struct challenge play; /* holds the report; the rest of it is for a challenge */
	char *failure;
};

void rehearsal_start(struct app *app, struct rehearsal *rehearsal);
/* Fills in the viewpoint. Gives the report of a lab that ran; or NULL, after saying on the page
 * that it is running, or why it cannot. */
const struct lab_report *rehearsal_describe(const struct rehearsal *rehearsal, struct page *out);
/* Whether it has ended without a run to show. */
bool rehearsal_failed(const struct rehearsal *rehearsal);
void rehearsal_free(struct app *app, struct rehearsal *rehearsal);

/* learn.c: moves the passage's lines to the prose. */
void learn_show(struct passage *passage, struct prose *out);

/* Each of these opens a layer. */
void overview_open(struct app *app);
/* `entry_id` may be NULL. With `explaining`, Esc goes straight back to the tab that asked. */
void lesson_open(struct app *app, enum plane plane, const char *entry_id, bool explaining);
void lab_open(struct app *app, const struct lab *lab);
void challenge_open(struct app *app, enum plane plane);
