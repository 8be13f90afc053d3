// SPDX-License-Identifier: 0BSD
/* One table that describes a struct, from which it is written as JSON, read back and released. */
#include "base/shape.h"

#include "base/alloc.h"
#include "base/text.h"

struct elements {
	char *first;
	size_t count;
};

static struct elements elements_of(const struct shape *member, const void *object)
{
	char *base = (char *)object;

	if (member->count_offset)
		return (struct elements){ *(char **)(base + member->offset),
					  *(size_t *)(base + member->count_offset) };
	return (struct elements){ base + member->offset, member->length ? member->length : 1 };
}

/* A number travels as the signed value of the same bits, which is all that JSON here can hold. */
static json_int_t number_get(const void *at, size_t size)
{
	return size == 1   ? *(const uint8_t *)at
	       : size == 2 ? *(const uint16_t *)at
	       : size == 4 ? *(const int32_t *)at
			   : *(const int64_t *)at;
}

static void number_set(void *at, size_t size, json_int_t value)
{
	if (size == 1)
		*(uint8_t *)at = value;
	else if (size == 2)
		*(uint16_t *)at = value;
	else if (size == 4)
		*(uint32_t *)at = value;
	else
		*(uint64_t *)at = value;
}

static json_t *element_to_json(const struct shape *member, const void *at)
{
	switch (member->kind) {
	case SHAPE_KIND_NUMBER:
		return json_integer(number_get(at, member->size));
	case SHAPE_KIND_CHARS:
		return json_text(at);
	case SHAPE_KIND_STRLIST:
		return json_texts(at);
	case SHAPE_KIND_STRUCT:
		return shape_to_json(member->members, at);
	default:
		return json_text(*(char *const *)at);
	}
}

json_t *shape_to_json(const struct shape *members, const void *object)
{
	json_t *json = json_object();

	for (const struct shape *member = members; member->name; member++) {
		struct elements all = elements_of(member, object);

		if (member->length || member->count_offset) {
			json_t *array = json_array();

			for (size_t i = 0; i < all.count; i++)
				json_array_append_new(
					array,
					element_to_json(member, all.first + i * member->size));
			json_put(json, member->name, array);
		} else if (member->kind != SHAPE_KIND_NUMBER ||
			   number_get(all.first, member->size)) {
			json_put(json, member->name, element_to_json(member, all.first));
		}
	}
	return json;
}

static int element_from_json(const struct shape *member, const json_t *json, void *at,
			     struct error *err)
{
	const char *text = json_string_value(json);

	switch (member->kind) {
	case SHAPE_KIND_NUMBER:
		if (json && !json_is_integer(json))
			return error_set(err, 0, "not a whole number");
		if (member->limit && (uint64_t)json_integer_value(json) >= member->limit)
			return error_set(err, 0, "out of range");
		number_set(at, member->size, json_integer_value(json));
		break;
	case SHAPE_KIND_CHARS:
		text_copy(at, member->size, text ? text : "");
		break;
	case SHAPE_KIND_TEXT:
	case SHAPE_KIND_OPTIONAL_TEXT:
		*(char **)at = xstrdup(text || member->kind != SHAPE_KIND_TEXT ? text : "");
		break;
	case SHAPE_KIND_STRLIST:
		for (size_t i = 0; (text = json_string_value(json_array_get(json, i))); i++)
			strlist_add(at, text);
		break;
	case SHAPE_KIND_STRUCT:
		if (json && !json_is_object(json))
			return error_set(err, 0, "not an object");
		return shape_from_json(member->members, json, at, err);
	}
	return 0;
}

int shape_from_json(const struct shape *members, const json_t *json, void *out, struct error *err)
{
	for (const struct shape *member = members; member->name; member++) {
		const json_t *value = json_object_get(json, member->name);
		bool is_array = member->length || member->count_offset;
		size_t count = json_array_size(value);

		if (is_array && value && !json_is_array(value))
			return error_set(err, 0, "%s: not an array", member->name);
		if (member->count_offset && count) {
			*(void **)((char *)out + member->offset) = xcalloc(count, member->size);
			*(size_t *)((char *)out + member->count_offset) = count;
		}

		struct elements all = elements_of(member, out);
		for (size_t i = 0; i < all.count; i++)
			if (element_from_json(member, is_array ? json_array_get(value, i) : value,
					      all.first + i * member->size, err) < 0)
				return error_wrap(err, "%s", member->name);
	}
	return 0;
}

void shape_free(const struct shape *members, void *object)
{
	for (const struct shape *member = members; member->name; member++) {
		struct elements all = elements_of(member, object);

		for (size_t i = 0; i < all.count; i++) {
			void *at = all.first + i * member->size;

			if (member->kind == SHAPE_KIND_STRUCT)
				shape_free(member->members, at);
			else if (member->kind == SHAPE_KIND_STRLIST)
				strlist_free(at);
			else if (member->kind == SHAPE_KIND_TEXT ||
				 member->kind == SHAPE_KIND_OPTIONAL_TEXT)
				ptr_free(at);
		}
		if (member->count_offset)
			free(all.first);
	}
}
