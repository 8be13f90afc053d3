// SPDX-License-Identifier: 0BSD
/* The user's private cache folder: heptad in $XDG_CACHE_HOME or ~/.cache, or /var/tmp/heptad-UID
 * for a user who can write to neither. Losing anything in it only costs time. */
#pragma once

#include "base/error.h"
#include "base/strbuf.h"

/* The path of the folder, or of `subfolder` in it unless that is NULL, made if need be. One that
 * is a symbolic link, belongs to somebody else or is open to others is never used. */
char *cache_folder(const char *subfolder, struct error *err);
/* Appends the content of a file in the folder, if it is a regular file of ours. */
int cache_read(const char *name, size_t limit, struct strbuf *out, struct error *err);
/* Replaces a file in the folder atomically, with mode 0600. */
int cache_write(const char *name, const void *data, size_t len, struct error *err);
