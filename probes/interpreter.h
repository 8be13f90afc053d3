// SPDX-License-Identifier: 0BSD
/* The program that the kernel starts in order to run another. */
#pragma once

#include <limits.h>
#include <stdbool.h>

enum interpreter_kind { INTERPRETER_NONE, INTERPRETER_SCRIPT, INTERPRETER_LOADER };

/* Reads a script's #! line, or the loader that an ELF file of either class names. As in the kernel,
 * a carriage return is part of the name. `out` is written only if there is one. Never allocates. */
enum interpreter_kind interpreter_read(int fd, char out[static PATH_MAX]);
/* Replaces a program's path by its interpreter's. False if it has none. */
bool interpreter_follow(char path[static PATH_MAX]);
