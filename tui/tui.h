// SPDX-License-Identifier: 0BSD
/* The terminal interface. */
#pragma once

#include <stdbool.h>

#include "base/error.h"

struct tui_request {
	const char *open; /* a saved report or an intent file to start with, or NULL */
	bool colour;
};

/* Whether standard input and output are a terminal that can be drawn on. */
bool tui_possible(void);
/* Returns when the user quits. A signal that ends heptad first restores the terminal. */
int tui_run(const struct tui_request *request, struct error *err);
