// SPDX-License-Identifier: 0BSD
/* Tests of how a sandbox ends: at its timeout, at its output limit, on SIGTERM, and by itself. */
#pragma once

#include "routes/verify/receipt/matrix.h"

/* Takes a launch of its own, under `launched`, which has neither of those limits. */
int ending_test(const struct setup *setup, const struct intent *launched, struct check *check,
		struct error *err);
