// SPDX-License-Identifier: 0BSD
/* A private pty that stands in for the caller's terminal. */
#pragma once

#include <stdbool.h>
#include <sys/types.h>
#include <termios.h>

#include "base/error.h"

struct pty {
	int master, slave; /* ours to close; -1 if there is no pty */
	int outer;	   /* the caller's terminal */
	bool has_keyboard; /* it is the standard input, so keys go through us */
	bool has_screen;   /* it is the standard output, so no pipeline writes to it beside us */
	/* A pager further down the pipeline may want the keyboard, and would save our raw modes as
	 * the ones to restore. So until the workload sets modes of its own we leave the terminal's
	 * alone, and pass on the lines that it has edited and echoed. */
	bool by_line;
	bool was_by_line;
	bool raw;
	struct termios saved;
};

/* Opens the pty, with the outer terminal's modes and size. */
int pty_open(struct pty *pty, struct error *err);
/* Takes the keyboard, if we have one and are in the foreground: from then on Ctrl-C and Ctrl-Z are
 * bytes to us, and signals only inside. Returns whether it is ours. */
bool pty_take(struct pty *pty);
/* Whether what is typed now is meant for the workload. */
bool pty_listens(const struct pty *pty);
/* As read(), for bytes to write to the master. EAGAIN if the keys are somebody else's. */
ssize_t pty_read_keys(struct pty *pty, char *keys, size_t size);
void pty_give_back(struct pty *pty);
void pty_copy_size(const struct pty *pty);
void pty_close(struct pty *pty);
