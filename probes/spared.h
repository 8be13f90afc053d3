// SPDX-License-Identifier: 0BSD
/* Calls that heptad can do without, where a filter around it would kill for them. */
#pragma once

#include <stdbool.h>

/* Asks the inherited filters about those calls, once. Until then every call counts as spared. */
void spared_survey(void);
/* False if the survey found that a filter kills for the call with this number. */
bool spared(int number);
