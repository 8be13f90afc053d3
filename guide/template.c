// SPDX-License-Identifier: 0BSD
/* Placeholders, the forms derived from a detail, and quoting for each language of a snippet. */
#include "guide/template.h"

#include <ctype.h>
#include <fnmatch.h>
#include <string.h>

#include "base/alloc.h"
#include "base/escape.h"
#include "base/strbuf.h"
#include "base/text.h"

enum language { PROSE, SHELL, UNIT_FILE, JSON_OR_YAML };

static const char *const detail_names[DETAIL_COUNT] = {
	[DETAIL_CALL] = "call",
	[DETAIL_CAP] = "cap",
	[DETAIL_PATH] = "path",
	[DETAIL_MOUNT] = "mount",
	[DETAIL_FSTYPE] = "fstype",
	[DETAIL_ACCESS] = "access",
	[DETAIL_ID] = "id",
	[DETAIL_LIMIT] = "limit",
	[DETAIL_VALUE] = "value",
	[DETAIL_USE] = "use",
	[DETAIL_WHERE] = "where",
	[DETAIL_WANT] = "want",
	[DETAIL_DEVICE] = "device",
	[DETAIL_ADDRESS] = "address",
	[DETAIL_PORT] = "port",
	[DETAIL_PROFILE] = "profile",
	[DETAIL_PID] = "pid",
	[DETAIL_ARGUMENT] = "argument",
	[DETAIL_OBSTACLE] = "obstacle",
};

/* CAP_SYS_ADMIN gives SYS_ADMIN, and RLIMIT_NOFILE gives NOFILE. */
static char *form_bare(const char *value)
{
	const char *underscore = strchr(value, '_');

	return xstrdup(underscore ? underscore + 1 : value);
}

static char *form_lower(const char *value)
{
	return text_lower(xstrdup(value));
}

static char *form_short(const char *value)
{
	return text_lower(form_bare(value));
}

static char *form_dir(const char *value)
{
	const char *slash = strrchr(value, '/');

	return slash ? xstrndup(value, slash == value ? 1 : slash - value) : NULL;
}

/* Part of a value such as SOURCE:TARGET:OPTIONS, where no quoting protects a separator. */
static char *form_field(const char *value)
{
	return strpbrk(value, ":,") ? NULL : xstrdup(value);
}

static char *form_dir_field(const char *value)
{
	auto_free char *dir = form_dir(value);

	return dir ? form_field(dir) : NULL;
}

/* The three parts of "c 10:200". */
static char *device_part(const char *value, size_t index)
{
	auto_strlist struct strlist parts = { 0 };

	strlist_split(&parts, value, " :");
	return parts.count == 3 ? xstrdup(parts.items[index]) : NULL;
}

static char *form_type(const char *value)
{
	return device_part(value, 0);
}

static char *form_major(const char *value)
{
	return device_part(value, 1);
}

static char *form_minor(const char *value)
{
	return device_part(value, 2);
}

static char *form_number(const char *value)
{
	return xstrdup(text_among(value, "max unlimited") ? "-1" : value);
}

static char *form_systemd(const char *value)
{
	return xstrdup(text_among(value, "max unlimited -1") ? "infinity" : value);
}

/* nft joins its arguments and parses them again, so only an address may pass. */
static char *form_family(const char *value)
{
	if (value[strspn(value, "0123456789abcdefABCDEF.:")])
		return NULL;
	return xstrdup(strchr(value, ':') ? "ip6" : "ip");
}

static const struct form {
	const char *name;
	char *(*derive)(const char *value); /* NULL when the value has no such form */
} forms[] = {
	{ "", xstrdup },
	{ "bare", form_bare },
	{ "lower", form_lower },
	{ "short", form_short },
	{ "dir", form_dir },
	{ "field", form_field },
	{ "dirfield", form_dir_field },
	{ "type", form_type },
	{ "major", form_major },
	{ "minor", form_minor },
	{ "number", form_number },
	{ "systemd", form_systemd },
	{ "family", form_family },
};

struct placeholder {
	enum detail detail;	 /* DETAIL_COUNT if its name is unknown */
	const struct form *form; /* NULL if unknown */
	const char *fallback;	 /* not terminated; NULL if there is none */
	size_t fallback_len;
	const char *end;
};

static bool spells(const char *text, size_t len, const char *name)
{
	return name && strlen(name) == len && strncmp(text, name, len) == 0;
}

static enum detail detail_from_name(const char *text, size_t len)
{
	enum detail detail = 0;

	while (detail < DETAIL_COUNT && !spells(text, len, detail_names[detail]))
		detail++;
	return detail;
}

/* The braces of JSON, YAML and jq hold quotes, colons or spaces, so they are no placeholder. */
static bool placeholder_read(const char *text, struct placeholder *out)
{
	if (*text++ != '{')
		return false;

	size_t len = strspn(text, "abcdefghijklmnopqrstuvwxyz.");
	const char *close = strchr(text, '}');

	if (!len || !close || (text + len != close && text[len] != '|'))
		return false;

	size_t name_len = strcspn(text, ".|}"), form_at = name_len + (name_len < len);

	*out = (struct placeholder){ .detail = detail_from_name(text, name_len), .end = close + 1 };
	for (size_t i = 0; i < ARRAY_LEN(forms); i++)
		if (spells(text + form_at, len - form_at, forms[i].name))
			out->form = &forms[i];
	if (text[len] == '|') {
		out->fallback = text + len + 1;
		out->fallback_len = close - out->fallback;
	}
	return true;
}

static char *placeholder_value(const struct placeholder *slot, const struct details *details)
{
	if (!details || slot->detail == DETAIL_COUNT || !slot->form)
		return NULL;

	const char *value = details->of[slot->detail];

	return value && *value ? slot->form->derive(value) : NULL;
}

static char *stand_in(const struct placeholder *slot)
{
	if (slot->detail == DETAIL_COUNT || !slot->form)
		return NULL;

	const char *name = detail_names[slot->detail];

	if (text_among(slot->form->name, "dir dirfield"))
		name = "folder";
	else if (text_among(slot->form->name, "type major minor family"))
		name = slot->form->name;
	else if (slot->detail == DETAIL_LIMIT && *slot->form->name)
		name = "name";
	else if (slot->detail == DETAIL_WANT)
		name = "new_value";
	return text_upper(xstrdup(name));
}

/* Both kinds of file have double-quoted strings with backslash escapes. A value that a terminal
 * would not show as it is cannot be copied from one either, so it gets no snippet. */
static bool add_to_file(struct strbuf *out, const char *value, enum language language, bool quoted)
{
	auto_free char *shown = escape_terminal(value);
	bool plain = true;

	for (const char *at = value; *at; at++)
		plain = plain && (isalnum((unsigned char)*at) || strchr("_-./", *at));
	/* Compose and Kubernetes each expand "$", and by different rules. */
	if (!text_equal(shown, value) || (language == JSON_OR_YAML && strchr(value, '$')))
		return false;
	if (!plain && !quoted)
		return false;
	for (const char *at = value; *at; at++) {
		if (*at == '"' || *at == '\\')
			strbuf_puts(out, "\\");
		else if (*at == '%' && language == UNIT_FILE)
			strbuf_puts(out, "%");
		strbuf_add(out, at, 1);
	}
	return true;
}

static bool add_value(struct strbuf *out, const char *value, enum language language, bool quoted)
{
	if (language == UNIT_FILE || language == JSON_OR_YAML)
		return add_to_file(out, value, language, quoted);

	auto_free char *word = language == SHELL ? escape_shell(value) : xstrdup(value);

	strbuf_puts(out, word);
	return true;
}

/* Returns false if a detail was missing. Prose then holds a stand-in for it. */
static bool expand(const char *text, const struct details *details, enum language language,
		   struct strbuf *out)
{
	bool whole = true, quoted = false;
	struct placeholder slot;

	while (*text) {
		if (!placeholder_read(text, &slot)) {
			quoted ^= *text == '"';
			strbuf_add(out, text++, 1);
			continue;
		}

		auto_free char *value = placeholder_value(&slot, details);
		auto_free char *name = stand_in(&slot);

		if (value) {
			whole &= add_value(out, value, language, quoted);
		} else if (slot.fallback && (details || language == PROSE)) {
			strbuf_add(out, slot.fallback, slot.fallback_len);
		} else {
			strbuf_puts(out, name ? name : "?");
			whole &= !details && language != PROSE;
		}
		text = slot.end;
	}
	return whole;
}

char *template_prose(const char *text, const struct details *details)
{
	auto_strbuf struct strbuf out = { 0 };
	const char *open, *close;

	while ((open = strstr(text, "[[")) && (close = strstr(open, "]]"))) {
		auto_free char *before = xstrndup(text, open - text);
		auto_free char *inside = xstrndup(open + 2, close - open - 2);
		auto_strbuf struct strbuf group = { 0 };

		expand(before, details, PROSE, &out);
		if (expand(inside, details, PROSE, &group))
			strbuf_puts(&out, strbuf_text(&group));
		text = close + 2;
	}
	expand(text, details, PROSE, &out);
	return strbuf_take(&out);
}

char *template_snippet(const struct fix *fix, const struct details *details)
{
	enum language native = text_equal(fix->key, "systemd") ? UNIT_FILE : JSON_OR_YAML;
	auto_strbuf struct strbuf out = { 0 };
	bool kept = true;

	for (size_t i = 0; i < fix->lines.count; i++) {
		const char *line = fix->lines.items[i];
		auto_strbuf struct strbuf filled = { 0 };
		/* An indented shell line goes on from the one before. */
		bool orphan = !kept && line[2] == ' ';

		kept = !orphan && expand(line + 2, details, *line == '$' ? SHELL : native, &filled);
		if (kept)
			strbuf_join(&out, "\n", strbuf_text(&filled));
		else if (*line != '$')
			return NULL;
	}
	return out.len ? strbuf_take(&out) : NULL;
}

static bool condition_holds(const char *condition, const struct details *details)
{
	size_t len = strcspn(condition, "!=");
	enum detail detail = detail_from_name(condition, len);
	const char *value = details && detail < DETAIL_COUNT ? details->of[detail] : NULL;
	auto_strlist struct strlist patterns = { 0 };
	bool matched = false;

	strlist_split(&patterns, condition + len, "!=|");
	for (size_t i = 0; value && i < patterns.count; i++)
		matched = matched || fnmatch(patterns.items[i], value, 0) == 0;
	return matched != (condition[len] == '!');
}

bool template_holds(const char *conditions, const struct details *details)
{
	auto_strlist struct strlist each = { 0 };

	strlist_split(&each, conditions, " ");
	for (size_t i = 0; i < each.count; i++)
		if (!condition_holds(each.items[i], details))
			return false;
	return true;
}

int template_check(const char *text, struct error *err)
{
	struct placeholder slot;

	for (; *text; text++)
		if (placeholder_read(text, &slot) && (slot.detail == DETAIL_COUNT || !slot.form))
			return error_set(err, 0, "unknown placeholder %.*s", (int)(slot.end - text),
					 text);
	return 0;
}

int template_check_conditions(const char *conditions, struct error *err)
{
	auto_strlist struct strlist each = { 0 };

	strlist_split(&each, conditions, " ");
	for (size_t i = 0; i < each.count; i++) {
		const char *condition = each.items[i];

		if (!strchr(condition, '=') ||
		    detail_from_name(condition, strcspn(condition, "!=")) == DETAIL_COUNT)
			return error_set(err, 0, "unknown condition %s", condition);
	}
	return 0;
}
