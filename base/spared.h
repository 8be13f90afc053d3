// SPDX-License-Identifier: 0BSD
/* Calls that heptad can do without, where a filter around it would kill for them. Every call counts
 * as spared until it is marked, which probes/survey.h does. */
#pragma once

#include <stdbool.h>
#include <sys/types.h>

/* `request` is an ioctl's, and 0 for any other call. */
void spared_mark_fatal(int number, unsigned long request);
bool spared(int number);
bool spared_ioctl(unsigned long request);
/* As isatty(), but false where asking would be fatal. */
bool spared_isatty(int fd);
/* As readlinkat(), by way of readlink() if need be. ENOSYS where both would be fatal. */
ssize_t spared_readlinkat(int dir, const char *path, char *out, size_t size);
