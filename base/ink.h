// SPDX-License-Identifier: 0BSD
/* What a piece of text means to the eye. Mark and word carry the meaning; colour only repeats it.
 */
#pragma once

enum ink {
	INK_PLAIN,
	INK_BOLD,
	INK_ALARM,   /* looser than intended, too weak, or the proven cause: nothing else */
	INK_REFUSED, /* denied, tighter */
	INK_GOOD,    /* allowed, match */
	INK_UNKNOWN,
};

/* A verdict as both front ends show it: "- DENIED". */
struct mark {
	const char *text;
	enum ink ink;
};
