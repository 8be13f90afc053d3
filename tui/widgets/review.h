// SPDX-License-Identifier: 0BSD
/* The page that stands between the user and anything that runs. Only `x` and `t` get past it. */
#pragma once

#include "tui/core/app.h"

struct review {
	const char *headline;
	char *const *argv;
	const char *command; /* the equivalent command line */
	/* Called once the review has gone, with the state of the layer that opened it. */
	void (*run)(struct app *app, void *state, enum job_streams streams);
};

/* Copies the request, and takes over `text`. */
void review_open(struct app *app, const struct review *review, struct prose *text);
