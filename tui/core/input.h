// SPDX-License-Identifier: 0BSD
/* Turns the terminal's bytes into keys and pastes. A paste is never read as keys, whether the
 * terminal brackets it or it only arrives faster than anyone types. */
#pragma once

#include <stdbool.h>

#include "base/strbuf.h"

/* A longer paste is cut one byte past this, so that its reader can still refuse it. */
enum { INPUT_PASTE_LIMIT = 1 << 20 };

struct input {
	struct strbuf pending; /* add what is read here */
	struct strbuf paste;
	enum { INPUT_KEYS, INPUT_BRACKETED, INPUT_BURST } mode;
};

struct event {
	int key;     /* a byte or a KEY_* of curses; 0 for a paste, or a key without meaning */
	char *paste; /* with \n line ends; the caller frees it */
};

/* How long to wait for the rest of what has begun, or -1 if nothing has. */
int input_patience_ms(const struct input *input);
/* Takes the next whole event. `quiet` says that the wait has passed; `typing`, that a text field
 * has the keys, where one fast line is as good as typed. */
bool input_next(struct input *input, bool quiet, bool typing, struct event *out);
/* Drops whatever has begun, and leaves the input ready for more. */
void input_free(struct input *input);
