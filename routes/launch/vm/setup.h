// SPDX-License-Identifier: 0BSD
/* Puts a distribution's kernel in the user's cache, and takes it out. Nothing is installed. */
#pragma once

#include "routes/launch/vm/kernel.h"

/* `source` is a .deb file, the name of a package for apt-get to download, or NULL for the
 * distribution's usual kernel. Only the image and the modules that a guest needs are kept. */
int setup_kernel(const char *source, struct kernel *out, struct error *err);
int setup_remove(const struct kernel *kernel, struct error *err);
