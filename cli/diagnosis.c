// SPDX-License-Identifier: 0BSD
/* A diagnosis as text. */
#include "cli/diagnosis.h"

#include "base/alloc.h"
#include "base/text.h"
#include "cli/print.h"

enum { INDENT = 10 };

static void print_snippet(FILE *to, const char *label, const char *snippet)
{
	auto_strlist struct strlist lines = { 0 };

	strlist_split(&lines, snippet, "\n");
	for (size_t i = 0; i < lines.count; i++) {
		print_part(to, INK_BOLD, "%-*s", *label ? INDENT : INDENT + 2, i ? "" : label);
		print_line(to, INK_PLAIN, "%s", lines.items[i]);
	}
}

static void print_advice(FILE *to, const struct advice *advice, bool verbose)
{
	for (size_t i = 0; i < advice->count; i++) {
		const struct action *action = &advice->actions[i];
		const char *other = text_starts(action->text, "Or ") ? "" : "OR";

		if (action->chosen)
			print_field(to, INK_BOLD, INDENT, i ? other : "DO", "%s", action->text);
		else if (verbose)
			print_field(to, INK_BOLD, INDENT, "OR", "With %s: %s", action->runtime,
				    action->text);
		if (action->snippet && (action->chosen || verbose))
			print_snippet(to, "", action->snippet);
	}
	if (advice->cost)
		print_field(to, INK_BOLD, INDENT, "COST", "%s", advice->cost);
	if (advice->avoid)
		print_field(to, INK_BOLD, INDENT, "AVOID", "%s", advice->avoid);
	if (advice->verify)
		print_snippet(to, "VERIFY", advice->verify);
}

static void print_cause(FILE *to, const struct candidate *cause, bool in_full, bool verbose)
{
	auto_free char *headline = entry_headline(cause->entry, &cause->details);
	auto_free char *word = text_upper(xstrdup(standing_name(cause->standing)));

	print_field(to, cause->standing == STANDING_PROVEN ? INK_ALARM : INK_BOLD, INDENT, word,
		    "%s [%s]", headline, cause->entry->id);
	for (size_t i = 0; i < cause->evidence.count; i++)
		print_field(to, INK_BOLD, INDENT, i ? "" : "BECAUSE", "%s",
			    cause->evidence.items[i]);
	if (in_full)
		print_advice(to, &cause->advice, verbose);
	print_blank(to);
}

static void print_rivals(FILE *to, const struct diagnosis *diagnosis, enum standing standing,
			 const char *label)
{
	for (size_t i = 0; i < diagnosis->candidate_count; i++) {
		const struct candidate *rival = &diagnosis->candidates[i];

		if (rival->standing != standing)
			continue;
		print_field(to, INK_BOLD, INDENT, label, "%s: %s", rival->entry->id,
			    rival->evidence.items[0]);
		label = "";
	}
}

static void print_calls(FILE *to, const struct diagnosis *diagnosis, bool verbose)
{
	enum { MOST_SHOWN = 4 };

	for (size_t i = 0; i < diagnosis->call_count; i++) {
		const struct failed_call *call = &diagnosis->calls[i];
		bool first = i == 0 || call->mattered != call[-1].mattered;

		if (!verbose && (!call->mattered || i == MOST_SHOWN))
			break;
		print_part(to, INK_BOLD, "%-*s", INDENT,
			   !first	    ? ""
			   : call->mattered ? "FAILED"
					    : "HARMLESS");
		print_part(to, INK_PLAIN, "%s", call->text);
		if (call->count > 1)
			print_part(to, INK_PLAIN, ", %u times", call->count);
		print_blank(to);
	}
}

static void print_unmatched(FILE *to, const struct diagnosis *diagnosis)
{
	if (diagnosis->candidate_count)
		print_field(to, INK_UNKNOWN, INDENT, "UNKNOWN",
			    "Nothing that can be measured from here settles this.");
	else
		print_field(to, INK_UNKNOWN, INDENT, "UNKNOWN",
			    "The text names no failure that the guide knows.");
	for (size_t i = 0; i < diagnosis->nearest.count; i++) {
		const struct entry *entry = entry_find(diagnosis->nearest.items[i]);

		print_field(to, INK_BOLD, INDENT, i ? "" : "NEAREST", "%s: %s", entry->id,
			    entry->label);
	}
	print_field(to, INK_BOLD, INDENT, "NEXT",
		    "Let heptad watch it fail: heptad why -- COMMAND");
	print_blank(to);
}

void diagnosis_print(FILE *to, const struct diagnosis *diagnosis, bool verbose)
{
	auto_free char *trail = strlist_join(&diagnosis->trail, " > ");
	size_t causes = 0, walls = 0;

	for (; causes < diagnosis->candidate_count &&
	       candidate_is_cause(&diagnosis->candidates[causes]);
	     causes++)
		walls += diagnosis->candidates[causes].standing >= STANDING_LIKELY;
	if (walls > 1) {
		print_line(to, INK_BOLD,
			   "%zu causes stand in the way. The first that was met comes first.",
			   walls);
		print_blank(to);
	}
	for (size_t i = 0; i < causes; i++)
		print_cause(to, &diagnosis->candidates[i], i < walls || i == 0 || verbose, verbose);
	if (!causes)
		print_unmatched(to, diagnosis);

	print_calls(to, diagnosis, verbose);
	if (!diagnosis->command.count && *trail)
		print_field(to, INK_BOLD, INDENT, "READ AS", "%s", trail);
	print_field(to, INK_BOLD, INDENT, "SEEN FROM", "%s", diagnosis->view);
	print_rivals(to, diagnosis, STANDING_RULED_OUT, "RULED OUT");
	print_rivals(to, diagnosis, STANDING_OPEN, "OPEN");
	for (size_t i = 0; i < diagnosis->notes.count; i++)
		print_field(to, INK_BOLD, INDENT, i ? "" : "NOTE", "%s", diagnosis->notes.items[i]);
	if (causes && !verbose)
		print_field(to, INK_BOLD, INDENT, "MORE",
			    "heptad guide %s; --verbose adds other runtimes' fixes",
			    diagnosis->candidates[0].entry->id);
	else if (!causes && diagnosis->candidate_count &&
		 diagnosis->candidates[0].standing == STANDING_OPEN)
		print_field(to, INK_BOLD, INDENT, "MORE",
			    "heptad guide %s says how to tell, and what to do",
			    diagnosis->candidates[0].entry->id);
}
