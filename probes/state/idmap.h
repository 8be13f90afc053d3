// SPDX-License-Identifier: 0BSD
/* A user namespace's uid and gid maps. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "base/cleanup.h"
#include "base/error.h"

/* `outside` is in the reader's user namespace, or in its parent if the reader is itself inside. */
struct id_range {
	uint32_t inside, outside, count;
};

/* No ranges: the map has not been written yet. */
struct idmap {
	struct id_range *ranges;
	size_t count;
};

enum setgroups { SETGROUPS_UNKNOWN, SETGROUPS_ALLOWED, SETGROUPS_DENIED };

/* `file` is "uid_map" or "gid_map". A kernel without user namespaces gives the identity map.
 * Release `out` with idmap_free(); after a failure it is empty. */
int idmap_read(int pid_dir, const char *file, struct idmap *out, struct error *err);
int idmap_parse(const char *text, struct idmap *out, struct error *err);
void idmap_free(struct idmap *map);

#define auto_idmap AUTO(idmap_free)

/* These two give false for an id that is not mapped. `out` may be NULL. */
bool idmap_to_outside(const struct idmap *map, uint32_t inside, uint32_t *out);
bool idmap_to_inside(const struct idmap *map, uint32_t outside, uint32_t *out);
/* Whether every id maps to itself, as in the initial user namespace. */
bool idmap_is_identity(const struct idmap *map);
/* "0 1000 1, 1 100000 65536", or "empty". */
char *idmap_format(const struct idmap *map) NEVER_NULL;

enum setgroups setgroups_read(int pid_dir);
