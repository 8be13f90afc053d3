// SPDX-License-Identifier: 0BSD
/* The nine areas of a live sandbox, as `inspect` reads them. */
#pragma once

#include "routes/intent/intent.h"
#include "routes/verify/receipt/facts.h"
#include "routes/verify/receipt/receipt.h"

/* Adds each area's worst row among the processes at and below `pid`. With no intent there is
 * nothing to compare with, and they get no verdict. */
void areas_read(const struct intent *intent, pid_t pid, const char *when, struct receipt *out);
/* The area as it was last read, as an applied value. */
void areas_reading(const struct receipt *receipt, const char *name, struct reading *out);
