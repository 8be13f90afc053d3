// SPDX-License-Identifier: 0BSD
/* The rules that turn readings and tests into a status. They make no system call. */
#pragma once

#include "routes/verify/receipt/matrix.h"

/* The control of one test. */
struct control_run {
	struct outcome outcome;
	bool other_side; /* the very same operation, made from across the boundary; else a twin */
};

/* Keeps the applied value, unless an earlier one was worse. */
void proof_read(struct check *check, const struct reading *reading);
void proof_test(const struct setup *setup, struct check *check, const char *when,
		const struct outcome *outcome, const struct control_run *control);
/* The same for a boundary that heptad's supervisor keeps, where no call is refused. */
void proof_ending(struct check *check, const char *when, const char *expected,
		  const struct outcome *outcome, const char *control);
/* Gives the row its status. False if nothing at all was learned, which can be only with no intent.
 */
bool proof_settle(const struct setup *setup, struct check *check);
