// SPDX-License-Identifier: 0BSD
/* From a diagnosis to an intent. What each cause calls for is data, in the guide's entries. */
#include "routes/intent/remedy.h"

#include <string.h>

#include "base/alloc.h"
#include "base/text.h"
#include "routes/intent/meaning.h"

/* An origin is a cause's id, or words already. */
static char *in_words(const char *origin)
{
	const struct entry *cause = entry_find(origin);

	return cause ? xasprintf("the cause \"%s\"", cause->label) : xstrdup(origin);
}

static void add(struct intent *intent, const char *key, const char *value, const char *origin,
		struct strlist *notes)
{
	auto_free char *why = in_words(origin);
	struct error err;

	if (!text_equal(intent_origin(intent, key, value), "default"))
		return;
	if (intent_set(intent, key, value, origin, &err) < 0)
		strlist_addf(notes, "For %s, %s.", why, err.text);
	else
		strlist_addf(notes, "%s = %s, for %s.", key, value, why);
}

static void add_cause(struct intent *intent, const struct candidate *cause, struct strlist *notes)
{
	auto_free char *why = in_words(cause->entry->id);
	auto_strlist struct strlist lines = { 0 };

	advice_launch(cause->entry, &cause->details, &lines);
	if (lines.count == 0)
		strlist_addf(notes, "No intent lifts %s by itself; a sandbox inherits most walls.",
			     why);
	for (size_t i = 0; i < lines.count; i++) {
		char *value = lines.items[i], *key = strsep(&value, "=");

		add(intent, key, value ?: "", cause->entry->id, notes);
	}
}

/* A path that the command names must be in view. Nothing is made writable on a guess, and the whole
 * home folder, or anything above it, is never granted unasked. */
static void add_named_path(struct intent *intent, const char *word, struct strlist *notes)
{
	auto_free char *path = realpath(word, NULL);
	const char *home = getenv("HOME") ?: "/";

	if (!path || text_path_within(home, path) || text_path_within(path, "/dev") ||
	    text_path_within(path, "/proc") || meaning_grant(intent, path))
		return;
	bool hidden = meaning_path(intent, path) == PATH_HIDDEN;
	if (hidden || (text_path_within(path, "/tmp") && !text_equal(path, "/tmp")))
		add(intent, "ro", path, "a path in the command", notes);
}

void intent_from_diagnosis(const struct diagnosis *diagnosis, struct intent *intent,
			   struct strlist *notes)
{
	bool settled = false;

	/* Nothing is loosened for a mere possibility while there is better. */
	for (size_t i = 0; i < diagnosis->candidate_count; i++) {
		const struct candidate *cause = &diagnosis->candidates[i];

		if (cause->standing < (settled ? STANDING_LIKELY : STANDING_POSSIBLE))
			continue;
		add_cause(intent, cause, notes);
		settled = true;
	}
	for (size_t i = 0; i < diagnosis->command.count; i++) {
		const char *word = diagnosis->command.items[i];
		auto_strlist struct strlist parts = { 0 };

		/* The paths may be inside the script of an `sh -c`. */
		strlist_add(&parts, word);
		if (access(word, F_OK) < 0)
			strlist_split(&parts, word, " \t\n;&|<>()='\"");
		for (size_t j = 0; j < parts.count; j++) {
			bool relative = *parts.items[j] != '/' && (i > 0 || strchr(word, '/'));

			if (*parts.items[j] != '/' &&
			    (!relative || access(parts.items[j], F_OK) < 0))
				continue;
			add_named_path(intent, parts.items[j], notes);
			if (relative) {
				auto_free char *cwd = getcwd(NULL, 0);

				add(intent, "workdir", cwd ?: ".", "a relative path in the command",
				    notes);
			}
		}
	}
}
