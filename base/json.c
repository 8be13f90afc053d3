// SPDX-License-Identifier: 0BSD
/* JSON on top of jansson. */
#include "base/json.h"

#include <string.h>

#include "base/alloc.h"
#include "base/escape.h"
#include "base/file.h"
#include "base/names.h"

static void *allocate(size_t size)
{
	return xrealloc(NULL, 1, size);
}

/* Left alone, jansson drops a value that it has no memory for, and the report would lie. */
__attribute__((constructor)) static void never_drop_values(void)
{
	json_set_alloc_funcs(allocate, free);
}

json_t *json_document(const char *report)
{
	return json_pack("{s:i, s:s}", "schema", JSON_SCHEMA, "report", report);
}

json_t *json_text(const char *text)
{
	if (!text)
		return json_null();

	json_t *valid = json_string(text);
	if (valid)
		return valid;
	auto_free char *escaped = escape_invalid(text);
	return json_string(escaped);
}

json_t *json_errno(int errnum)
{
	return json_text(errnum ? errno_name(errnum) : NULL);
}

json_t *json_texts(const struct strlist *list)
{
	json_t *array = json_array();

	for (size_t i = 0; i < list->count; i++)
		json_array_append_new(array, json_text(list->items[i]));
	return array;
}

void json_put(json_t *object, const char *key, json_t *value)
{
	json_object_set_new(object, key, value);
}

void json_put_text(json_t *object, const char *key, const char *text)
{
	json_put(object, key, json_text(text));
}

const char *json_get_text(const json_t *object, const char *key)
{
	return json_string_value(json_object_get(object, key));
}

json_int_t json_get_int(const json_t *object, const char *key)
{
	return json_integer_value(json_object_get(object, key));
}

bool json_get_bool(const json_t *object, const char *key)
{
	return json_is_true(json_object_get(object, key));
}

void json_get_texts(const json_t *object, const char *key, struct strlist *out)
{
	const json_t *array = json_object_get(object, key);

	for (size_t i = 0; i < json_array_size(array); i++)
		if (json_is_string(json_array_get(array, i)))
			strlist_add(out, json_string_value(json_array_get(array, i)));
}

char *json_format(const json_t *document, bool one_line)
{
	auto_free char *text = json_dumps(
		document, JSON_ENSURE_ASCII | (one_line ? JSON_COMPACT : JSON_INDENT(2)));

	return xasprintf("%s\n", text ? text : "null");
}

json_t *json_read_saved(const char *path, size_t limit, struct error *err)
{
	auto_strbuf struct strbuf text = { 0 };
	json_error_t mistake;

	if (file_read_saved(path, limit, &text, err) < 0)
		return NULL;
	json_t *document = json_loadb(text.data, text.len, 0, &mistake);
	if (!document)
		error_set(err, 0, "%s:%d: not valid JSON: %s", path, mistake.line, mistake.text);
	return document;
}

int json_save(const json_t *document, const char *path, struct error *err)
{
	auto_free char *text = json_format(document, false);

	return file_save(path, text, strlen(text), 0666, err);
}
