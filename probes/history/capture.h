// SPDX-License-Identifier: 0BSD
/* A copy of the command's standard error, for when it cannot be traced. A child relays the stream,
 * through a pty if ours is a terminal, and keeps its end. */
#pragma once

#include <stdbool.h>
#include <sys/types.h>

struct capture {
	int fd; /* for the command; -1 if nothing is being captured */
	pid_t relay;
	int relay_alive;
	struct capture_tail *tail;
};

/* Whether the command names a program that a tracer would have to let go of: one that gains
 * privilege, or that uses ptrace. */
bool capture_is_called_for(char *const *argv);
/* Does nothing if it cannot be done, or if the command may start an interactive session, which
 * needs the real terminal as its standard error. */
void capture_start(char *const *argv, struct capture *out);
/* Returns the end of what was written, or NULL if nothing was being captured. */
char *capture_finish(struct capture *capture);
