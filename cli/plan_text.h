// SPDX-License-Identifier: 0BSD
/* A plan as text, for `plan`, and for a refusal by `run`. */
#pragma once

#include <stdio.h>

#include "routes/plan.h"

/* What was asked, the operation and its result, the cause, and the alternatives with their costs.
 */
void plan_print_refusal(FILE *to, const struct plan *plan);
void plan_print(FILE *to, const struct plan *plan);
