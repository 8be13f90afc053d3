// SPDX-License-Identifier: 0BSD
/* The values of the constants that strace prints by name. */
#pragma once

#include <stdint.h>

/* Evaluates "O_WRONLY|O_CREAT", "0644", "-1", "8192*1024" or "makedev(0x1, 0x3)", as far as the
 * text has that shape. A name that is not known counts as 0. */
uint64_t constants_evaluate(const char *text);
