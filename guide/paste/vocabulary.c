// SPDX-License-Identifier: 0BSD
/* Reads the vocabulary's files. */
#include "guide/paste/vocabulary.h"

#include <ini.h>

#include "base/alloc.h"
#include "base/embedded.h"
#include "base/text.h"

struct vocabulary {
	struct rule *rules;
	size_t count, faults;
};

static const struct {
	const char *name;
	size_t offset;
	const char *separators;
} list_keys[] = {
	{ "says", offsetof(struct rule, says), "|" },
	{ "programs", offsetof(struct rule, programs), " " },
	{ "errnos", offsetof(struct rule, errnos), " " },
	{ "implies", offsetof(struct rule, implies), " " },
	{ "given", offsetof(struct rule, given), " " },
	{ "lacking", offsetof(struct rule, lacking), " " },
	{ "tries", offsetof(struct rule, tries), "" },
};

static int take_key(void *context, const char *section, const char *key, const char *value)
{
	struct vocabulary *all = context;

	if (!all->count || !text_equal(all->rules[all->count - 1].name, section))
		ARRAY_PUSH(all->rules, all->count)->name = xstrdup(section);

	struct rule *rule = &all->rules[all->count - 1];

	if (text_among(key, "means records") && !rule->means) {
		rule->means = xstrdup(value);
		rule->record = text_equal(key, "records");
		return true;
	}
	if (text_equal(key, "final"))
		return rule->final = text_equal(value, "yes");
	if (text_equal(key, "relayed"))
		return rule->relayed = text_equal(value, "yes");
	for (size_t i = 0; i < ARRAY_LEN(list_keys); i++) {
		struct strlist *list = (struct strlist *)((char *)rule + list_keys[i].offset);
		auto_strlist struct strlist pieces = { 0 };

		if (!text_equal(key, list_keys[i].name))
			continue;
		strlist_split(&pieces, value, list_keys[i].separators);
		for (size_t j = 0; j < pieces.count; j++)
			strlist_add(list, text_trim(pieces.items[j]));
		return true;
	}
	return false;
}

static const struct vocabulary *vocabulary(void)
{
	static struct vocabulary loaded;

	if (loaded.rules)
		return &loaded;
	for (const struct embedded *file = embedded_files; file->path; file++)
		if (text_starts(file->path, "guide/paste/vocabulary/"))
			loaded.faults += ini_parse_string(file->data, take_key, &loaded) != 0;
	return &loaded;
}

const struct rule *vocabulary_at(size_t index)
{
	return index < vocabulary()->count ? &vocabulary()->rules[index] : NULL;
}

size_t vocabulary_faults(void)
{
	return vocabulary()->faults;
}
