// SPDX-License-Identifier: 0BSD
/* Keeps untrusted text as text. */
#include "base/escape.h"

#include <stdbool.h>
#include <string.h>

#include "base/alloc.h"
#include "base/strbuf.h"

size_t utf8_decode(const char *text, uint32_t *out)
{
	static const uint32_t smallest[] = { 0, 0, 0x80, 0x800, 0x10000 };
	const unsigned char *bytes = (const unsigned char *)text;
	size_t len = bytes[0] < 0xc0 ? 1 : bytes[0] < 0xe0 ? 2 : bytes[0] < 0xf0 ? 3 : 4;
	uint32_t code = len == 1 ? bytes[0] : bytes[0] & (0xffU >> len);

	*out = bytes[0];
	if (len == 1)
		return code < 0x80;
	for (size_t i = 1; i < len; i++) {
		if ((bytes[i] & 0xc0) != 0x80)
			return 0;
		code = code << 6 | (bytes[i] & 0x3f);
	}
	if (code < smallest[len] || code > 0x10ffff || (code >= 0xd800 && code < 0xe000))
		return 0;
	*out = code;
	return len;
}

static bool is_control(uint32_t code)
{
	return code < 0x20 || (code >= 0x7f && code < 0xa0) || code == 0x61c ||
	       (code >= 0x200e && code <= 0x200f) || (code >= 0x2028 && code <= 0x202e) ||
	       (code >= 0x2066 && code <= 0x2069);
}

/* `also` lists the characters that get a backslash before them. */
static char *escape(const char *text, bool controls, const char *also)
{
	struct strbuf out = { 0 };

	while (*text) {
		uint32_t code;
		size_t len = utf8_decode(text, &code);

		if (len && !(controls && is_control(code))) {
			if (len == 1 && strchr(also, *text))
				strbuf_puts(&out, "\\");
			strbuf_add(&out, text, len);
			text += len;
		} else if (code == '\n' || code == '\r' || code == '\t') {
			strbuf_puts(&out, code == '\n' ? "\\n" : code == '\r' ? "\\r" : "\\t");
			text++;
		} else {
			strbuf_printf(&out, "\\x%02x", (unsigned char)*text++);
		}
	}
	return strbuf_take(&out);
}

char *escape_terminal(const char *text)
{
	return escape(text, true, "");
}

char *escape_invalid(const char *text)
{
	return escape(text, false, "");
}

char *escape_shell(const char *text)
{
	static const char plain[] =
		"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+=.,:/@%";
	struct strbuf out = { 0 };

	if (*text && !text[strspn(text, plain)])
		return xasprintf("%s", text);

	auto_free char *shown = escape_terminal(text);
	if (strcmp(shown, text) != 0) {
		/* Quotes become \x27, so that a shell without $'' still sees one inert word. */
		auto_free char *body = escape(text, true, "\\");

		strbuf_puts(&out, "$'");
		for (const char *at = body; *at; at++)
			strbuf_add(&out, *at == '\'' ? "\\x27" : at, *at == '\'' ? 4 : 1);
	} else {
		strbuf_puts(&out, "'");
		for (const char *at = text; *at; at++)
			strbuf_add(&out, *at == '\'' ? "'\\''" : at, *at == '\'' ? 4 : 1);
	}
	strbuf_puts(&out, "'");
	return strbuf_take(&out);
}

char *escape_command(char *const *argv)
{
	struct strbuf out = { 0 };

	for (; argv && *argv; argv++) {
		auto_free char *word = escape_shell(*argv);

		strbuf_join(&out, " ", word);
	}
	return strbuf_take(&out);
}
