// SPDX-License-Identifier: 0BSD
/* heptad guide: list, search or read the field guide. */
#include <string.h>

#include "base/alloc.h"
#include "base/strbuf.h"
#include "base/text.h"
#include "cli/command.h"
#include "cli/print.h"
#include "guide/action.h"
#include "guide/manual.h"
#include "guide/paste/pattern.h"
#include "guide/search.h"

enum { INDENT = 8, ID_COLUMNS = 28, MATCHES_SHOWN = 12 };

static void print_fix(const struct manual_fix *fix, bool first)
{
	auto_strlist struct strlist lines = { 0 };
	auto_free char *when = fix->when ? xasprintf("if the %s", fix->when) : NULL;
	auto_free char *heading = fix->remark ? text_upper(xstrdup(fix->remark)) : NULL;

	if (!heading)
		print_field(stdout, INK_BOLD, INDENT, first ? "DO" : "", "%s%s%s: %s", fix->label,
			    when ? ", " : "", when ? when : "", fix->text);
	else if (*fix->text)
		print_field(stdout, INK_BOLD, INDENT, heading, "%s%s%s", when ? when : "",
			    when ? ": " : "", fix->text);
	strlist_split(&lines, fix->snippet ? fix->snippet : "", "\n");
	for (size_t i = 0; i < lines.count; i++) {
		print_part(stdout, INK_BOLD, "%-*s", heading ? INDENT : INDENT + 4,
			   heading && !i ? heading : "");
		print_line(stdout, INK_PLAIN, "%s", lines.items[i]);
	}
}

static void print_entry(const struct entry *entry, const char *runtime)
{
	AUTO(manual_fixes_free) struct manual_fixes fixes = { 0 };
	auto_free char *headline = entry_headline(entry, NULL);
	auto_free char *rivals = strlist_join(&entry->rivals, ", ");

	print_part(stdout, INK_BOLD, "%s", entry->id);
	print_line(stdout, INK_PLAIN, "  (plane: %s)", plane_name(entry->plane));
	print_field(stdout, INK_PLAIN, 0, "", "%s%s", headline,
		    entry->reproduced ? "" : " No test reproduces this.");
	print_blank(stdout);
	for (size_t i = 0; i < entry->seen.count; i++)
		print_field(stdout, INK_BOLD, INDENT, i ? "" : "SEEN", "%s.", entry->seen.items[i]);
	if (*entry->errnos)
		print_field(stdout, INK_BOLD, INDENT, "GIVES", "%s", entry->errnos);
	print_field(stdout, INK_BOLD, INDENT, "WHY", "%s", entry->mechanism);
	print_field(stdout, INK_BOLD, INDENT, "TELL", "%s", entry->tell);
	if (!entry->discriminator) {
		print_field(stdout, INK_BOLD, INDENT, "ASK", "%s", entry->question);
		print_field(stdout, INK_BOLD, INDENT, "  yes", "%s", entry->if_yes);
		print_field(stdout, INK_BOLD, INDENT, "  no", "%s", entry->if_no);
	}
	if (*rivals)
		print_field(stdout, INK_BOLD, INDENT, "LIKE", "%s", rivals);
	print_blank(stdout);
	manual_fixes_build(entry, runtime, &fixes);
	for (size_t i = 0; i < fixes.count; i++)
		print_fix(&fixes.items[i], i == 0);
}

static void print_index(void)
{
	const struct entry *entry;

	for (size_t i = 0; (entry = entry_at(i)); i++) {
		if (!i || entry_at(i - 1)->plane != entry->plane)
			print_line(stdout, INK_BOLD, "%s", plane_name(entry->plane));
		print_line(stdout, INK_PLAIN, "  %-*s%s", ID_COLUMNS, entry->id, entry->label);
	}
	print_blank(stdout);
	print_line(stdout, INK_PLAIN,
		   "heptad guide ID reads an entry; heptad guide WORDS searches.");
}

static void print_matches(const struct strlist *ids)
{
	for (size_t i = 0; i < ids->count; i++) {
		const struct entry *entry = entry_find(ids->items[i]);
		auto_free char *headline = entry_headline(entry, NULL);

		if (i < MATCHES_SHOWN)
			print_field(stdout, INK_BOLD, ID_COLUMNS, entry->id, "%s", headline);
		else
			print_line(stdout, INK_PLAIN, "%-*s%s", ID_COLUMNS, entry->id,
				   entry->label);
	}
	print_blank(stdout);
	print_line(stdout, INK_PLAIN, "Read one with: heptad guide %s", ids->items[0]);
}

static void print_document(const struct strlist *ids, const char *runtime)
{
	json_t *document = json_document("guide"), *entries = json_array();

	for (size_t i = 0; i < ids->count; i++)
		json_array_append_new(entries,
				      manual_entry_json(entry_find(ids->items[i]), runtime));
	json_put(document, "entries", entries);
	print_json(document);
}

/* Everything here is compiled in, so nothing needs escaping. */
static void print_markdown(const struct strlist *ids, bool whole, const char *runtime)
{
	for (size_t i = 0; i < (whole ? 1 : ids->count); i++) {
		auto_free char *text =
			whole ? manual_markdown(runtime)
			      : manual_entry_markdown(entry_find(ids->items[i]), runtime);

		printf("%s%s", i ? "\n" : "", text);
	}
}

/* Returns the entry if the query is its id. A mistyped id comes first among the matches. */
static const struct entry *choose_entries(const char *query, struct strlist *ids)
{
	auto_free char *id = pattern_lower(query);
	auto_strlist struct strlist found = { 0 };
	struct suggestion near = { .word = id };
	const struct entry *entry = entry_find(id);

	if (entry) {
		strlist_add(ids, entry->id);
		return entry;
	}
	for (size_t i = 0; (entry = entry_at(i)); i++) {
		if (!*query)
			strlist_add(ids, entry->id);
		else if (strchr(id, '-'))
			suggestion_offer(&near, entry->id);
	}
	if (near.best)
		strlist_add(ids, near.best);
	entry_search(query, &found);
	for (size_t i = 0; i < found.count; i++)
		strlist_add_once(ids, found.items[i]);
	return NULL;
}

static int unknown_runtime(const char *name, struct error *err)
{
	auto_strbuf struct strbuf known = { 0 };

	for (size_t i = 0; advice_runtime(i); i++)
		strbuf_join(&known, ", ", advice_runtime(i));
	return error_set(err, 0, "unknown runtime '%s' (one of: %s)", name, strbuf_text(&known));
}

static int run_guide(const struct arguments *args, struct error *err)
{
	const char *named = arguments_get(args, "runtime"), *runtime = advice_runtime_find(named);
	bool markdown = arguments_get(args, "markdown");
	auto_strlist struct strlist words = { 0 }, ids = { 0 };

	if (named && !runtime)
		return unknown_runtime(named, err);
	if (markdown && args->json)
		return error_set(err, 0, "--markdown and --json exclude each other");
	strlist_extend(&words, args->words.items);
	strlist_extend(&words, args->workload.items);

	auto_free char *joined = strlist_join(&words, " ");
	const char *query = text_trim(joined);
	const struct entry *entry = choose_entries(query, &ids);

	if (args->json)
		print_document(&ids, runtime);
	else if (!ids.count)
		print_line(stderr, INK_PLAIN,
			   "heptad: no entry matches '%.200s' (heptad guide lists them)", query);
	else if (markdown)
		print_markdown(&ids, !*query, runtime);
	else if (entry)
		print_entry(entry, runtime);
	else if (*query)
		print_matches(&ids);
	else
		print_index();
	return ids.count ? EXIT_MATCHED : EXIT_CONTRADICTED;
}

const struct command guide_command = {
	.name = "guide",
	.summary = "Read or search the field guide",
	.usage = "[ID]\nWORD...",
	.about =
		"The field guide has an entry for each way in which confinement makes a command fail: "
		"what is seen, the mechanism, how to tell it from its look-alikes, and what to do. "
		"With no operand it lists the entries. It measures nothing: heptad why does. "
		"Exits 1 when no entry matches.",
	.example = "heptad guide mount-noexec\nheptad guide no space left\nheptad guide EXDEV\n"
		   "heptad guide --runtime kubernetes cap-missing",
	.flags =
		(const struct flag[]){
			{ "runtime", "NAME",
			  "Show only the fixes for docker, podman, compose, kubernetes, systemd, bwrap, oci or host" },
			{ "markdown", NULL, "Print Markdown; with no operand, the whole guide" },
			{ 0 },
		},
	.run = run_guide,
};
