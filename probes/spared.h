// SPDX-License-Identifier: 0BSD
/* Calls that heptad can do without, where a filter around it would kill for them. isatty() and
 * readlinkat() heed the survey by themselves: they then say no, or take another way. */
#pragma once

#include <stdbool.h>

/* Asks the inherited filters about those calls, once. Until then every call counts as spared. */
void spared_survey(void);
/* False if the survey found that a filter kills for the call with this number. */
bool spared(int number);
/* The same for an ioctl, of which TCGETS and NS_GET_USERNS are surveyed. */
bool spared_ioctl(unsigned long request);
