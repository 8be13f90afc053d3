// SPDX-License-Identifier: 0BSD
/* Runs a command once, and watches it as closely as is possible without changing what it does. */
#pragma once

#include "probes/history/history.h"

struct observation {
	struct history history;
	int status; /* the command's wait status */
	bool traced;
	struct error refusal; /* why it was not */
	char *error_output;   /* the end of its standard error, if that was captured */
};

/* Release `out` with observation_free(), on failure too. */
int observation_run(char *const *argv, bool stdout_to_stderr, struct observation *out,
		    struct error *err);
void observation_free(struct observation *run);
