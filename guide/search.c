// SPDX-License-Identifier: 0BSD
/* Scores each entry by the words that it shares with the query, rare words counting most. */
#include "guide/search.h"

#include <ctype.h>
#include <string.h>

#include "base/alloc.h"
#include "base/strbuf.h"
#include "base/text.h"
#include "guide/entry.h"

enum { QUERY_WORDS = 48, QUERY_BYTES = 4096, SHORTEST_STEM = 4, RARITY = 1000 };

/* A word counts by where it stands. */
enum field { FIELD_NAME, FIELD_SYMPTOM, FIELD_BODY, FIELD_COUNT };
static const unsigned field_weights[FIELD_COUNT] = { 8, 4, 1 };

struct match {
	const struct entry *entry;
	char *fields[FIELD_COUNT];
	unsigned long score;
};

/* Lower-case words between single spaces, with a space at each end. */
static char *words_of(const char *text)
{
	auto_strbuf struct strbuf out = { 0 };

	strbuf_puts(&out, " ");
	for (;; text++) {
		char letter =
			isalnum((unsigned char)*text) ? (char)tolower((unsigned char)*text) : ' ';

		if (letter != ' ' || out.data[out.len - 1] != ' ')
			strbuf_add(&out, &letter, 1);
		if (!*text)
			return strbuf_take(&out);
	}
}

static void match_begin(struct match *match, const struct entry *entry)
{
	auto_free char *seen = strlist_join(&entry->seen, " ");
	auto_free char *headline = entry_headline(entry, NULL);
	auto_free char *name = xasprintf("%s %s", entry->id, entry->label);
	auto_free char *symptom = xasprintf("%s %s %s %s %s", seen, entry->keywords, entry->errnos,
					    plane_name(entry->plane), headline);
	auto_free char *body = xasprintf("%s %s", entry->mechanism, entry->tell);

	*match = (struct match){ entry, { words_of(name), words_of(symptom), words_of(body) }, 0 };
}

static unsigned weigh(const struct match *match, const char *needle)
{
	unsigned weight = 0;

	for (enum field field = 0; field < FIELD_COUNT; field++)
		weight += strstr(match->fields[field], needle) ? field_weights[field] : 0;
	return weight;
}

static void score_needle(struct match *matches, size_t count, const char *needle)
{
	size_t holders = 0;

	for (size_t i = 0; i < count; i++)
		holders += weigh(&matches[i], needle) > 0;
	for (size_t i = 0; holders && i < count; i++)
		matches[i].score += weigh(&matches[i], needle) * RARITY / (holders + 3);
}

/* " mount" for "mounting", which also finds "mounts". A short word must match whole. */
static char *stem_of(const char *word)
{
	static const char *const endings[] = { "ing", "ies", "ed", "es", "s", "y" };
	size_t len = strlen(word);

	for (size_t i = 0; i < ARRAY_LEN(endings); i++)
		if (text_ends(word, endings[i]) && len >= SHORTEST_STEM + strlen(endings[i]))
			return xasprintf(" %.*s", (int)(len - strlen(endings[i])), word);
	return xasprintf(len < SHORTEST_STEM ? " %s " : " %s", word);
}

static int compare_matches(const void *left, const void *right)
{
	const struct match *a = left, *b = right;

	if (a->score != b->score)
		return a->score > b->score ? -1 : 1;
	return (a->entry > b->entry) - (a->entry < b->entry);
}

static void score_query(struct match *matches, size_t count, const char *text)
{
	static const char filler[] =
		"a an and are as at be but by can cannot do does for from has have how i if in is it my "
		"no not of on or s t that the this to was what when why with error failed";
	size_t len = strlen(text);
	/* A program's last words say most. */
	auto_free char *query = words_of(text + (len > QUERY_BYTES ? len - QUERY_BYTES : 0));
	auto_strlist struct strlist words = { 0 };

	strlist_split(&words, query, " ");
	for (size_t i = words.count > QUERY_WORDS ? words.count - QUERY_WORDS : 0; i < words.count;
	     i++) {
		auto_free char *stem = stem_of(words.items[i]);
		auto_free char *pair =
			i ? xasprintf(" %s %s ", words.items[i - 1], words.items[i]) : NULL;

		if (text_among(words.items[i], filler))
			continue;
		score_needle(matches, count, stem);
		if (pair)
			score_needle(matches, count, pair);
	}
}

void entry_search(const char *words, struct strlist *ids)
{
	size_t count = entry_count();
	auto_free struct match *matches = xcalloc(count, sizeof(*matches));

	for (size_t i = 0; i < count; i++)
		match_begin(&matches[i], entry_at(i));
	score_query(matches, count, words);
	qsort(matches, count, sizeof(*matches), compare_matches);
	for (size_t i = 0; i < count; i++) {
		/* What scores a fraction of the best shares only a common word with the query. */
		if (matches[i].score && matches[i].score * 4 >= matches[0].score)
			strlist_add(ids, matches[i].entry->id);
		for (enum field field = 0; field < FIELD_COUNT; field++)
			free(matches[i].fields[field]);
	}
}
