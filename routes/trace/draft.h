// SPDX-License-Identifier: 0BSD
/* Drafts an intent from one run of a command. The command runs unconfined, so this is only for a
 * workload that the user trusts, and it learns only what that one run did. */
#pragma once

#include "probes/trace/trace.h"
#include "routes/intent/intent.h"

/* Release with draft_free(). */
struct draft {
	struct intent intent; /* each setting's origin says what the run did to need it */
	struct strlist notes; /* sentences: what was seen but not granted, or could not be seen */
	struct strlist command;
	int exit_code; /* the command's, as a shell gives it */
};

/* Runs the command to its end on our own standard streams, and forwards signals to it. It blocks
 * and waits for any child, so a front end calls it in a child. A command that fails is no error,
 * but one that could not be started is. */
int draft_run(char *const *argv, struct draft *out, struct error *err);

/* The same for a caller who wants the events too. The request must have an empty ledger. */
int draft_from_trace(const struct trace_request *request, struct trace_summary *summary,
		     struct draft *out, struct error *err);

/* The text of an intent file, with the origins and the notes as comments. */
char *draft_format(const struct draft *draft) NEVER_NULL;
void draft_free(struct draft *draft);
