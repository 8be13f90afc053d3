// SPDX-License-Identifier: 0BSD
/* From a diagnosis to the intent under which the failed command can work. */
#pragma once

#include "guide/diagnosis.h"
#include "routes/intent/intent.h"

/* Adds to `intent` what the causes call for, each with the cause as its origin. `notes` gets a
 * sentence for each addition, and for each cause that no intent can get past. */
void intent_from_diagnosis(const struct diagnosis *diagnosis, struct intent *intent,
			   struct strlist *notes);
