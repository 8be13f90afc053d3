// SPDX-License-Identifier: 0BSD
/* Reads intent files and presets. */
#include <ctype.h>
#include <ini.h>
#include <stdio.h>
#include <string.h>

#include "base/alloc.h"
#include "base/embedded.h"
#include "base/file.h"
#include "base/text.h"
#include "routes/intent/keys.h"

#define PRESET_FOLDER "routes/presets/"

struct parser {
	struct intent *intent;
	const char *name;
	char *rest; /* of a copy of the text */
	char *line;
	int number;
	bool failed;
	struct error *err;
};

/* Text pasted from a web page has no-break spaces. Only inside a value could one be meant. */
static char *trim_line(char *line)
{
	size_t separator = strcspn(line, "=:");

	for (char *c = line; *c; c++) {
		if (text_starts(c, NO_BREAK_SPACE))
			c[0] = c[1] = ' ';
		else if (c > line + separator && !isspace((unsigned char)*c))
			break;
	}
	for (line = text_trim(line); text_ends(line, NO_BREAK_SPACE); line = text_trim(line))
		line[strlen(line) - strlen(NO_BREAK_SPACE)] = '\0';
	return line;
}

/* inih's lines hold 200 bytes, and it would read the rest of a longer one as another line. So it
 * gets the head of each line, which is enough to find the key, and the value is read from ours. An
 * indent is dropped, or inih would take the line as a further value of the key above. */
static char *next_line(char *out, int size, void *context)
{
	struct parser *parser = context;

	if (!parser->rest || parser->failed)
		return NULL;
	parser->line = trim_line(strsep(&parser->rest, "\n"));
	parser->number++;
	text_copy(out, size - 1, parser->line);
	/* inih ignores what follows a section's name, which could be a setting. */
	const char *close = *out == '[' ? strchr(parser->line, ']') : NULL;
	if (close && !strchr(";#", close[1 + strspn(close + 1, " \t")]))
		text_copy(out, size, "[");
	return out;
}

static int unquote(char *text, struct error *err)
{
	char *to = text, *from = text + 1;

	for (; *from && *from != '"'; from++) {
		unsigned char byte = *from;

		if (from[0] == '\\' && from[1] == 'x' && isxdigit((unsigned char)from[2]) &&
		    isxdigit((unsigned char)from[3])) {
			byte = strtoul((char[]){ from[2], from[3], '\0' }, NULL, 16);
			from += 3;
		} else if (from[0] == '\\' && (from[1] == '\\' || from[1] == '"')) {
			byte = *++from;
		}
		if (!byte)
			return error_set(err, 0, "a value cannot hold a NUL byte");
		*to++ = (char)byte;
	}
	if (*from != '"' || !strchr(";#", from[1 + strspn(from + 1, " \t")]))
		return error_set(err, 0, "a quoted value must end at its closing quote");
	*to = '\0';
	return 0;
}

/* The value of the current line, without its quotes or its comment. */
static char *read_value(char *line, struct error *err)
{
	char *start = line + strcspn(line, "=:");

	start += *start != '\0';
	char *value = text_trim(start);
	if (*value == '"')
		return unquote(value, err) < 0 ? NULL : value;
	for (char *c = start; *c; c++)
		if ((c[1] == ';' || c[1] == '#') && isspace((unsigned char)*c))
			c[1] = '\0';
	return text_trim(start);
}

static int read_setting(struct parser *parser, const char *section, const char *key)
{
	auto_free char *origin = xasprintf("%s:%d", parser->name, parser->number);
	auto_free char *title = xstrdup(section);
	const char *value = read_value(parser->line, parser->err);
	uint64_t version;

	if (!value)
		return -1;
	if (*title && strcasecmp(text_trim(title), "intent") != 0)
		return error_set(parser->err, 0, "unknown section [%s] (use [intent], or none)",
				 section);
	if (strcasecmp(key, "version") == 0) {
		if (text_to_u64(value, &version) && version == INTENT_VERSION)
			return 0;
		return error_set(parser->err, 0, "this heptad reads version %d, not '%.20s'",
				 INTENT_VERSION, value);
	}
	if (!*value)
		return error_set(parser->err, 0, "%s needs a value", key);
	return intent_set(parser->intent, key, value, origin, parser->err);
}

static int on_setting(void *context, const char *section, const char *key, UNUSED const char *head)
{
	struct parser *parser = context;

	parser->failed = read_setting(parser, section, key) < 0;
	return !parser->failed;
}

int intent_parse(struct intent *intent, const char *text, const char *name, struct error *err)
{
	auto_free char *copy = xstrdup(text);
	struct parser parser = { .intent = intent, .name = name, .rest = copy, .err = err };
	int line = ini_parse_stream(next_line, &parser, on_setting, &parser);

	if (line == 0)
		return 0;
	if (!parser.failed || line != parser.number)
		error_set(err, 0, "expected KEY = VALUE, [intent] or a comment");
	return error_wrap(err, "%s:%d", name, line);
}

static const struct embedded *preset_at(size_t index, char name[static 32])
{
	for (const struct embedded *file = embedded_files; file->path; file++) {
		if (!text_starts(file->path, PRESET_FOLDER) || index-- > 0)
			continue;
		const char *base = file->path + strlen(PRESET_FOLDER);
		snprintf(name, 32, "%.*s", (int)strcspn(base, "."), base);
		return file;
	}
	return NULL;
}

/* The description is the comment that follows the licence tag. */
bool intent_preset(size_t index, char name[static 32], char about[static 128])
{
	const struct embedded *file = preset_at(index, name);

	if (!file)
		return false;
	const char *line = file->data + strcspn(file->data, "\n");
	line += strspn(line, "\n# ");
	snprintf(about, 128, "%.*s", (int)strcspn(line, "\n"), line);
	return true;
}

int intent_load(struct intent *intent, const char *name, struct error *err)
{
	auto_strbuf struct strbuf text = { 0 }, presets = { 0 };
	const struct embedded *file;
	char preset[32];

	/* A preset wins over a file, which an untrusted checkout could supply under its name. */
	for (size_t i = 0; (file = preset_at(i, preset)); i++) {
		if (text_equal(name, preset)) {
			strbuf_printf(&text, "preset %s", preset);
			return intent_parse(intent, file->data, strbuf_text(&text), err);
		}
		strbuf_join(&presets, ", ", preset);
	}
	if (!strpbrk(name, "./") && !text_equal(name, "-") && access(name, F_OK) < 0)
		return error_set(err, 0, "%s is neither a file nor a preset (%s)", name,
				 strbuf_text(&presets));
	if (file_read_saved(name, INTENT_FILE_LIMIT, &text, err) < 0)
		return -1;
	return intent_parse(intent, strbuf_text(&text), name, err);
}
