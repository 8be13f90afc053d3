// SPDX-License-Identifier: 0BSD
/* A private pty that stands in for the caller's terminal. */
#pragma once

#include <stdbool.h>
#include <termios.h>

#include "base/error.h"

struct pty {
	int master, slave; /* ours to close; -1 if there is no pty */
	int outer;	   /* the caller's terminal */
	bool has_keyboard; /* it is the standard input, so keys go through us */
	bool has_screen;   /* it is the standard output, so no pipeline writes to it beside us */
	bool raw;
	struct termios saved;
};

/* Opens the pty, with the outer terminal's modes and size. */
int pty_open(struct pty *pty, struct error *err);
/* Takes the keyboard, if we have one and are in the foreground: from then on Ctrl-C and Ctrl-Z are
 * bytes to us, and signals only inside. Returns whether it is ours. */
bool pty_take(struct pty *pty);
void pty_give_back(struct pty *pty);
void pty_copy_size(const struct pty *pty);
void pty_close(struct pty *pty);
