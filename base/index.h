// SPDX-License-Identifier: 0BSD
/* A hash table from keys to places in an array, for storing equal things once. */
#pragma once

#include <jansson.h>
#include <stdbool.h>

#include "base/cleanup.h"

/* A zeroed one is empty. Keys are copied, and may hold any bytes. */
struct index {
	json_t *table;
};

static inline bool index_find(const struct index *index, const void *key, size_t len, size_t *out)
{
	const json_t *value = json_object_getn(index->table, key, len);

	if (value)
		*out = (size_t)json_integer_value(value);
	return value != NULL;
}

static inline void index_add(struct index *index, const void *key, size_t len, size_t place)
{
	if (!index->table)
		index->table = json_object();
	json_object_setn_new_nocheck(index->table, key, len, json_integer((json_int_t)place));
}

static inline void index_free(struct index *index)
{
	json_decref(take_ptr(&index->table));
}

#define auto_index AUTO(index_free)
