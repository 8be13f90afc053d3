// SPDX-License-Identifier: 0BSD
/* JSON on top of jansson. Every string enters a document through json_text(). */
#pragma once

#include <jansson.h>
#include <stdbool.h>

#include "base/error.h"
#include "base/strlist.h"

#define auto_json AUTO(json_decrefp)

enum { JSON_SCHEMA = 1 };

/* An object that holds "schema", and "report": the command that wrote it. */
json_t *json_document(const char *report);
/* A string, with invalid bytes spelled \xNN; null for NULL. */
json_t *json_text(const char *text);
/* "EPERM"; null for 0. */
json_t *json_errno(int errnum);
json_t *json_texts(const struct strlist *list);

/* Sets `key`, taking over the reference to `value`. */
void json_put(json_t *object, const char *key, json_t *value);
void json_put_text(json_t *object, const char *key, const char *text);

/* These give NULL, 0 or nothing when the key is missing or has another type. */
const char *json_get_text(const json_t *object, const char *key);
json_int_t json_get_int(const json_t *object, const char *key);
bool json_get_bool(const json_t *object, const char *key);
void json_get_texts(const json_t *object, const char *key, struct strlist *out);

/* The document as ASCII, ending in a newline: on one line, or indented. */
char *json_format(const json_t *document, bool one_line) NEVER_NULL;
/* Parses a file that a person saved. A mistake is named with its line. */
json_t *json_read_saved(const char *path, size_t limit, struct error *err);
int json_save(const json_t *document, const char *path, struct error *err);
