// SPDX-License-Identifier: 0BSD
/* Reads calls as strace prints them. The vocabulary writes its hypotheses in the same way. */
#pragma once

#include "base/strlist.h"
#include "probes/attempt.h"

/* Reads "name(arguments)", and " = -1 ERRNO" if it follows. Returns what comes after the closing
 * bracket; or NULL, with `out` empty. Release `out` with attempt_free().
 *
 * Beyond strace's own forms, a descriptor may be given as a quoted path or as TCP, UDP or NETLINK,
 * and an address as {"HOST", htons(PORT)}. */
const char *strace_read_call(const char *text, struct attempt *out);

/* Whether the line has the shape of a traced call, failed or not. */
bool strace_is_line(const char *line);
/* Whether it shows a call that failed, or the signal of a filter with the call that it killed. */
bool strace_is_failure(const char *line);
/* Reads such a line of a log, with what earlier lines say of its descriptor or its first half. */
bool strace_read_failure(const struct strlist *lines, size_t index, struct attempt *out);
