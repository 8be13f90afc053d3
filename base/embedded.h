// SPDX-License-Identifier: 0BSD
/* Data files compiled into the binary. The Makefile's EMBED lists them. */
#pragma once

#include <stddef.h>

struct embedded {
	const char *path; /* as in the source tree: "guide/entries/rlimit.ini" */
	const char *data; /* followed by a NUL */
	size_t size;
};

/* Sorted by path; a NULL path ends it. */
extern const struct embedded embedded_files[];
