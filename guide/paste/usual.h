// SPDX-License-Identifier: 0BSD
/* What is usually behind a call's errno, for an error whose walls cannot be measured from here. */
#pragma once

#include "base/strlist.h"
#include "probes/attempt.h"

/* Appends the ids of entries, commonest first; none if the failure is usually an ordinary one. */
void usual_causes(const struct attempt *attempt, struct strlist *ids);
