// SPDX-License-Identifier: 0BSD
/* The one table of keys. Dispatch, the key bar and the help are all made from it. */
#pragma once

#include <stddef.h>

enum request {
	REQUEST_NONE,
	/* These five are in the order of enum tab. */
	REQUEST_PLANES,
	REQUEST_DIAGNOSE_TAB,
	REQUEST_LAUNCH_TAB,
	REQUEST_INSPECT,
	REQUEST_LEARN,
	REQUEST_UP,
	REQUEST_DOWN,
	REQUEST_PAGE_UP,
	REQUEST_PAGE_DOWN,
	REQUEST_FIRST,
	REQUEST_LAST,
	REQUEST_LEFT,
	REQUEST_RIGHT,
	REQUEST_PANE,
	REQUEST_FIND,
	REQUEST_ENTER,
	REQUEST_BACK,
	REQUEST_DIAGNOSE,
	REQUEST_EXPLAIN,
	REQUEST_PICK,
	REQUEST_REFRESH,
	REQUEST_PAUSE,
	REQUEST_RUN,
	REQUEST_RUN_ON_TERMINAL,
	REQUEST_LAUNCH,
	REQUEST_FIXES,
	REQUEST_PRESET,
	REQUEST_WAIVE,
	REQUEST_DIFFERENCES,
	REQUEST_YES,
	REQUEST_NO,
	REQUEST_UNSURE,
	REQUEST_UNDO,
	REQUEST_COMMAND,
	REQUEST_SAVE,
	REQUEST_OPEN,
	/* From here on they work in a text field too, but for the letters. */
	REQUEST_HELP,
	REQUEST_REDRAW,
	REQUEST_SUSPEND,
	REQUEST_CANCEL,
	REQUEST_QUIT,
	REQUEST_COUNT,
};

#define CONTROL(letter) ((letter)&0x1f)
enum { KEY_ESCAPE = 0x1b };

struct binding {
	int keys[2];	  /* characters, or the KEY_* of curses */
	const char *name; /* the key, as the bar and the help spell it */
	const char *help; /* NULL where a neighbour's line covers it */
};

/* Indexed by request. */
extern const struct binding bindings[REQUEST_COUNT];

enum request request_from_key(int key);
