// SPDX-License-Identifier: 0BSD
/* The kernels that a guest can boot: one that the user names, those in /boot, those in the cache.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "base/error.h"
#include "base/strbuf.h"

/* The cache's subfolder. Each RELEASE in it holds vmlinuz beside the modules. */
#define KERNEL_CACHE "kernels"

struct kernel {
	char *image;
	char *modules; /* the folder that holds modules.order */
	char release[65];
	bool cached;
};

struct kernel_list {
	struct kernel *items;
	size_t count;
	struct error rejected; /* why the first unusable one was left out; else its text is empty */
};

/* Fails unless `image` is a kernel whose modules lie near it, or in /lib/modules, and will do. */
int kernel_open(const char *image, struct kernel *out, struct error *err);
/* The usable ones, best first: /boot before the cache, and newest first in each. */
void kernel_list(struct kernel_list *out);
/* `wanted` is a file, the beginning of a release ("6.12"), or NULL for the best. */
int kernel_find(const char *wanted, struct kernel *out, struct error *err);
/* Whether "6.1" names "6.1.0-59-amd64". It does not name "6.12.9". */
bool kernel_release_matches(const char *release, const char *wanted);

/* Gives what QEMU should boot: the ELF file inside the image, which spares the guest seconds of
 * decompression, or else the image itself. The ELF file is never larger than `limit`. */
int kernel_load(const struct kernel *kernel, uint64_t limit, struct strbuf *out, struct error *err);

void kernel_free(struct kernel *kernel);
void kernel_list_free(struct kernel_list *list);
