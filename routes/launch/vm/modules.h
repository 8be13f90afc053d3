// SPDX-License-Identifier: 0BSD
/* The kernel modules that a guest needs. A package that was only unpacked has no modules.dep. */
#pragma once

#include "base/error.h"
#include "base/strbuf.h"

struct module {
	char *name;
	char *path;	     /* relative to the folder of modules */
	struct strbuf image; /* decompressed */
};

/* Each module comes after those that it depends on. */
struct module_list {
	struct module *items;
	size_t count;
};

/* Fails, naming the driver, unless each is built in or lies in `folder` (lib/modules/RELEASE). */
int modules_check(const char *folder, struct error *err);
/* Reads them all, with their dependencies. Release `out` on failure too. */
int modules_read(const char *folder, struct module_list *out, struct error *err);
void module_list_free(struct module_list *list);
