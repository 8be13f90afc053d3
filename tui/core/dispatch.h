// SPDX-License-Identifier: 0BSD
/* Takes a key or a paste to whoever should have it. */
#pragma once

#include "tui/core/app.h"

void dispatch_key(struct app *app, int key);
/* Returns false if no text field is open to take it. */
bool dispatch_paste(struct app *app, const char *text);
