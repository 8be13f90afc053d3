// SPDX-License-Identifier: 0BSD
/* A terminal description for machines that have none, such as a container with one binary in it. */
#pragma once

#include "base/macros.h"

#define TERMINFO_FALLBACK_NAME "heptad-ansi"

/* The description, as a value for $TERMINFO (see terminfo(5), "Fetching Compiled Descriptions"). */
char *terminfo_fallback(void) NEVER_NULL;
