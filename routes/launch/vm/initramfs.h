// SPDX-License-Identifier: 0BSD
/* The guest's first filesystem. Its init is this very program, so host and guest cannot disagree
 * about the protocol, and the guest has the launcher's and the inspector's code without a copy. */
#pragma once

#include "base/strlist.h"
#include "routes/launch/vm/kernel.h"

#define INITRAMFS_INIT "/heptad"
#define INITRAMFS_LIBRARIES "/lib"
/* Holds 0, 1, 2 and so on, to be loaded in that order. */
#define INITRAMFS_MODULES "/heptad-modules"

/* The host's files that make up the init: this program and, unless it is static, its libraries. */
void initramfs_sources(struct strlist *out);
/* Appends the cpio archive. */
int initramfs_build(const struct kernel *kernel, struct strbuf *out, struct error *err);
