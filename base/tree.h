// SPDX-License-Identifier: 0BSD
/* Folders with everything in them. */
#pragma once

#include <sys/types.h>

/* Makes the folder and any that are missing above it. Returns -1 with errno set. Never allocates.
 */
int tree_make(const char *path, mode_t mode);
/* Removes `name` in the directory `dir`, and all below it, following no symbolic link. Returns -1
 * with errno set if it is still there. */
int tree_remove(int dir, const char *name);
