// SPDX-License-Identifier: 0BSD
/* Finds the lines that matter among the noise, and has each read by what knows its form. */
#include "guide/paste/paste.h"

#include <signal.h>
#include <string.h>

#include "base/alloc.h"
#include "base/names.h"
#include "base/text.h"
#include "guide/entry.h"
#include "guide/paste/clues.h"
#include "guide/paste/hypothesis.h"
#include "guide/paste/lines.h"
#include "guide/paste/record.h"
#include "guide/paste/strace.h"

/* How much a line says about a failure. Among equals the later line wins. */
enum weight {
	WEIGHT_NONE,
	WEIGHT_ASIDE,	  /* a warning, or a traced look-up that failed as they do all the time */
	WEIGHT_OWN_FAULT, /* a usage error, a crash, a server's answer */
	WEIGHT_ROUTINE,	  /* an errno that seldom comes from a wall */
	WEIGHT_PHRASE,	  /* words that stand for an errno, or a symptom's own */
	WEIGHT_ERRNO,
	WEIGHT_TELLING, /* an errno, with words that say much on their own */
	WEIGHT_TRACED,
	WEIGHT_RECORD,
};

enum { LINES_READ = 3, SHORTEST_MESSAGE = 3 };

struct suspect {
	enum weight weight;
	size_t index;
	const struct rule *rule; /* the rule that names an entry for this line, or NULL */
};

static bool is_routine(struct outcome outcome, bool traced)
{
	if (outcome.signo)
		return !text_among(signal_name(outcome.signo),
				   "SIGKILL SIGSYS SIGXFSZ SIGXCPU SIGBUS");

	const char *name = errno_name(outcome.errnum);

	return text_among(name,
			  "ENOENT EEXIST ENOTDIR EISDIR ENOTEMPTY ENOTTY EPIPE EBADF EINTR ESRCH "
			  "ECHILD ESPIPE EINPROGRESS ENODATA ECONNRESET EADDRINUSE") ||
	       (traced && text_among(name, "EAGAIN EINVAL ENOSYS ETIMEDOUT ENXIO"));
}

static enum weight weigh_traced(const char *line, struct outcome outcome)
{
	if (!strace_is_failure(line))
		return WEIGHT_NONE;
	/* EAGAIN and the like are routine from a read or a feature test, but not from these. */
	bool decisive = text_starts(line, "clone(") || text_starts(line, "vfork(") ||
			text_starts(line, "mount(") || text_starts(line, "unshare(") ||
			text_starts(line, "setns(") || text_starts(line, "pivot_root(");

	if (decisive || !is_routine(outcome, true))
		return WEIGHT_TRACED;
	return is_routine(outcome, false) || outcome.errnum == EAGAIN ? WEIGHT_ASIDE
								      : WEIGHT_ROUTINE;
}

static const char *entry_by_phrase(const char *line, const char *lower)
{
	const struct entry *entry;

	for (size_t i = 0; (entry = entry_at(i)); i++)
		for (size_t j = 0; j < entry->phrases.count; j++)
			if (pattern_match(entry->phrases.items[j], line, lower, NULL))
				return entry->id;
	return NULL;
}

/* The first rule that makes a line count without an errno. */
static const struct rule *telling_rule(const char *line, const char *lower)
{
	const struct rule *rule;

	for (size_t i = 0; (rule = vocabulary_at(i)); i++)
		if ((rule->implies.count || rule->means) && rule_is_said(rule, line, lower))
			break;
	return rule;
}

/* A warning, or one property of an error object that Node prints below its message. */
static bool is_aside(const char *line, const char *lower)
{
	static const char *const marks[] = { "warning", "warn", "ignor*", "code: '", "syscall: '" };

	for (size_t i = 0; i < ARRAY_LEN(marks); i++)
		if (pattern_match(marks[i], line, lower, NULL))
			return !strchr(marks[i], ':') || text_starts(lower, marks[i]);
	return false;
}

static enum weight weigh_message(const char *line, const char *lower, struct outcome outcome,
				 const struct rule **meant)
{
	const struct rule *rule = telling_rule(line, lower);
	bool stated = outcome.errnum || outcome.signo;

	if (rule && rule->means) {
		*meant = rule;
		if (rule->record)
			return WEIGHT_RECORD;
		return text_equal(rule->means, "not-confinement") ? WEIGHT_OWN_FAULT : WEIGHT_ERRNO;
	}
	if (!stated && !rule)
		return WEIGHT_NONE;
	/* A broken pipe only ever follows from what happened at its other end. */
	if (is_aside(line, lower) || outcome.errnum == EPIPE)
		return WEIGHT_ASIDE;
	if (!stated)
		return WEIGHT_PHRASE;
	if (rule && rule->tries.count)
		return WEIGHT_TELLING;
	return is_routine(outcome, false) ? WEIGHT_ROUTINE : WEIGHT_ERRNO;
}

static bool is_complaint(const char *lower)
{
	static const char *const words[] = { "error",	  "fatal",     "fail",	  "invalid",
					     "exception", "bad ",      "wrong",	  "unexpected",
					     "unknown",	  "malformed", "corrupt", "mismatch",
					     "missing",	  "required",  "must be", "not set",
					     "pars" };

	for (size_t i = 0; i < ARRAY_LEN(words); i++)
		if (strstr(lower, words[i]))
			return true;
	return false;
}

/* Also notes in `paste` what any line can give: a complaint, or an entry's own phrase. */
static struct suspect weigh(const struct strlist *lines, size_t index, struct paste *paste)
{
	const char *line = lines->items[index];
	auto_free char *lower = pattern_lower(line);
	struct suspect suspect = { .weight = WEIGHT_RECORD, .index = index };

	if (record_entry(line))
		return suspect;

	struct outcome outcome = clues_outcome(line, lower);

	/* What a traced program writes is its message, and counts as one. */
	if (strace_is_failure(line) || (strace_is_line(line) && !text_starts(line, "write(2"))) {
		suspect.weight = weigh_traced(line, outcome);
		return suspect;
	}
	suspect.weight = weigh_message(line, lower, outcome, &suspect.rule);

	const char *id = entry_by_phrase(line, lower);

	paste->complains |= is_complaint(lower);
	if (id) {
		paste->entry_id = id;
		if (suspect.weight < WEIGHT_PHRASE)
			suspect = (struct suspect){ .weight = WEIGHT_PHRASE, .index = index };
	}
	return suspect;
}

static void rank(struct suspect best[static LINES_READ], struct suspect suspect)
{
	for (size_t i = 0; i < LINES_READ; i++) {
		if (suspect.weight >= best[i].weight) {
			struct suspect displaced = best[i];

			best[i] = suspect;
			suspect = displaced;
		}
	}
}

/* "EPERM", "eperm", "13", "-13", "SIGSYS" or an exit status such as "137", and nothing else. */
static bool read_bare(const char *word, struct paste *out)
{
	enum { STATUS_SIGNALLED = 128, STATUS_LAST = 159 };
	struct attempt attempt = { .errnum = errno_from_name(word + (*word == '-')) };
	uint64_t number;

	if (text_to_u64(word + (*word == '-'), &number) && number <= STATUS_LAST) {
		attempt.errnum = number <= ERRNO_LAST ? (int)number : 0;
		attempt.signo = number > ERRNO_LAST ? (int)number - STATUS_SIGNALLED : 0;
	} else if (strncasecmp(word, "sig", 3) == 0) {
		attempt.signo = signal_from_name(word);
	}
	if (!attempt.errnum && !attempt.signo)
		return false;
	hypothesis_add(out, &attempt, !attempt.signo);
	out->line = xstrdup(word);
	return true;
}

static void read_suspect(const struct strlist *lines, struct suspect suspect, struct paste *out)
{
	const char *line = lines->items[suspect.index];
	struct attempt attempt;

	if (!out->line && record_entry(line)) {
		record_read(line, out);
	} else if (strace_is_failure(line) && strace_read_failure(lines, suspect.index, &attempt)) {
		out->call_named |= !out->line;
		hypothesis_add(out, &attempt, false);
	} else if (!suspect.rule || suspect.rule->implies.count) {
		hypothesis_add_line(out, lines, suspect.index);
	}
	if (out->line)
		return;
	out->line = xstrdup(line);
	if (suspect.rule && (suspect.rule->record || !out->entry_id)) {
		out->entry_id = suspect.rule->means;
		out->recorded = suspect.rule->record;
	}
}

/* Whether the line is an error that no refusal leads to, so that those before it were survived. */
static bool is_conclusive(const char *line)
{
	auto_free char *lower = pattern_lower(line);
	const struct rule *rule = telling_rule(line, lower);

	return rule && rule->final && text_equal(rule->means, "not-confinement") &&
	       !clues_outcome(line, lower).errnum;
}

/* The last such line, if it has no refusal after it and is not part of one's traceback. */
static size_t find_conclusion(const struct strlist *lines)
{
	size_t found = lines->count;

	for (size_t i = 0; i < lines->count; i++) {
		const char *line = lines->items[i];
		auto_free char *lower = pattern_lower(line);

		if (strstr(lower, "the above exception"))
			return lines->count;
		if (is_conclusive(line))
			found = i;
		else if (found < lines->count && clues_outcome(line, lower).errnum)
			found = lines->count;
	}
	return found;
}

bool paste_ends_in_own_fault(const char *text)
{
	auto_strlist struct strlist lines = { 0 };

	lines_split(text, &lines);
	return find_conclusion(&lines) < lines.count;
}

bool paste_is_relayed(const char *text)
{
	auto_free char *lower = pattern_lower(text);
	const struct rule *rule;

	for (size_t i = 0; (rule = vocabulary_at(i)); i++)
		if (rule->relayed && rule_is_said(rule, text, lower))
			return true;
	return false;
}

void paste_read(const char *text, struct paste *out)
{
	auto_strlist struct strlist lines = { 0 };
	struct suspect best[LINES_READ] = { 0 };

	*out = (struct paste){ 0 };
	lines_split(text, &lines);
	if (lines.count == 1 && read_bare(lines.items[0], out))
		return;
	for (size_t i = 0; i < lines.count; i++)
		if (strlen(lines.items[i]) >= SHORTEST_MESSAGE)
			rank(best, weigh(&lines, i, out));

	/* Only a later line can outrank the heaviest, which spares most texts a second reading. */
	if (best->weight > WEIGHT_OWN_FAULT && best->weight < WEIGHT_TRACED &&
	    best->index + 1 < lines.count) {
		size_t conclusion = find_conclusion(&lines);

		if (conclusion < lines.count && conclusion > best->index) {
			out->entry_id = "not-confinement";
			out->line = xstrdup(lines.items[conclusion]);
			return;
		}
	}
	out->followed = best->weight == WEIGHT_ASIDE ||
			(best->weight < WEIGHT_TRACED && best->index + 1 < lines.count);

	/* Further lines count only if they are as serious: the rest is what a failure drags along.
	 */
	enum weight least = best->weight < WEIGHT_PHRASE ? best->weight : WEIGHT_PHRASE;

	for (size_t i = 0; i < LINES_READ && best[i].weight && best[i].weight >= least; i++)
		read_suspect(&lines, best[i], out);
}

void paste_free(struct paste *paste)
{
	for (size_t i = 0; i < paste->count; i++)
		attempt_free(&paste->attempts[i]);
	for (enum detail detail = 0; detail < DETAIL_COUNT; detail++)
		free(paste->details.of[detail]);
	free(paste->attempts);
	free(paste->line);
	free(paste->program);
	*paste = (struct paste){ 0 };
}
