// SPDX-License-Identifier: 0BSD
/* Whether a large file can be written, asked before SIGXFSZ or ENOSPC answers halfway through. */
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "base/error.h"

/* RLIMIT_FSIZE, which binds a memfd too. */
uint64_t space_file_limit(void);
/* Fails, naming the limit, unless `folder` has `total` bytes free and a file may be `largest`. */
int space_check(const char *folder, uint64_t total, uint64_t largest, struct error *err);
/* A sealed memfd that holds the data. */
int space_memfd(const char *name, const void *data, size_t len, struct error *err);
