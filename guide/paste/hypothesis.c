// SPDX-License-Identifier: 0BSD
/* Applies the vocabulary to a line: by its words, else by its program, else by the lines around it,
 * else by its errno alone. */
#include "guide/paste/hypothesis.h"

#include <ctype.h>
#include <string.h>

#include "base/alloc.h"
#include "base/names.h"
#include "base/strbuf.h"
#include "base/text.h"
#include "guide/paste/clues.h"
#include "guide/paste/strace.h"
#include "probes/arch.h"
#include "probes/trace/calls.h"

enum { LINES_BEFORE = 6, LINES_AFTER = 3 };

struct reading {
	char *line;
	char *lower; /* with the program's name and the errno's text blanked out */
	char *program;
	bool stated;		 /* the line itself gives the errno or signal */
	struct strlist outcomes; /* the names of those that it gives or implies */
	struct slots slots;
	size_t hypotheses; /* how many the rules gave, repeats included */
	struct paste *paste;
};

static void reading_free(struct reading *reading)
{
	free(reading->line);
	free(reading->lower);
	free(reading->program);
	strlist_free(&reading->outcomes);
	slots_free(&reading->slots);
}

static bool find_saying(const struct rule *rule, const char *line, const char *lower,
			struct slots *out)
{
	for (size_t i = 0; i < rule->says.count; i++)
		if (pattern_match(rule->says.items[i], line, lower, out))
			return true;
	return false;
}

bool rule_is_said(const struct rule *rule, const char *line, const char *lower)
{
	return find_saying(rule, line, lower, NULL);
}

static bool same_attempt(const struct attempt *a, const struct attempt *b)
{
	auto_free char *a_text = attempt_format(a);
	auto_free char *b_text = attempt_format(b);

	return text_equal(a_text, b_text) && a->socket_type == b->socket_type &&
	       a->pointed[0] == b->pointed[0] && !memcmp(a->args, b->args, sizeof(a->args)) &&
	       (a->name == b->name || text_equal(a->name, b->name));
}

void hypothesis_add(struct paste *paste, struct attempt *attempt, bool guess)
{
	bool wanted = paste->count < HYPOTHESIS_LIMIT;

	for (size_t i = 0; wanted && i < paste->count; i++)
		wanted = !same_attempt(&paste->attempts[i], attempt);
	if (!wanted) {
		attempt_free(attempt);
		return;
	}

	size_t at = guess ? paste->count : paste->grounded++;

	(void)ARRAY_PUSH(paste->attempts, paste->count);
	memmove(&paste->attempts[at + 1], &paste->attempts[at],
		(paste->count - 1 - at) * sizeof(*attempt));
	paste->attempts[at] = *attempt;
}

static void add_slot(struct strbuf *out, enum slot slot, const char *value)
{
	if (slot >= SLOT_PORT) {
		/* A leading zero would make it octal. */
		strbuf_printf(out, "%llu", strtoull(value, NULL, 10));
		return;
	}
	strbuf_puts(out, slot == SLOT_TUNABLE ? "\"/proc/sys/" : "\"");
	for (; *value; value++) {
		if (*value == '"' || *value == '\\')
			strbuf_puts(out, "\\");
		strbuf_add(out, slot == SLOT_TUNABLE && *value == '.' ? "/" : value, 1);
	}
	strbuf_puts(out, "\"");
}

/* An empty name and the wildcard address stand for "any", so they assume nothing. */
static bool is_assumption(enum slot slot, const char *value)
{
	return (slot == SLOT_PATH || slot == SLOT_HOST) && !text_starts(value, "\"\"") &&
	       !text_starts(value, "\"0.0.0.0\"");
}

/* Replaces each $slot?default. Sets `*guess` if a path or a host had to be assumed. */
static char *fill_try(const char *text, const struct slots *slots, bool *guess)
{
	auto_strbuf struct strbuf out = { 0 };

	while (*text) {
		enum slot slot = *text == '$' ? slot_at(text + 1) : SLOT_COUNT;

		if (slot == SLOT_COUNT) {
			strbuf_add(&out, text++, 1);
			continue;
		}
		text += 1 + strlen(slot_name(slot));

		size_t default_len = *text == '?' ? strcspn(text, ",)]}") : 0;

		if (slots->of[slot])
			add_slot(&out, slot, slots->of[slot]);
		else if (default_len)
			strbuf_add(&out, text + 1, default_len - 1);
		else
			strbuf_puts(&out, "NULL");
		*guess |= !slots->of[slot] && default_len && is_assumption(slot, text + 1);
		text += default_len;
	}
	return strbuf_take(&out);
}

static void set_outcome(struct attempt *attempt, const char *name)
{
	attempt->short_write = text_equal(name, "SHORT");
	attempt->signo = text_starts(name, "SIG") ? signal_from_name(name) : 0;
	attempt->errnum = errno_from_name(name);
}

static void add_try(struct reading *reading, const char *text, const struct slots *slots,
		    const char *outcome, bool guess)
{
	auto_free char *filled = fill_try(text, slots, &guess);
	struct attempt attempt;
	const char *rest = strace_read_call(filled, &attempt);

	/* Newer architectures lack the calls that a later one replaced. */
	if (!rest || arch_call_number(ARCH_NATIVE, attempt.call) < 0) {
		attempt_free(&attempt);
		return;
	}
	set_outcome(&attempt, text_starts(rest, " = ") ? rest + strlen(" = ") : outcome);
	hypothesis_add(reading->paste, &attempt, guess);
	reading->hypotheses++;
}

static bool slots_are(const struct strlist *names, const struct slots *slots, bool known)
{
	for (size_t i = 0; i < names->count; i++) {
		enum slot slot = slot_at(names->items[i]);

		if (slot == SLOT_COUNT || !!slots->of[slot] != known)
			return false;
	}
	return true;
}

static void apply_rule(struct reading *reading, const struct rule *rule, struct slots *captured,
		       bool guess)
{
	const struct strlist *outcomes =
		!reading->stated && rule->implies.count ? &rule->implies : &reading->outcomes;
	struct slots slots;

	for (enum slot slot = 0; slot < SLOT_COUNT; slot++)
		slots.of[slot] = captured->of[slot] ? captured->of[slot] : reading->slots.of[slot];
	/* "write error:" has the shape of "write FILE:". */
	if (captured->of[SLOT_PATH] && !clues_may_be_file(captured->of[SLOT_PATH]))
		slots.of[SLOT_PATH] = reading->slots.of[SLOT_PATH];
	if (!slots_are(&rule->given, &slots, true) || !slots_are(&rule->lacking, &slots, false))
		return;
	for (size_t i = 0; i < outcomes->count; i++) {
		const char *outcome = outcomes->items[i];

		/* A rule that does not list a signal is about calls that return. */
		if (rule->errnos.count ? !strlist_has(&rule->errnos, outcome)
				       : text_starts(outcome, "SIG"))
			continue;
		for (size_t j = 0; j < rule->tries.count; j++)
			add_try(reading, rule->tries.items[j], &slots, outcome,
				guess || rule->lacking.count);
	}
}

static bool suits_program(const struct rule *rule, const char *program)
{
	return !rule->programs.count || (program && strlist_has(&rule->programs, program));
}

static void apply_sayings(struct reading *reading, const char *line, const char *lower,
			  bool capture)
{
	const struct rule *rule;

	for (size_t i = 0; (rule = vocabulary_at(i)); i++) {
		AUTO(slots_free) struct slots captured = { 0 };
		size_t before = reading->hypotheses;

		if (suits_program(rule, reading->program) &&
		    find_saying(rule, line, lower, capture ? &captured : NULL))
			apply_rule(reading, rule, &captured, false);
		if (rule->final && reading->hypotheses > before)
			break;
	}
}

/* The rules without words: those for this program, or else the last resorts. */
static void apply_wordless(struct reading *reading, bool by_program)
{
	/* A path is no clue to which call is missing. */
	bool any_call = strlist_has(&reading->outcomes, "ENOSYS");
	const struct rule *rule;

	for (size_t i = 0; (rule = vocabulary_at(i)); i++)
		if (!rule->says.count && !!rule->programs.count == by_program &&
		    suits_program(rule, reading->program))
			apply_rule(reading, rule, &(struct slots){ 0 },
				   !by_program && (!rule->given.count || any_call));
}

/* A traceback names the call above the error; a Java or Node stack names it below. */
static void apply_neighbours(struct reading *reading, const struct strlist *lines, size_t index)
{
	for (size_t step = 1; step <= LINES_BEFORE + LINES_AFTER && !reading->hypotheses; step++) {
		size_t other = step <= LINES_BEFORE ? index - step : index + step - LINES_BEFORE;

		if (other >= lines->count)
			continue;

		const char *line = lines->items[other];
		auto_free char *lower = pattern_lower(line);
		bool is_frame = step <= LINES_BEFORE
					? text_starts(line, "File \"") || strchr(line, '(')
					: text_starts(line, "at ") || text_starts(line, "syscall:");

		if (!is_frame || clues_outcome(line, lower).errnum)
			continue;
		clues_address(line, lower, &reading->slots);
		apply_sayings(reading, line, lower, false);
	}
}

/* The last word that names a system call as an error does: "iopl:", "bind(", "unshare failed". */
static bool find_call(const char *lower, char out[static 32])
{
	static const char mostly_english[] = "time times exit pause alarm tee select poll";
	bool found = false;
	char word[32];

	for (const char *at = lower; *at; at += *at != '\0') {
		size_t len = strspn(at, "abcdefghijklmnopqrstuvwxyz0123456789_/-");
		const char *after = at + len;

		if (len && len < sizeof(word)) {
			text_copy(word, len + 1, at);
			if ((*after == ':' || *after == '(' || text_starts(after, " failed") ||
			     strchr(word, '_')) &&
			    arch_call_exists(word) && !text_among(word, mostly_english)) {
				text_copy(out, sizeof(word), word);
				found = true;
			}
		}
		at = after;
	}
	return found;
}

/* Structured logs quote a message whole, and escape the quotes within it. */
static char *unescape_quotes(const char *line)
{
	auto_strbuf struct strbuf out = { 0 };

	for (; *line; line++) {
		size_t slashes = strspn(line, "\\");

		if (line[slashes] == '"')
			line += slashes;
		strbuf_add(&out, line, 1);
	}
	return strbuf_take(&out);
}

static void find_implied(struct reading *reading)
{
	const struct rule *rule;

	for (size_t i = 0; !reading->outcomes.count && (rule = vocabulary_at(i)); i++)
		if (rule->implies.count && suits_program(rule, reading->program) &&
		    rule_is_said(rule, reading->line, reading->lower))
			strlist_extend(&reading->outcomes, rule->implies.items);
}

static void reading_begin(struct reading *reading, const char *text)
{
	char *line = reading->line = unescape_quotes(text);
	char *lower = reading->lower = pattern_lower(line);
	struct outcome outcome = clues_outcome(line, lower);
	size_t prefix;

	reading->program = clues_program(line, &prefix);
	/* In "bind: Permission denied" or "./run: Permission denied" it may be no program at all.
	 */
	if (outcome.len && outcome.at == prefix)
		prefix = 0;
	clues_paths(line, prefix, outcome, &reading->slots);
	clues_address(line, lower, &reading->slots);
	memset(lower, ' ', prefix);
	memset(lower + outcome.at, ' ', outcome.len);
	reading->stated = outcome.errnum || outcome.signo;
	if (reading->stated)
		strlist_add(&reading->outcomes, outcome.errnum ? errno_name(outcome.errnum)
							       : signal_name(outcome.signo));
	find_implied(reading);
}

static void add_bare(struct reading *reading, const char *call, bool guess)
{
	for (size_t i = 0; i < reading->outcomes.count; i++) {
		struct attempt attempt = { 0 };

		text_copy(attempt.call, sizeof(attempt.call), call);
		set_outcome(&attempt, reading->outcomes.items[i]);
		if (strpbrk(call_shape(call)->arguments, "pf"))
			attempt.path = xstrdup(reading->slots.of[SLOT_PATH]);
		if (*call || !attempt.short_write)
			hypothesis_add(reading->paste, &attempt, guess && !attempt.signo);
		else
			attempt_free(&attempt);
	}
	reading->hypotheses += *call != '\0';
}

static bool holds_call(const struct paste *paste, const char *call)
{
	for (size_t i = 0; i < paste->count; i++)
		if (text_equal(paste->attempts[i].call, call))
			return true;
	return false;
}

void hypothesis_add_line(struct paste *paste, const struct strlist *lines, size_t index)
{
	AUTO(reading_free) struct reading reading = { .paste = paste };

	char call[32] = "";

	reading_begin(&reading, lines->items[index]);

	bool named = find_call(reading.lower, call);
	bool only_outcome = !reading.program && !reading.lower[strspn(reading.lower, " .!")];

	apply_sayings(&reading, reading.line, reading.lower, true);
	if (named && (!reading.hypotheses || (strchr(call, '_') && !holds_call(paste, call))))
		add_bare(&reading, call, false);
	if (!reading.hypotheses)
		apply_wordless(&reading, true);
	if (!reading.hypotheses && reading.program)
		apply_sayings(&reading, reading.program, reading.program, false);
	if (!reading.hypotheses)
		apply_neighbours(&reading, lines, index);
	if (!reading.hypotheses) {
		/* Guesses at these range so widely that none should lead. */
		if (strlist_has(&reading.outcomes, "EPERM") ||
		    strlist_has(&reading.outcomes, "EINVAL"))
			add_bare(&reading, "", true);
		if (!only_outcome)
			apply_wordless(&reading, false);
		add_bare(&reading, "", true);
	}
	if (paste->line || !paste->count)
		return;
	paste->errno_assumed = !reading.stated && reading.outcomes.count > 1;
	paste->program = take_ptr(&reading.program);
	paste->call_named = named && reading.stated && paste->grounded &&
			    (text_equal(paste->attempts->call, call) ||
			     (text_starts(paste->attempts->call, call) &&
			      text_among(paste->attempts->call + strlen(call), "at at2 2")));
}
