// SPDX-License-Identifier: 0BSD
/* Picks errnos, signals, program names, paths and addresses out of a line. */
#include "guide/paste/clues.h"

#include <arpa/inet.h>
#include <ctype.h>
#include <locale.h>
#include <string.h>

#include "base/alloc.h"
#include "base/names.h"
#include "base/strlist.h"
#include "base/text.h"
#include "probes/arch.h"

#define DIGITS "0123456789"
#define CAPITALS "ABCDEFGHIJKLMNOPQRSTUVWXYZ"
#define LETTERS CAPITALS "abcdefghijklmnopqrstuvwxyz"

enum { SIGNAL_LAST = 31, STATUS_SIGNALLED = 128 };

/* strerror() in lower case, and in English whatever the user's locale is. */
static const struct strlist *errno_texts(void)
{
	static struct strlist texts;

	if (texts.count)
		return &texts;

	locale_t plain = newlocale(LC_ALL_MASK, "C", (locale_t)0);

	for (int errnum = 0; errnum <= ERRNO_LAST; errnum++) {
		auto_free char *text =
			pattern_lower(plain ? strerror_l(errnum, plain) : strerror(errnum));

		strlist_add(&texts, text);
	}
	if (plain)
		freelocale(plain);
	return &texts;
}

/* Errors gain context on their left, so the last is the innermost. */
static struct outcome errno_by_text(const char *lower)
{
	const struct strlist *texts = errno_texts();
	struct outcome best = { 0 };
	size_t line_len = strlen(lower);

	for (int errnum = 1; errnum <= ERRNO_LAST; errnum++) {
		const char *text = texts->items[errnum];
		size_t len = strlen(text);
		const char *hit = len <= line_len ? strstr(lower, text) : NULL;

		/* BusyBox says "bad address 'NAME'" of a failed look-up. */
		if (!hit || isalnum((unsigned char)hit[len]) ||
		    (errnum == EFAULT && text_starts(hit + len, " '")))
			continue;

		size_t at = hit - lower;

		if (!best.errnum || at > best.at || (at == best.at && len > best.len))
			best = (struct outcome){ .errnum = errnum, .at = at, .len = len };
	}
	return best;
}

static struct outcome outcome_by_name(const char *line)
{
	struct outcome found = { 0 };
	char word[24];

	for (const char *at = line; *at; at += *at != '\0') {
		size_t len = strspn(at, LETTERS DIGITS "_");

		if (len > 2 && len < sizeof(word) && strspn(at, CAPITALS DIGITS) == len) {
			text_copy(word, len + 1, at);

			struct outcome named = {
				.errnum = *word == 'E' ? errno_from_name(word) : 0,
				.signo = text_starts(word, "SIG") ? signal_from_name(word) : 0,
				.at = at - line,
				.len = len,
			};

			if (named.errnum || (named.signo && !found.errnum))
				found = named;
		}
		at += len;
	}
	return found;
}

static struct outcome outcome_by_number(const char *line, const char *lower)
{
	static const struct {
		const char *pattern;
		enum { AN_ERRNO, A_SIGNAL, A_STATUS } kind;
	} forms[] = {
		{ "errno <id>", AN_ERRNO },	     { "errno=<id>", AN_ERRNO },
		{ "errno: <id>", AN_ERRNO },	     { "errno = <id>", AN_ERRNO },
		{ "errno=-<id>", AN_ERRNO },	     { "errno\": <id>", AN_ERRNO },
		{ "errno\":<id>", AN_ERRNO },	     { "errno': <id>", AN_ERRNO },
		{ "os error <id>", AN_ERRNO },	     { "error=<id>", AN_ERRNO },
		{ "signal <id>", A_SIGNAL },	     { "signal: <id>", A_SIGNAL },
		{ "killed, status=<id>", A_SIGNAL }, { "dumped, status=<id>", A_SIGNAL },
		{ "status <id>", A_STATUS },	     { "status: <id>", A_STATUS },
		{ "status=<id>", A_STATUS },	     { "code <id>", A_STATUS },
		{ "code: <id>", A_STATUS },	     { "exit <id>", A_STATUS },
		{ "exited <id>", A_STATUS },	     { "exited (<id>", A_STATUS },
		{ "exited with <id>", A_STATUS },    { "error <id>", A_STATUS },
	};

	for (size_t i = 0; strpbrk(lower, DIGITS) && i < ARRAY_LEN(forms); i++) {
		AUTO(slots_free) struct slots slots = { 0 };
		uint64_t number;

		if (!pattern_match(forms[i].pattern, line, lower, &slots) ||
		    !text_to_u64(slots.of[SLOT_ID], &number))
			continue;
		if (forms[i].kind == A_STATUS)
			number -= STATUS_SIGNALLED;
		if (forms[i].kind == AN_ERRNO && number && number <= ERRNO_LAST)
			return (struct outcome){ .errnum = (int)number };
		if (forms[i].kind != AN_ERRNO && number && number <= SIGNAL_LAST)
			return (struct outcome){ .signo = (int)number };
	}
	return (struct outcome){ 0 };
}

struct outcome clues_outcome(const char *line, const char *lower)
{
	struct outcome outcome = errno_by_text(lower);

	if (!outcome.errnum)
		outcome = outcome_by_name(line);
	return outcome.errnum || outcome.signo ? outcome : outcome_by_number(line, lower);
}

char *clues_program(const char *line, size_t *len)
{
	static const char levels[] = "error fatal warning warn panic failed e w err npm info debug";
	const char *colon = strstr(line, ": "), *start = line;
	const char *pid = colon ? memchr(line, '[', colon - line) : NULL;

	*len = 0;
	if (!colon)
		return NULL;
	if (pid && colon[-1] == ']' && memchr(line, ' ', pid - line))
		start = (const char *)memrchr(line, ' ', pid - line) + 1;

	auto_free char *word = xstrndup(start, (pid ? pid : colon) - start);
	auto_free char *lower = pattern_lower(word);
	const char *slash = strrchr(word, '/');

	if (!*word || word[strspn(word, LETTERS DIGITS "/._+-")] || text_among(lower, levels) ||
	    text_ends(word, "Error") || text_ends(word, "Exception") || text_ends(word, "/"))
		return NULL;
	*len = colon + 2 - line;
	return xstrdup(slash ? slash + 1 : word + (*word == '-'));
}

bool clues_may_be_file(const char *word)
{
	static const char others[] =
		"error err fatal warning failed failure retry line exec dial tcp udp "
		"opendir fopen dlopen sh bash cd echo printf file directory thread "
		"process stdout stderr output unknown pseudo-terminal";
	auto_free char *lower = pattern_lower(word);

	return word[strspn(word, DIGITS)] && !text_starts(word, "0x") && !strstr(word, "::") &&
	       !text_among(lower, others) && !text_ends(word, "Error") &&
	       !text_ends(word, "Exception") &&
	       !(isupper((unsigned char)*word) && errno_from_name(word)) &&
	       (word[strspn(word, CAPITALS "_")] || !strchr(word, '_')) && !arch_call_exists(word);
}

static bool looks_like_path(const char *word)
{
	static const char others[] = "fork/exec I/O i/o read/write and/or Input/output";

	return strchr(word, '/') && !text_starts(word, "//") && !text_among(word, others);
}

/* The length of the quoted string at `at`, quotes included; 0 if it is none, or is a sentence. */
static size_t quoted_length(const char *line, const char *at, struct outcome outcome)
{
	if (!strchr("'\"`", *at) || (at > line && isalnum((unsigned char)at[-1])))
		return 0;

	size_t len = 2 + strcspn(at + 1, *at == '"' ? "\"" : "'`"), start = at - line;
	bool holds_outcome = outcome.len && start < outcome.at && outcome.at < start + len;

	return at[len - 1] && len > 2 && !holds_outcome && !memmem(at, len, ": ", 2) ? len : 0;
}

static bool is_address(const char *word)
{
	struct in6_addr address;

	return inet_pton(AF_INET, word, &address) == 1 || inet_pton(AF_INET6, word, &address) == 1;
}

/* A path that fills the last field before the errno may hold spaces. */
static size_t spaced_path_length(const char *line, const char *at, struct outcome outcome)
{
	size_t len = strcspn(at, ":");
	bool fills_field = at > line + 1 && text_starts(at - 2, ": ") && outcome.len &&
			   at + len + 2 == line + outcome.at;

	return fills_field && (*at == '/' || text_starts(at, "./")) ? len : 0;
}

/* "at ./run.pl line 3.", "src/main.rs:4:5" and "thread 'main'" say where the program was. */
static bool is_position(const char *line, const char *at, size_t len)
{
	const size_t lead = strlen("thread ");

	return text_starts(at + len, " line ") ||
	       (at[len] == ':' && isdigit((unsigned char)at[len + 1])) ||
	       (at > line && at[-1] == ':' && isdigit((unsigned char)*at)) ||
	       (at >= line + lead && text_starts(at - lead, "thread "));
}

/* Reads one word or quoted string, and returns its length. `*out` is set if it may be a path. */
static size_t read_word(const char *line, const char *at, struct outcome outcome, char **out)
{
	size_t len = quoted_length(line, at, outcome);
	bool quoted = len;

	if (!len)
		len = spaced_path_length(line, at, outcome);
	if (!len)
		len = strcspn(at, " :,;()[]{}<>='\"`");
	if (!len)
		return 1;

	auto_free char *word = quoted ? xstrndup(at + 1, len - 2) : xstrndup(at, len);
	bool field = text_starts(at + len, ": ") &&
		     (at == line || (at > line + 1 && text_starts(at - 2, ": ")));

	/* libuv ends its line with the object, bare: "connect EACCES app.sock". */
	field |= !at[len] && outcome.len && at == line + outcome.at + outcome.len + 1 &&
		 strspn(line + outcome.at, CAPITALS) == outcome.len && at[-1] == ' ' &&
		 strchr(word, '.');
	if (!quoted && !at[len] && len > 2 && word[len - 1] == '.' && word[len - 2] != '.')
		word[len - 1] = '\0';
	if (is_position(line, at, len) || is_address(word) || strstr(word, "://") ||
	    text_starts(word, "standard "))
		return len;
	/* Rust puts code, not only paths, between backquotes. */
	if (looks_like_path(word) || (quoted && at[len - 1] != '`') ||
	    ((quoted || field) && clues_may_be_file(word)))
		*out = take_ptr(&word);
	return len;
}

void clues_paths(const char *line, size_t skip, struct outcome outcome, struct slots *out)
{
	auto_strlist struct strlist before = { 0 }, after = { 0 };

	for (const char *at = line + skip; *at;) {
		auto_free char *word = NULL;
		size_t start = at - line;

		at += read_word(line, at, outcome, &word);
		if (word && (start < outcome.at || !outcome.len))
			strlist_add(&before, word);
		else if (word && start >= outcome.at + outcome.len)
			strlist_add(&after, word);
	}

	/* C, Go and Java name the object before the errno's text; Python, Node and Ruby after it.
	 */
	bool named_after = after.count &&
			   (!before.count || text_starts(line + outcome.at + outcome.len, ": ") ||
			    text_starts(line + outcome.at + outcome.len, ", ") ||
			    text_starts(line + outcome.at + outcome.len, " @ "));
	const struct strlist *paths = named_after ? &after : &before;
	size_t last = named_after && paths->count > 2 ? 0 : paths->count - 1;

	if (!paths->count)
		return;
	slots_set(out, SLOT_PATH, paths->items[last], strlen(paths->items[last]));
	if (last)
		slots_set(out, SLOT_FROM, paths->items[last - 1], strlen(paths->items[last - 1]));
}

/* A port follows its address as ":80", "]:80", "', 80)" or "#53". */
static void take_port(const char *after, struct slots *out)
{
	static const char *const joints[] = { ":", "]:", "', ", "\", ", "#", "):", "/" };

	for (size_t i = 0; i < ARRAY_LEN(joints) && !out->of[SLOT_PORT]; i++) {
		if (!text_starts(after, joints[i]))
			continue;

		const char *digits = after + strlen(joints[i]);
		size_t len = strspn(digits, DIGITS);

		if (len && len <= 5)
			slots_set(out, SLOT_PORT, digits, len);
	}
}

/* The length of the address that begins at `at`, or 0. */
static size_t address_length(const char *at)
{
	static const char *const alphabets[] = { DIGITS ".", DIGITS "abcdef:" };
	char word[INET6_ADDRSTRLEN];

	if (text_starts(at, "localhost"))
		return strlen("localhost");
	/* Node leaves out the brackets. */
	if (text_starts(at, "::1:") && strspn(at + 4, DIGITS) == strspn(at + 4, DIGITS "abcdef:"))
		return strlen("::1");
	for (size_t i = 0; i < ARRAY_LEN(alphabets); i++) {
		size_t len = strspn(at, alphabets[i]);

		/* The full stop or colon of the sentence is no part of it. */
		if (len > 2 && strchr(".:", at[len - 1]) && at[len - 2] != ':')
			len--;
		if (len < 2 || len >= sizeof(word) || isalpha((unsigned char)at[len]))
			continue;
		text_copy(word, len + 1, at);
		if (is_address(word))
			return len;
	}
	return 0;
}

void clues_address(const char *line, const char *lower, struct slots *out)
{
	static const char *const ports[] = { "port <port>", "port=<port>", "port: <port>",
					     "tcp :<port>", "udp :<port>", ":::<port>",
					     "('', <port>" };

	for (const char *at = lower; *at && !out->of[SLOT_HOST]; at++) {
		bool inside =
			at > lower && (isalnum((unsigned char)at[-1]) || strchr(".:", at[-1]));
		size_t len = inside ? 0 : address_length(at);

		/* Go shows a socket as "local->remote". */
		if (!len || text_starts(at + len + strspn(at + len, ":]" DIGITS), "->"))
			continue;
		if (*at == 'l')
			slots_set(out, SLOT_HOST, "127.0.0.1", strlen("127.0.0.1"));
		else
			slots_set(out, SLOT_HOST, at, len);
		take_port(at + len, out);
	}
	for (size_t i = 0; i < ARRAY_LEN(ports) && !out->of[SLOT_PORT]; i++)
		pattern_match(ports[i], line, lower, out);
}
