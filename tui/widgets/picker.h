// SPDX-License-Identifier: 0BSD
/* Picks a running process, with search as one types. */
#pragma once

#include "tui/core/app.h"

/* Called once the picker has gone, with the state of the layer that opened it. */
typedef void picker_done(struct app *app, void *state, pid_t pid);

/* `own_row` labels a first row that picks pid 0; NULL leaves it out. */
void picker_open(struct app *app, const char *headline, const char *own_row, picker_done *done);
