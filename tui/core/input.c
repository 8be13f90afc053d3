// SPDX-License-Identifier: 0BSD
/* Decodes keys here and not with getch(), which reads a paste one system call a byte and knows
 * only the sequences of a terminfo entry that may be missing or wrong. */
#include "tui/core/input.h"

#include <curses.h>
#include <string.h>

#include "base/text.h"
#include "tui/core/keys.h"

#define PASTE_BEGIN "\033[200~"
#define PASTE_END "\033[201~"

enum { MARK_LEN = sizeof(PASTE_END) - 1, KEY_PATIENCE_MS = 40, PASTE_PATIENCE_MS = 2000 };

/* Each key's spellings after the escape, in xterm, rxvt, screen and the Linux console. */
static const struct {
	const char *spellings;
	int key;
} sequences[] = {
	{ "[A OA", KEY_UP },   { "[B OB", KEY_DOWN },	      { "[C OC", KEY_RIGHT },
	{ "[D OD", KEY_LEFT }, { "[H OH [1~ [7~", KEY_HOME }, { "[F OF [4~ [8~", KEY_END },
	{ "[5~", KEY_PPAGE },  { "[6~", KEY_NPAGE },	      { "[3~", KEY_DC },
	{ "[Z", KEY_BTAB },    { "OP [11~ [[A", KEY_F(1) },   { "OM", '\r' },
};

static void consume(struct input *input, size_t len)
{
	strbuf_keep_tail(&input->pending, input->pending.len - len);
}

/* The length of the escape sequence at `text`; 0 if it may not be whole yet. */
static size_t sequence_len(const char *text, size_t len)
{
	size_t at = 2;

	if (len < 2)
		return 0;
	if (text[1] != '[' && text[1] != 'O')
		return 1;
	if (text[1] == '[' && text[2] == '[')
		at++;
	while (at < len && text[at] >= ' ' && text[at] < '@')
		at++;
	return at < len ? at + 1 : 0;
}

static int sequence_key(const char *text, size_t len)
{
	char spelling[8];

	if (len == 1)
		return KEY_ESCAPE;
	if (len > sizeof(spelling))
		return 0;
	text_copy(spelling, len, text + 1);
	for (size_t i = 0; i < ARRAY_LEN(sequences); i++)
		if (text_among(spelling, sequences[i].spellings))
			return sequences[i].key;
	return 0;
}

/* Whether the bytes that came together begin with text, rather than with keys that were held
 * down or delayed on their way. */
static bool is_burst(const char *text, size_t len, bool typing)
{
	size_t letters = 0, distinct = 0, meaningless = 0, breaks = 0;
	bool seen[256] = { false };

	for (size_t at = 0; at < len; at++) {
		unsigned char byte = text[at];
		size_t colour_len = byte == KEY_ESCAPE ? sequence_len(text + at, len - at) : 0;

		if (colour_len > 2 && text[at + colour_len - 1] == 'm') {
			at += colour_len - 1;
		} else if (byte == '\r' || byte == '\n' || byte == '\t') {
			breaks += at + 1 < len;
		} else if (byte < ' ' || byte == 0x7f) {
			break;
		} else {
			letters++;
			distinct += !seen[byte];
			meaningless += !seen[byte] && !request_from_key(byte);
			seen[byte] = true;
		}
	}
	if (typing && !breaks)
		return false;
	return (letters >= 3 && meaningless >= 2) || (letters >= 5 && distinct >= 4);
}

static void gather(struct input *input, size_t len)
{
	for (size_t i = 0; i < len && input->paste.len <= INPUT_PASTE_LIMIT; i++)
		if (input->pending.data[i])
			strbuf_add(&input->paste, &input->pending.data[i], 1);
	consume(input, len);
}

/* Terminals send a pasted line end as the Enter key would. */
static char *with_newlines(char *text)
{
	char *to = text;

	for (const char *from = text; *from; from++)
		if (from[0] != '\r' || from[1] != '\n')
			*to++ = *from == '\r' ? '\n' : *from;
	*to = '\0';
	return text;
}

static bool next_paste(struct input *input, bool quiet, struct event *out)
{
	const char *text = strbuf_text(&input->pending);
	size_t len = input->pending.len;
	const char *end = memmem(text, len, PASTE_END, MARK_LEN);

	if (!end && !quiet) {
		gather(input, len > MARK_LEN ? len - MARK_LEN : 0);
		return false;
	}
	gather(input, end ? (size_t)(end - text) : len);
	consume(input, end ? MARK_LEN : 0);
	input->mode = INPUT_KEYS;
	out->paste = strbuf_take(&input->paste);
	if (strlen(out->paste) <= INPUT_PASTE_LIMIT)
		with_newlines(out->paste);
	return true;
}

bool input_next(struct input *input, bool quiet, bool typing, struct event *out)
{
	const char *text = strbuf_text(&input->pending);
	size_t len = input->pending.len;

	*out = (struct event){ 0 };
	if (input->mode == INPUT_KEYS && text_starts(text, PASTE_BEGIN)) {
		consume(input, MARK_LEN);
		input->mode = INPUT_BRACKETED;
	} else if (input->mode == INPUT_KEYS && is_burst(text, len, typing)) {
		input->mode = INPUT_BURST;
	}
	if (input->mode != INPUT_KEYS)
		return next_paste(input, quiet, out);
	if (!len)
		return false;

	size_t key_len = *text == KEY_ESCAPE ? sequence_len(text, len) : 1;
	if (!key_len && !quiet)
		return false;
	key_len = key_len ?: len;
	if (*text == KEY_ESCAPE)
		out->key = sequence_key(text, key_len);
	else
		out->key = *text == 0x7f || *text == '\b' ? KEY_BACKSPACE : (unsigned char)*text;
	consume(input, key_len);
	return true;
}

int input_patience_ms(const struct input *input)
{
	if (input->mode == INPUT_BRACKETED)
		return PASTE_PATIENCE_MS;
	return input->mode == INPUT_BURST || input->pending.len ? KEY_PATIENCE_MS : -1;
}

void input_free(struct input *input)
{
	strbuf_free(&input->pending);
	strbuf_free(&input->paste);
	input->mode = INPUT_KEYS;
}
