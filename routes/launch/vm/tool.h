// SPDX-License-Identifier: 0BSD
/* The host's own programs, which fetch and unpack a kernel so that heptad need not link them. */
#pragma once

#include "base/error.h"
#include "base/strbuf.h"

/* Runs argv in `folder` (NULL: here), and appends what it prints to `out`, if that is not NULL.
 * A status other than 0 is an error that quotes the end of its standard error. */
int tool_run(char *const *argv, const char *folder, struct strbuf *out, struct error *err);

/* Appends `data` to `out`, decompressed if it begins as xz, zstd or gzip does. */
int tool_decompress(const void *data, size_t len, struct strbuf *out, struct error *err);
