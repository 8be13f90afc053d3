// SPDX-License-Identifier: 0BSD
/* Shell quoting, read. wordexp() would expand and run things, and does not link statically. */
#include "tui/widgets/words.h"

#include <string.h>

#include "base/strbuf.h"

static int split(const char *line, struct strlist *out, bool *needs_shell, struct error *err)
{
	auto_strbuf struct strbuf word = { 0 };
	char quote = '\0';

	for (const char *at = line; *at; at++) {
		bool escapes = *at == '\\' && at[1] &&
			       (!quote || (quote == '"' && strchr("\"\\$`", at[1])));

		if (escapes) {
			strbuf_add(&word, ++at, 1);
		} else if (*at == quote || (!quote && strchr("'\"", *at))) {
			quote = quote ? '\0' : *at;
			strbuf_puts(&word, "");
		} else if (!quote && *at == ' ') {
			if (word.data)
				strlist_add(out, word.data);
			strbuf_free(&word);
		} else {
			const char *special = quote ? "$`" : "$`|&;<>()*?[";

			*needs_shell |= quote != '\'' && strchr(special, *at);
			*needs_shell |= !quote && !word.data && strchr("~#", *at);
			*needs_shell |= !quote && !out->count && *at == '=';
			strbuf_add(&word, at, 1);
		}
	}
	if (word.data)
		strlist_add(out, word.data);
	return quote ? error_set(err, 0, "a %c is never closed", quote) : 0;
}

int words_split(const char *line, struct strlist *out, struct error *err)
{
	return split(line, out, &(bool){ false }, err);
}

int words_command(const char *line, struct strlist *out, struct error *err)
{
	auto_strlist struct strlist words = { 0 };
	bool needs_shell = false;

	if (split(line, &words, &needs_shell, err) < 0)
		return -1;
	strlist_extend(out,
		       needs_shell ? (char *[]){ "sh", "-c", (char *)line, NULL } : words.items);
	return 0;
}
