// SPDX-License-Identifier: 0BSD
/* One table that describes a struct, from which it is written as JSON, read back and released. For
 * data that heptad passes to itself; documents that others read are written out by hand. */
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "base/json.h"

enum shape_kind {
	SHAPE_KIND_NUMBER,
	SHAPE_KIND_CHARS,	  /* char[N] */
	SHAPE_KIND_TEXT,	  /* char *, never NULL once read back */
	SHAPE_KIND_OPTIONAL_TEXT, /* char *, or NULL */
	SHAPE_KIND_STRLIST,
	SHAPE_KIND_STRUCT,
};

/* One member of a struct. A table of them ends with a NULL name. */
struct shape {
	const char *name;
	size_t offset;
	size_t size; /* of one element */
	enum shape_kind kind;
	uint64_t limit;		     /* a number must be below it; 0 for any */
	const struct shape *members; /* of a struct */
	size_t length;		     /* of an array in place; else 0 */
	size_t count_offset;	     /* of the size_t that counts an allocated array; else 0 */
};

/* A row is written { SHAPE_TEXT(struct place, path) }. */
#define SHAPE_ONE(type, member) #member, offsetof(type, member), sizeof(((type *)0)->member)
#define SHAPE_EACH(type, member) #member, offsetof(type, member), sizeof(*((type *)0)->member)

#define SHAPE_NUMBER(type, member) SHAPE_ONE(type, member), .kind = SHAPE_KIND_NUMBER
#define SHAPE_BELOW(type, member, bound) SHAPE_NUMBER(type, member), .limit = (bound)
#define SHAPE_BOOL(type, member) SHAPE_BELOW(type, member, 2)
#define SHAPE_TEXT(type, member) SHAPE_ONE(type, member), .kind = SHAPE_KIND_TEXT
#define SHAPE_OPTIONAL_TEXT(type, member) SHAPE_ONE(type, member), .kind = SHAPE_KIND_OPTIONAL_TEXT
#define SHAPE_STRUCT(type, member, table)                                                          \
	SHAPE_ONE(type, member), .kind = SHAPE_KIND_STRUCT, .members = (table)
#define SHAPE_NUMBERS(type, member)                                                                \
	SHAPE_EACH(type, member), .length = ARRAY_LEN(((type *)0)->member)
#define SHAPE_STRUCTS(type, member, table)                                                         \
	SHAPE_NUMBERS(type, member), .kind = SHAPE_KIND_STRUCT, .members = (table)
#define SHAPE_NUMBER_LIST(type, member, count)                                                     \
	SHAPE_EACH(type, member), .count_offset = offsetof(type, count)
#define SHAPE_LIST(type, member, count, table)                                                     \
	SHAPE_NUMBER_LIST(type, member, count), .kind = SHAPE_KIND_STRUCT, .members = (table)

json_t *shape_to_json(const struct shape *members, const void *object);
/* Fills in a zeroed struct; a key that is missing stays zero. Release it, on failure too. */
int shape_from_json(const struct shape *members, const json_t *json, void *out, struct error *err);
/* Releases the strings and arrays that the table names. */
void shape_free(const struct shape *members, void *object);
