// SPDX-License-Identifier: 0BSD
/* Entries in general terms, as JSON and as Markdown. */
#include "guide/manual.h"

#include <ctype.h>
#include <string.h>

#include "base/alloc.h"
#include "base/strbuf.h"
#include "base/text.h"
#include "guide/template.h"

#define REMARKS "cost avoid verify"

static const char introduction[] =
	"# Failure field guide\n\n"
	"<!-- Generated from guide/entries/ by `make generated`. Edit those files. -->\n\n"
	"Being uid 0 says little about what a process may do. Seven independent mechanisms, the\n"
	"*planes*, can each refuse an operation, often with the same errno, and each has its own\n"
	"remedy. Find what you see in an index, tell the cause from its look-alikes, and make the\n"
	"narrowest change. Walls stack: if the message stays, look for the next one before you undo\n"
	"the change.\n\n"
	"`heptad why -- COMMAND` makes this walk for you, and fills in the capitalised stand-ins\n"
	"(PATH, CAP, NEW_VALUE). `heptad guide WORDS` searches these entries.\n";

static const char *const plane_summaries[PLANE_COUNT + 1] = {
	[PLANE_IDENTITY] = "Who the process is: capabilities, id maps and namespaces.",
	[PLANE_SYSCALL] = "Whether the call reaches the kernel at all.",
	[PLANE_PATH] = "What the file, its mount or a path policy allows.",
	[PLANE_NETWORK] = "Which addresses, ports and protocols can be used.",
	[PLANE_DEVICE] = "Whether a node exists, may be opened, and has a driver.",
	[PLANE_RESOURCE] = "What has been used up.",
	[PLANE_VIRTUALIZATION] = "Virtual machines, tracers and supervisors.",
	[PLANE_NONE] = "Failures that only look like a wall.",
};

/* A fix whose conditions only exclude other cases is the general one. */
static bool is_special(const struct fix *fix)
{
	for (const char *at = fix->when; (at = strchr(at, '=')); at++)
		if (at == fix->when || at[-1] != '!')
			return true;
	return false;
}

static char *describe_conditions(const char *conditions)
{
	auto_strbuf struct strbuf out = { 0 };

	for (const char *at = conditions; *at; at++) {
		if (*at == '!')
			strbuf_puts(&out, " is not ");
		else if (*at == '=')
			strbuf_puts(&out, at > conditions && at[-1] == '!' ? "" : " is ");
		else if (*at == '|' || *at == ' ')
			strbuf_puts(&out, *at == '|' ? " or " : ", and ");
		else
			strbuf_add(&out, at, 1);
	}
	return out.len ? strbuf_take(&out) : NULL;
}

static char *remark_heading(const char *key)
{
	return text_among(key, REMARKS) ? xasprintf("%c%s", toupper((unsigned char)*key), key + 1)
					: NULL;
}

static void add_fix(const struct fix *fix, struct manual_fixes *out)
{
	auto_strlist struct strlist runtimes = { 0 };

	strlist_split(&runtimes, text_equal(fix->key, "any") ? "anywhere" : fix->key, " ");
	*ARRAY_PUSH(out->items, out->count) = (struct manual_fix){
		.label = strlist_join(&runtimes, ", "),
		.remark = remark_heading(fix->key),
		.when = is_special(fix) ? describe_conditions(fix->when) : NULL,
		.text = template_prose(fix->text, NULL),
		.snippet = template_snippet(fix, NULL),
	};
}

static bool is_action_for(const struct entry *entry, const struct fix *fix, const char *runtime)
{
	bool has_own = false;

	if (text_among(fix->key, REMARKS " launch"))
		return false;
	if (!runtime || text_equal(fix->key, "any"))
		return true;
	for (size_t i = 0; i < entry->fix_count; i++)
		has_own |= text_among(runtime, entry->fixes[i].key) &&
			   text_equal(entry->fixes[i].when, fix->when);
	return text_among(has_own ? runtime : "host", fix->key);
}

/* Further general ones only stand in when a detail is missing. */
static void add_remarks(const struct entry *entry, const char *key, struct manual_fixes *out)
{
	size_t before = out->count;

	for (size_t i = 0; i < entry->fix_count && out->count == before; i++)
		if (text_equal(entry->fixes[i].key, key) && !is_special(&entry->fixes[i]))
			add_fix(&entry->fixes[i], out);
	for (size_t i = 0; i < entry->fix_count; i++)
		if (text_equal(entry->fixes[i].key, key) && is_special(&entry->fixes[i]))
			add_fix(&entry->fixes[i], out);
}

void manual_fixes_build(const struct entry *entry, const char *runtime, struct manual_fixes *out)
{
	static const char *const remarks[] = { "cost", "avoid", "verify" };

	*out = (struct manual_fixes){ 0 };
	/* The general case reads best first; an entry keeps it last, as the one to fall back on. */
	for (int special = 0; special <= 1; special++)
		for (size_t i = 0; i < entry->fix_count; i++)
			if (is_special(&entry->fixes[i]) == special &&
			    is_action_for(entry, &entry->fixes[i], runtime))
				add_fix(&entry->fixes[i], out);
	for (size_t i = 0; i < ARRAY_LEN(remarks); i++)
		add_remarks(entry, remarks[i], out);
}

void manual_fixes_free(struct manual_fixes *fixes)
{
	for (size_t i = 0; i < fixes->count; i++) {
		free(fixes->items[i].label);
		free(fixes->items[i].remark);
		free(fixes->items[i].when);
		free(fixes->items[i].text);
		free(fixes->items[i].snippet);
	}
	free(fixes->items);
	*fixes = (struct manual_fixes){ 0 };
}

json_t *manual_entry_json(const struct entry *entry, const char *runtime)
{
	AUTO(manual_fixes_free) struct manual_fixes fixes = { 0 };
	auto_strlist struct strlist errnos = { 0 };
	auto_free char *headline = entry_headline(entry, NULL);
	json_t *object = json_object(), *actions = json_array(), *remarks = json_array();

	strlist_split(&errnos, entry->errnos, " ");
	json_put_text(object, "id", entry->id);
	json_put_text(object, "plane", plane_name(entry->plane));
	json_put_text(object, "label", entry->label);
	json_put_text(object, "title", headline);
	json_put(object, "errnos", json_texts(&errnos));
	json_put(object, "seen", json_texts(&entry->seen));
	json_put_text(object, "mechanism", entry->mechanism);
	json_put_text(object, "tell", entry->tell);
	json_put(object, "rivals", json_texts(&entry->rivals));
	json_put_text(object, "discriminator", entry->discriminator);
	json_put(object, "reproduced", json_boolean(entry->reproduced));
	json_put_text(object, "question", entry->question);
	json_put_text(object, "if_yes", entry->if_yes);
	json_put_text(object, "if_no", entry->if_no);
	manual_fixes_build(entry, runtime, &fixes);
	for (size_t i = 0; i < fixes.count; i++) {
		const struct manual_fix *fix = &fixes.items[i];
		bool remark = text_among(fix->label, REMARKS);
		json_t *item = json_object();

		json_put_text(item, remark ? "kind" : "runtimes", fix->label);
		json_put_text(item, "when", fix->when);
		json_put_text(item, "text", *fix->text ? fix->text : NULL);
		json_put_text(item, "snippet", fix->snippet);
		json_array_append_new(remark ? remarks : actions, item);
	}
	json_put(object, "actions", actions);
	json_put(object, "remarks", remarks);
	return object;
}

/* Entries mark commands with backquotes; outside those, nothing is meant as Markdown. */
static void add_prose(struct strbuf *out, const char *text)
{
	bool in_code = false;

	for (; *text; text++) {
		in_code ^= *text == '`';
		if (!in_code && strchr("*<|\\", *text))
			strbuf_puts(out, "\\");
		strbuf_add(out, text, 1);
	}
}

static void add_paragraph(struct strbuf *out, const char *heading, const char *text)
{
	strbuf_printf(out, "\n**%s** ", heading);
	add_prose(out, text);
	strbuf_puts(out, "\n");
}

static void add_fix_markdown(struct strbuf *out, const struct manual_fix *fix)
{
	auto_strlist struct strlist lines = { 0 };

	if (fix->remark)
		strbuf_printf(out, "- **%s**", fix->remark);
	else
		strbuf_printf(out, "- *%s*", fix->label);
	if (fix->when) {
		strbuf_puts(out, " (if the ");
		add_prose(out, fix->when);
		strbuf_puts(out, ")");
	}
	strbuf_puts(out, *fix->text ? ": " : ":");
	add_prose(out, fix->text);
	if (!fix->snippet) {
		strbuf_puts(out, "\n");
		return;
	}
	strlist_split(&lines, fix->snippet, "\n");
	if (lines.count == 1 && strlen(fix->snippet) < 70) {
		strbuf_printf(out, " `%s`\n", fix->snippet);
		return;
	}
	strbuf_puts(out, "\n  ```text\n");
	for (size_t i = 0; i < lines.count; i++)
		strbuf_printf(out, "  %s\n", lines.items[i]);
	strbuf_puts(out, "  ```\n");
}

static void add_link(struct strbuf *out, const char *before, const char *id)
{
	strbuf_printf(out, "%s[%s](#%s)", before, id, id);
}

char *manual_entry_markdown(const struct entry *entry, const char *runtime)
{
	AUTO(manual_fixes_free) struct manual_fixes fixes = { 0 };
	auto_free char *headline = entry_headline(entry, NULL);
	auto_free char *question =
		xasprintf("%s Yes: %s No: %s", entry->question, entry->if_yes, entry->if_no);
	struct strbuf out = { 0 };

	strbuf_printf(&out, "### %s\n\n", entry->id);
	add_prose(&out, headline);
	if (!entry->reproduced)
		strbuf_puts(&out, " *No test reproduces this.*");
	strbuf_puts(&out, "\n\n**What is seen.**\n\n");
	for (size_t i = 0; i < entry->seen.count; i++) {
		strbuf_puts(&out, "- ");
		add_prose(&out, entry->seen.items[i]);
		strbuf_puts(&out, "\n");
	}
	add_paragraph(&out, "Mechanism.", entry->mechanism);
	add_paragraph(&out, "How to tell.", entry->tell);
	for (size_t i = 0; i < entry->rivals.count; i++)
		add_link(&out, i ? ", " : "Look-alikes: ", entry->rivals.items[i]);
	strbuf_puts(&out, entry->rivals.count ? ".\n" : "");
	if (!entry->discriminator)
		add_paragraph(&out, "heptad cannot measure this, and asks:", question);
	strbuf_puts(&out, "\n**What to do.**\n\n");
	manual_fixes_build(entry, runtime, &fixes);
	for (size_t i = 0; i < fixes.count; i++)
		add_fix_markdown(&out, &fixes.items[i]);
	return strbuf_take(&out);
}

static void add_symptom_index(struct strbuf *out)
{
	const struct entry *entry;

	strbuf_puts(out, "\n## By symptom\n\n| What is seen | Plane | Entry |\n|---|---|---|\n");
	for (size_t i = 0; (entry = entry_at(i)); i++) {
		for (size_t j = 0; j < entry->seen.count; j++) {
			strbuf_puts(out, "| ");
			add_prose(out, entry->seen.items[j]);
			strbuf_printf(out, " | %s", plane_name(entry->plane));
			add_link(out, " | ", entry->id);
			strbuf_puts(out, " |\n");
		}
	}
}

static int compare_names(const void *left, const void *right)
{
	return strcmp(*(char *const *)left, *(char *const *)right);
}

static void add_errno_row(struct strbuf *out, const char *name)
{
	const char *before = " | ";
	const struct entry *entry;

	strbuf_printf(out, "| %s", name);
	for (int stage = 0; stage <= ENTRY_STAGE_LAST; stage++) {
		for (size_t i = 0; (entry = entry_at(i)); i++) {
			if (entry->stage != stage || !entry->discriminator ||
			    !entry_produces(entry, name))
				continue;
			add_link(out, before, entry->id);
			before = ", ";
		}
	}
	strbuf_puts(out, " |\n");
}

static void add_errno_index(struct strbuf *out)
{
	auto_strlist struct strlist names = { 0 };
	const struct entry *entry;

	for (size_t i = 0; (entry = entry_at(i)); i++)
		if (entry->discriminator)
			strlist_split(&names, entry->errnos, " ");
	if (names.count)
		qsort(names.items, names.count, sizeof(*names.items), compare_names);
	strbuf_puts(out,
		    "\n## By errno or signal\n\n"
		    "| Errno | Causes, roughly in the order in which they are met |\n|---|---|\n");
	for (size_t i = 0; i < names.count; i++)
		if (!i || !text_equal(names.items[i], names.items[i - 1]))
			add_errno_row(out, names.items[i]);
}

char *manual_markdown(const char *runtime)
{
	struct strbuf out = { 0 };
	const struct entry *entry;

	strbuf_puts(&out, introduction);
	add_symptom_index(&out);
	add_errno_index(&out);
	for (size_t i = 0; (entry = entry_at(i)); i++) {
		auto_free char *text = manual_entry_markdown(entry, runtime);

		if (!i || entry_at(i - 1)->plane != entry->plane) {
			if (entry->plane == PLANE_NONE)
				strbuf_puts(&out, "\n## No plane");
			else
				strbuf_printf(&out, "\n## The %s plane", plane_name(entry->plane));
			strbuf_printf(&out, "\n\n%s\n", plane_summaries[entry->plane]);
		}
		strbuf_printf(&out, "\n%s", text);
	}
	return strbuf_take(&out);
}
