// SPDX-License-Identifier: 0BSD
/* Takes the terminal, and gives it back as it was on every way out: return, exit(), a signal. */
#pragma once

#include <poll.h>
#include <stdbool.h>
#include <stddef.h>

#include "base/error.h"

int terminal_open(bool colour, struct error *err);
void terminal_close(void);

/* Gives the terminal back for a while, and takes it again. Either may be called twice. */
void terminal_leave(void);
void terminal_enter(void);
/* After terminal_leave(): lets single keys through, with the ordinary screen still in view. */
void terminal_await_key(void);
/* Stops heptad as Ctrl-Z would. The terminal is left; enter it again afterwards. */
void terminal_suspend(void);

/* Signals arrive only inside terminal_poll(). A negative timeout is none. */
void terminal_poll(struct pollfd *fds, size_t count, int timeout_ms);
/* Whether the signal has arrived since the last call. */
bool terminal_take_signal(int signo);
/* Ends heptad by a signal that was held back until everything had been put in order. */
void terminal_die(int signo);
