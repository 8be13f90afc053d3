// SPDX-License-Identifier: 0BSD
/* Reads the audit records in which the kernel itself names what refused. */
#pragma once

#include "guide/paste/paste.h"

/* The entry that an AppArmor, SELinux, seccomp or Landlock record stands for; NULL for any other
 * line, and for a record of something that was only logged and then allowed. */
const char *record_entry(const char *line);
/* Fills in the details, the program and any attempt from a line that record_entry() knows. */
void record_read(const char *line, struct paste *out);
