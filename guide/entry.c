// SPDX-License-Identifier: 0BSD
/* Reads the entries. docs/writing-entries.md describes their format. */
#include "guide/entry.h"

#include <ini.h>
#include <stdio.h>
#include <string.h>

#include "base/alloc.h"
#include "base/embedded.h"
#include "base/text.h"
#include "guide/template.h"

#define ENTRY_FOLDER "guide/entries/"

enum { STAGE_DEFAULT = 48 };

static const struct text_key {
	const char *name;
	size_t offset;
} text_keys[] = {
	{ "label", offsetof(struct entry, label) },
	{ "title", offsetof(struct entry, title) },
	{ "discriminator", offsetof(struct entry, discriminator) },
	{ "errnos", offsetof(struct entry, errnos) },
	{ "question", offsetof(struct entry, question) },
	{ "yes", offsetof(struct entry, if_yes) },
	{ "no", offsetof(struct entry, if_no) },
	{ "mechanism", offsetof(struct entry, mechanism) },
	{ "tell", offsetof(struct entry, tell) },
	{ "keywords", offsetof(struct entry, keywords) },
};

struct parser {
	const char *rest;
	bool continued; /* inih does not say whether a value goes on from the line before */
	bool too_long;
	char *when;
	struct entry *entry;
};

static char **text_field(struct entry *entry, const struct text_key *key)
{
	return (char **)((char *)entry + key->offset);
}

static void append_words(char **text, const char *words)
{
	auto_free char *old = *text;

	*text = old && *old ? xasprintf("%s %s", old, words) : xstrdup(words);
}

static char *next_line(char *out, int size, void *context)
{
	struct parser *parser = context;
	size_t len = strcspn(parser->rest, "\n");

	if (!*parser->rest)
		return NULL;
	if (len + 3 > (size_t)size) {
		parser->too_long = true;
		return NULL;
	}
	snprintf(out, size, "%.*s\n", (int)len, parser->rest);
	parser->rest += len + (parser->rest[len] == '\n');
	parser->continued = *out == ' ' || *out == '\t';
	if (*out == '[')
		free(take_ptr(&parser->when));
	return out;
}

static bool take_entry_key(struct entry *entry, const char *key, const char *value, bool continued)
{
	uint64_t stage;

	for (size_t i = 0; i < ARRAY_LEN(text_keys); i++) {
		if (text_equal(key, text_keys[i].name)) {
			append_words(text_field(entry, &text_keys[i]), value);
			return true;
		}
	}
	if (text_equal(key, "plane")) {
		entry->plane = plane_from_name(value);
		return entry->plane != PLANE_NONE || text_equal(value, "none");
	}
	if (text_equal(key, "reproduced")) {
		entry->reproduced = text_equal(value, "yes");
		return text_among(value, "yes no");
	}
	if (text_equal(key, "stage") && text_to_u64(value, &stage) && stage <= ENTRY_STAGE_LAST)
		entry->stage = (int)stage;
	else if (text_equal(key, "seen") && continued && entry->seen.count)
		append_words(&entry->seen.items[entry->seen.count - 1], value);
	else if (text_equal(key, "seen"))
		strlist_add(&entry->seen, value);
	else if (text_equal(key, "phrase"))
		strlist_add(&entry->phrases, value);
	else if (text_equal(key, "rivals"))
		strlist_split(&entry->rivals, value, " ");
	else
		return false;
	return true;
}

static bool take_fix_key(struct parser *parser, const char *key, const char *value)
{
	struct entry *entry = parser->entry;

	if (text_equal(key, "when")) {
		append_words(&parser->when, value);
		return true;
	}
	if (!parser->continued || !entry->fix_count)
		*ARRAY_PUSH(entry->fixes, entry->fix_count) = (struct fix){
			.when = xstrdup(parser->when ? parser->when : ""),
			.key = xstrdup(key),
			.text = xstrdup(""),
		};

	struct fix *fix = &entry->fixes[entry->fix_count - 1];

	if (text_starts(value, "$ ") || text_starts(value, "| "))
		strlist_add(&fix->lines, value);
	else
		append_words(&fix->text, value);
	return true;
}

static int take_key(void *context, const char *section, const char *key, const char *value)
{
	struct parser *parser = context;

	if (text_equal(section, "entry"))
		return take_entry_key(parser->entry, key, value, parser->continued);
	return text_equal(section, "fix") && take_fix_key(parser, key, value);
}

int entry_parse(const char *id, const char *text, struct entry *out, struct error *err)
{
	struct parser parser = { .rest = text, .entry = out };

	*out = (struct entry){
		.id = xstrdup(id),
		.plane = PLANE_NONE,
		.stage = STAGE_DEFAULT,
		.errnos = xstrdup(""),
		.keywords = xstrdup(""),
	};

	int bad_line = ini_parse_stream(next_line, &parser, take_key, &parser);

	free(parser.when);
	if (bad_line)
		return error_set(err, 0, "entry %s, line %d: unknown key or value", id, bad_line);
	if (parser.too_long)
		return error_set(err, 0, "entry %s: a line is too long", id);
	for (size_t i = 0; i < ARRAY_LEN(text_keys); i++) {
		const struct text_key *key = &text_keys[i];

		if (!*text_field(out, key) && !text_equal(key->name, "discriminator"))
			return error_set(err, 0, "entry %s has no '%s'", id, key->name);
	}
	return 0;
}

void entry_free(struct entry *entry)
{
	for (size_t i = 0; i < ARRAY_LEN(text_keys); i++)
		free(*text_field(entry, &text_keys[i]));
	for (size_t i = 0; i < entry->fix_count; i++) {
		free(entry->fixes[i].when);
		free(entry->fixes[i].key);
		free(entry->fixes[i].text);
		strlist_free(&entry->fixes[i].lines);
	}
	free(entry->fixes);
	free((char *)entry->id);
	strlist_free(&entry->seen);
	strlist_free(&entry->rivals);
	strlist_free(&entry->phrases);
	*entry = (struct entry){ 0 };
}

struct shelf {
	struct entry *entries;
	size_t count;
};

static int compare_entries(const void *left, const void *right)
{
	const struct entry *a = left, *b = right;

	if (a->plane != b->plane)
		return (int)a->plane - (int)b->plane;
	if (!a->discriminator != !b->discriminator)
		return a->discriminator ? -1 : 1;
	return strcmp(a->id, b->id);
}

static const struct shelf *shelf(void)
{
	static struct shelf loaded;

	if (loaded.entries)
		return &loaded;
	for (const struct embedded *file = embedded_files; file->path; file++) {
		if (!text_starts(file->path, ENTRY_FOLDER))
			continue;

		const char *name = file->path + strlen(ENTRY_FOLDER);
		auto_free char *id = xstrndup(name, strcspn(name, "."));
		struct entry entry;

		/* A malformed entry is left out here, and fails the guide check. */
		if (entry_parse(id, file->data, &entry, NULL) == 0)
			*ARRAY_PUSH(loaded.entries, loaded.count) = entry;
		else
			entry_free(&entry);
	}
	if (loaded.entries)
		qsort(loaded.entries, loaded.count, sizeof(*loaded.entries), compare_entries);
	return &loaded;
}

size_t entry_count(void)
{
	return shelf()->count;
}

const struct entry *entry_at(size_t index)
{
	return index < entry_count() ? &shelf()->entries[index] : NULL;
}

const struct entry *entry_find(const char *id)
{
	const struct entry *entry;

	for (size_t i = 0; (entry = entry_at(i)); i++)
		if (text_equal(entry->id, id))
			break;
	return entry;
}

char *entry_headline(const struct entry *entry, const struct details *details)
{
	return template_prose(entry->title, details);
}

bool entry_produces(const struct entry *entry, const char *name)
{
	return text_among(name, entry->errnos);
}
