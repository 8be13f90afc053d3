// SPDX-License-Identifier: 0BSD
/* What a run needs of the host's paths, and how that folds into a few lines. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#include "base/macros.h"

/* Weakest first. */
enum need_kind {
	NEED_FOLDER,  /* it must be there, and may be empty */
	NEED_SCRATCH, /* files were made in it, and all removed again */
	NEED_READ,
	NEED_WRITE,
	NEED_DEVICE,
};

struct need {
	char *path; /* absolute, and free of symbolic links */
	enum need_kind kind;
	char *why;
	size_t order; /* of equal needs, the later one explains the line */
};

/* A zeroed one is empty. */
struct needs {
	struct need *items;
	size_t count;
};

void needs_add(struct needs *needs, const char *path, enum need_kind kind, const char *why_format,
	       ...) PRINTF_LIKE(4, 5);
/* Sorts by path, drops what a folder above already gives, and puts a folder in the place of its
 * entries: when that adds nothing, or when they are too many to read. */
void needs_fold(struct needs *needs);
void needs_free(struct needs *needs);

/* Whether the folder holds much that has nothing to do with any one run: /, /var, a home. */
bool folder_is_wide(const char *path);
/* How many entries it has, or 0 if it cannot be listed. */
size_t folder_size(const char *path);
/* The folder above an absolute path. */
char *folder_above(const char *path) NEVER_NULL;
