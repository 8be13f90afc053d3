// SPDX-License-Identifier: 0BSD
/* Which of the calls that heptad can do without would get it killed. */
#pragma once

/* Asks the inherited filters about those calls, once, and tells base/spared.h of the fatal ones. */
void survey_fatal_calls(void);
