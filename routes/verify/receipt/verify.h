// SPDX-License-Identifier: 0BSD
/* The job behind `heptad verify`. */
#pragma once

#include "routes/intent/intent.h"
#include "routes/verify/receipt/receipt.h"

struct verify_request {
	const struct intent *intent; /* NULL: the sandbox that we are in */
	/* Controls to leave out of the launch while the rows still demand them. */
	struct strlist without;
	struct strlist targets; /* "HOST:PORT": the only strangers that may be sent a packet */
	char *const *argv; /* the user's own command, or NULL. Its output goes to our stderr. */
};

/* Blocks while it launches the sandbox a few times, with this same executable inside. A row that
 * fails is no error; a sandbox that cannot be launched is. Release `out`, on failure too. */
int verify_run(const struct verify_request *request, struct receipt *out, struct error *err);
