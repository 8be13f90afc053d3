// SPDX-License-Identifier: 0BSD
/* Asks the engine of `why` which wall refused. */
#pragma once

#include "routes/verify/receipt/crossing.h"
#include "routes/verify/receipt/receipt.h"

struct inquiry;

/* About an attempt of process `pid` (0: our own), which still stands where it was refused. */
void wall_name(const struct attempt *attempt, pid_t pid, struct named_wall *out);
void wall_name_inquiry(struct inquiry *inquiry, struct named_wall *out);
/* About a refusal that came in words, as a proxy's does. */
void wall_name_text(const char *text, struct named_wall *out);
void wall_to_cause(const struct named_wall *wall, struct receipt_cause *out);
