// SPDX-License-Identifier: 0BSD
/* Finds phrases, names and paths in what a program said. */
#include "guide/engine/wording.h"

#include <ctype.h>
#include <string.h>

#include "base/alloc.h"
#include "base/names.h"
#include "base/strlist.h"
#include "base/text.h"

/* The two bytes past ASCII are the last of an opening quotation mark in UTF-8, and the first of a
 * closing one. */
static const char before_word[] = " \t\n/'\"`=:([\x98", after_word[] = " \t\n/'\":,.)]\xe2";

static bool find_phrase(const char *text, const char *phrases, bool inside_words)
{
	auto_strlist struct strlist list = { 0 };

	strlist_split(&list, phrases, "|");
	for (size_t i = 0; i < list.count; i++)
		for (const char *at = text; (at = strcasestr(at, list.items[i])); at++)
			if (inside_words || at == text || !isalpha((unsigned char)at[-1]))
				return true;
	return false;
}

bool wording_says(const char *text, const char *phrases)
{
	return find_phrase(text, phrases, true);
}

bool wording_mentions(const char *text, const char *phrases)
{
	return find_phrase(text, phrases, false);
}

/* The first place from `from` on where `name` stands whole. */
static const char *find_word(const char *text, const char *from, const char *name)
{
	for (const char *at = from; name && *name && (at = strstr(at, name)); at++) {
		const char *after = at + strlen(name);

		if ((at == text || strchr(before_word, at[-1])) && strchr(after_word, *after) &&
		    !(*after == '.' && isalnum((unsigned char)after[1])))
			return at;
	}
	return NULL;
}

bool wording_has_word(const char *text, const char *name)
{
	return find_word(text, text, name);
}

/* The component before `name`, which points into `text`; empty if that says nothing. */
static char *folder_before(const char *text, const char *name)
{
	const char *end = name, *start;

	while (end > text && end[-1] == '/')
		end--;
	for (start = end; end < name && start > text; start--)
		if (strchr(before_word, start[-1]))
			break;
	return xstrndup(start, start + strspn(start, ".~") >= end ? 0 : end - start);
}

bool wording_quotes(const char *text, const char *path, const char *speaker)
{
	const char *slash = path ? strrchr(path, '/') : NULL;
	const char *name = slash && slash[1] ? slash + 1 : path;
	auto_free char *folder = path ? folder_before(path, name) : NULL;

	for (const char *at = text; (at = find_word(text, at, name)); at++) {
		auto_free char *quoted = folder_before(text, at);
		bool speaks = (at == text || at[-1] == '\n') && at[strlen(name)] == ':' &&
			      text_equal(name, speaker);

		if (!speaks && (!*folder || !*quoted || text_equal(folder, quoted)))
			return true;
	}
	return false;
}

const char *wording_find_errno(const char *text, int errnum)
{
	const char *found = errnum ? strcasestr(text, strerror(errnum)) : NULL;

	return found || !errnum ? found : strstr(text, errno_name(errnum));
}

bool wording_says_unable(const char *text, const char *topic)
{
	enum { REACH = 18 };
	static const char *const inability[] = { "cannot ",   "can't ",	    "could not ",
						 "couldn't ", "unable to ", "failed to " };

	for (size_t i = 0; i < ARRAY_LEN(inability); i++) {
		for (const char *at = text; (at = strcasestr(at, inability[i])); at++) {
			auto_free char *object = xstrndup(at + strlen(inability[i]), REACH);

			if (wording_mentions(object, topic))
				return true;
		}
	}
	return false;
}

bool wording_blames_input(const char *text)
{
	static const char faults[] =
		"pars|malformed|syntax|mismatch|conflict|validat|is invalid|are invalid|not valid|"
		"not a valid|test failed|tests failed|failed test|not set|usage:";
	auto_strlist struct strlist lines = { 0 };

	strlist_split(&lines, text, "\n");
	/* The frames of a traceback are indented, and name any function at all. */
	for (size_t i = 0; i < lines.count; i++)
		if (!isspace((unsigned char)*lines.items[i]) &&
		    wording_mentions(lines.items[i], faults))
			return true;
	return false;
}
