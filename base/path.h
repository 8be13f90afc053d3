// SPDX-License-Identifier: 0BSD
/* Finding a program, and making room for a file. */
#pragma once

/* The real path of the first executable file of that name on $PATH, or NULL. */
char *path_find_program(const char *name);
/* Makes the folders above `path` that are missing. A failure shows when the path is then used. */
void path_make_parents(const char *path);
