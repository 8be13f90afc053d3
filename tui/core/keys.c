// SPDX-License-Identifier: 0BSD
/* A key means one thing everywhere. */
#include "tui/core/keys.h"

#include <curses.h>

const struct binding bindings[REQUEST_COUNT] = {
	[REQUEST_PLANES] = { { '1' }, "1-5", "Go to a screen; each keeps its place" },
	[REQUEST_DIAGNOSE_TAB] = { { '2' }, "2", NULL },
	[REQUEST_LAUNCH_TAB] = { { '3' }, "3", NULL },
	[REQUEST_INSPECT] = { { '4' }, "4", NULL },
	[REQUEST_LEARN] = { { '5' }, "5", NULL },
	[REQUEST_UP] = { { KEY_UP, 'k' }, "Up/Down", "Move; so do k, j, PgUp, PgDn, Home and End" },
	[REQUEST_DOWN] = { { KEY_DOWN, 'j' }, "Down", NULL },
	[REQUEST_PAGE_UP] = { { KEY_PPAGE }, "PgUp", NULL },
	[REQUEST_PAGE_DOWN] = { { KEY_NPAGE }, "PgDn", NULL },
	[REQUEST_FIRST] = { { KEY_HOME }, "Home", NULL },
	[REQUEST_LAST] = { { KEY_END }, "End", NULL },
	[REQUEST_LEFT] = { { KEY_LEFT }, "Left", NULL },
	[REQUEST_RIGHT] = { { KEY_RIGHT }, "Left/Right", "Change a choice" },
	[REQUEST_PANE] = { { '\t', KEY_BTAB }, "Tab", "Go to the next pane, to scroll it" },
	[REQUEST_FIND] = { { '/' }, "/", "Find text in this pane" },
	[REQUEST_ENTER] = { { '\r', '\n' }, "Enter", "Go in; never starts a workload" },
	[REQUEST_BACK] = { { KEY_ESCAPE }, "Esc", "Go back; never quits" },
	[REQUEST_DIAGNOSE] = { { 'd' }, "d", "Diagnose this row" },
	[REQUEST_EXPLAIN] = { { 'e' }, "e", "Explain this row" },
	[REQUEST_PICK] = { { 'p' }, "p", "Pick a process" },
	[REQUEST_REFRESH] = { { 'r' }, "r", "Measure again" },
	[REQUEST_PAUSE] = { { ' ' }, "Space", "Pause or resume a live view" },
	[REQUEST_RUN] = { { 'x' }, "x", "Run, after showing what will run" },
	[REQUEST_RUN_ON_TERMINAL] = { { 't' }, "t", "Run it with the whole terminal" },
	[REQUEST_LAUNCH] = { { 'l' }, "l", "Open Launch with this command and what it needs" },
	[REQUEST_FIXES] = { { 'f' }, "f", "Show the fix for every runtime; none is ever applied" },
	[REQUEST_PRESET] = { { 's' }, "s", "Start an intent from a preset" },
	[REQUEST_WAIVE] = { { 'v' }, "v", "Waive what a refusal names, after showing the cost" },
	[REQUEST_DIFFERENCES] = { { 'a' }, "a", "Show all rows, or only those that differ" },
	[REQUEST_YES] = { { 'y' }, "y", "Answer yes" },
	[REQUEST_NO] = { { 'n' }, "n", "Answer no" },
	[REQUEST_UNSURE] = { { 'u' }, "u", "Answer that you are unsure" },
	[REQUEST_UNDO] = { { KEY_BACKSPACE }, "Backspace", "Take an answer back" },
	[REQUEST_COMMAND] = { { 'c' }, "c", "Print the command bare and unclipped, to copy it" },
	[REQUEST_SAVE] = { { 'w' }, "w", "Save the report or the intent" },
	[REQUEST_OPEN] = { { 'o' }, "o", "Open a saved report or an intent" },
	[REQUEST_HELP] = { { '?', KEY_F(1) }, "?", "Show this help; so does F1" },
	[REQUEST_REDRAW] = { { CONTROL('l') }, "Ctrl-L", "Redraw" },
	[REQUEST_SUSPEND] = { { CONTROL('z') }, "Ctrl-Z", "Suspend" },
	[REQUEST_CANCEL] = { { CONTROL('c') },
			     "Ctrl-C",
			     "Cancel the running job; with none, quit" },
	[REQUEST_QUIT] = { { 'q' }, "q", "Quit" },
};

enum request request_from_key(int key)
{
	for (enum request request = 0; key && request < REQUEST_COUNT; request++)
		if (bindings[request].keys[0] == key || bindings[request].keys[1] == key)
			return request;
	return REQUEST_NONE;
}
