// SPDX-License-Identifier: 0BSD
/* The user's own command: the denials that it meets, and whether it survives them. */
#pragma once

#include "routes/intent/intent.h"
#include "routes/verify/receipt/receipt.h"

/* Runs it once, under the intent or (for NULL) where we are. */
int command_verify(const struct intent *intent, char *const *argv, struct receipt_command *out,
		   struct error *err);
/* The tester's half. It watches from within, where the engine shares the command's walls. */
int command_watch(char *const *argv);
