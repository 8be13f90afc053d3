// SPDX-License-Identifier: 0BSD
/* Masks credentials. Text is cut into words, and each is judged by its own shape and by the word
 * before it, so the result does not depend on how a stream was split. */
#include "base/redact.h"

#include <ctype.h>
#include <string.h>
#include <sys/param.h>

#include "base/escape.h"
#include "base/strlist.h"
#include "base/text.h"

enum {
	WORD_LIMIT = 64 * KIB, /* a longer word is judged in pieces */
	SHORTEST_BODY = 16,    /* of a token, after its prefix */
	SHORTEST_VALUE = 6,    /* of a secret that only its name gives away */
};

/* The prefixes that issuers put on their tokens. "eyJ" begins a JSON web token. */
static const char *const prefixes[] = {
	"ghp_",	 "gho_",  "ghu_",    "ghs_",  "ghr_",	  "github_pat_", "glpat-",
	"sk-",	 "xoxb-", "xoxp-",   "xoxa-", "sk_live_", "sk_test_",	 "rk_live_",
	"xapp-", "AKIA",  "ASIA",    "AIza",  "ya29.",	  "npm_",	 "pypi-",
	"hf_",	 "hvs.",  "dop_v1_", "SG.",   "eyJ",	  "dckr_pat_",	 "AGE-SECRET-KEY-",
};

static bool in_word(unsigned char c)
{
	return c < 128 && (isalnum(c) || (c && strchr("_-+/.~%", c)));
}

static bool in_token(unsigned char c)
{
	return isalnum(c) || (c && strchr("_-.", c));
}

bool redact_name_is_secret(const char *name)
{
	static const char *const endings[] = { "token",	      "secret",	    "password",
					       "passwd",      "passphrase", "apikey",
					       "api_key",     "access_key", "secret_key",
					       "private_key", "credentials" };
	size_t len = strlen(name);
	char tail[16];

	text_copy(tail, sizeof(tail), name + len - MIN(len, sizeof(tail) - 1));
	for (char *c = tail; *c; c++)
		*c = *c == '-' ? '_' : (char)tolower((unsigned char)*c);
	for (size_t i = 0; i < ARRAY_LEN(endings); i++)
		if (text_ends(tail, endings[i]))
			return true;
	return false;
}

/* After PASSWORD= the value runs to a space or a delimiter, whatever punctuation it has. */
static bool continues_word(const struct redactor *r, unsigned char c)
{
	return in_word(c) || (c && strchr("!#$*?@^", c) && strchr(r->gap, '=') &&
			      redact_name_is_secret(r->previous));
}

/* The length of the prefix at `at`, if a token could begin there: not in the middle of a name, but
 * right after a colour sequence ("31m") will do. */
static size_t prefix_at(const char *word, size_t at)
{
	bool after_colour = at > 0 && word[at - 1] == 'm' && strspn(word, "0123456789") == at - 1;

	if (at > 0 && isalnum((unsigned char)word[at - 1]) && !after_colour)
		return 0;
	for (size_t i = 0; i < ARRAY_LEN(prefixes); i++)
		if (word[at] == *prefixes[i] && text_starts(word + at, prefixes[i]))
			return strlen(prefixes[i]);
	return 0;
}

/* The length of the token at `at`, or 0. Names such as npm_config_registry have no digit or
 * capital; one long run of small letters is a token all the same. */
static size_t token_at(const char *word, size_t at)
{
	size_t prefix = prefix_at(word, at), len = prefix;
	bool mixed = false, parted = false;

	for (; prefix && in_token(word[at + len]); len++) {
		unsigned char c = word[at + len];

		mixed |= isdigit(c) || isupper(c);
		parted |= !isalnum(c);
		if (!mixed && parted && len > 64)
			return 0;
	}
	return len >= prefix + SHORTEST_BODY && (mixed || !parted) ? len : 0;
}

/* Whether what came before says that this word is a secret, given the byte that ends it. */
static bool announced(const struct redactor *r, char end)
{
	if (r->in_key && !r->in_armour)
		return !text_starts(strbuf_text(&r->word), "-----");
	if (text_starts(r->previous, "//") && text_equal(r->gap, ":"))
		return end == '@'; /* scheme://user:password@host */
	if (r->word.len < SHORTEST_VALUE || strspn(r->gap, " \t\"'=:") != strlen(r->gap))
		return false;
	if (strcasecmp(r->previous, "bearer") == 0 || text_equal(r->previous, "Basic"))
		return r->word.len >= SHORTEST_BODY;
	if (!redact_name_is_secret(r->previous))
		return false;
	/* "token: expected" is prose. */
	return strchr(r->gap, '=') || text_starts(r->previous, "--") ||
	       (strchr(r->gap, ':') && strpbrk(r->word.data, "0123456789"));
}

static void follow_armour(struct redactor *r, const char *word)
{
	if (text_ends(word, "-----BEGIN"))
		r->in_armour = true;
	else if (r->in_armour && text_equal(word, "PRIVATE"))
		r->in_key = true;
	else if (text_ends(word, "-----"))
		r->in_armour = false;
	else if (text_starts(word, "-----END"))
		r->in_key = r->in_armour = false;
}

static void put_word(const struct redactor *r, struct strbuf *out)
{
	const char *word = r->word.data;
	size_t done = r->shown;

	for (size_t at = 0; at < r->word.len; at++) {
		size_t len = token_at(word, at);

		if (len == 0 || at + len <= done)
			continue;
		strbuf_add(out, word + done, at - MIN(at, done));
		strbuf_puts(out, REDACT_MASK);
		done = at + len;
		at = done - 1;
	}
	strbuf_add(out, word + done, r->word.len - done);
}

static void end_word(struct redactor *r, char end, struct strbuf *out)
{
	if (r->word.len == 0)
		return;
	if (!announced(r, end))
		put_word(r, out);
	else if (r->shown < r->word.len)
		strbuf_puts(out, REDACT_MASK);
	follow_armour(r, r->word.data);
	text_copy(r->previous, sizeof(r->previous),
		  r->word.data + r->word.len - MIN(r->word.len, sizeof(r->previous) - 1));
	r->word.len = r->shown = 0;
	r->word.data[0] = r->gap[0] = '\0';
}

void redactor_feed(struct redactor *r, const void *data, size_t len, struct strbuf *out)
{
	for (const char *c = data, *end = c + len; c < end;) {
		size_t run = 0;

		while (c + run < end && r->word.len + run < WORD_LIMIT && continues_word(r, c[run]))
			run++;
		strbuf_add(&r->word, c, run);
		c += run;
		if (c == end)
			break;
		end_word(r, *c, out);
		if (in_word(*c))
			continue;

		size_t gap = strlen(r->gap);
		if (*c == '\n' || *c == '\0' || gap + 1 == sizeof(r->gap))
			r->previous[0] = '\0';
		else
			memcpy(r->gap + gap, (char[]){ *c, '\0' }, 2);
		r->in_armour &= *c != '\n';
		strbuf_add(out, c++, 1);
	}
}

void redactor_pause(struct redactor *r, struct strbuf *out)
{
	if (r->shown == r->word.len || r->in_key ||
	    (redact_name_is_secret(r->previous) && strchr(r->gap, '=')))
		return;
	for (size_t at = 0; at < r->word.len; at++)
		if (prefix_at(r->word.data, at))
			return;
	strbuf_add(out, r->word.data + r->shown, r->word.len - r->shown);
	r->shown = r->word.len;
}

void redactor_finish(struct redactor *r, struct strbuf *out)
{
	end_word(r, '\0', out);
	strbuf_free(&r->word);
	*r = (struct redactor){ 0 };
}

char *redact_text(const char *text)
{
	struct redactor redactor = { 0 };
	struct strbuf out = { 0 };

	redactor_feed(&redactor, text, strlen(text), &out);
	redactor_finish(&redactor, &out);
	return strbuf_take(&out);
}

void redact_words(char *const *argv, struct strlist *out)
{
	for (size_t i = 0; argv && argv[i]; i++) {
		auto_free char *masked = redact_text(argv[i]);
		bool named = i > 0 && *argv[i - 1] == '-' && !strchr(argv[i - 1], '=') &&
			     redact_name_is_secret(argv[i - 1]) && *argv[i] != '-';

		strlist_add(out, named ? REDACT_MASK : masked);
	}
}

char *redact_command(char *const *argv)
{
	auto_strlist struct strlist words = { 0 };

	redact_words(argv, &words);
	return escape_command(words.count ? words.items : (char *const[]){ NULL });
}
