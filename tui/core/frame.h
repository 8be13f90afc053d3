// SPDX-License-Identifier: 0BSD
/* Draws one frame: tabs, viewpoint, headline, body, command and keys. */
#pragma once

#include "tui/core/app.h"

/* Whether the terminal is large enough for a page to be shown. */
bool frame_fits(void);
/* Has the current screen describe app->page, and lays it out. Nothing is sent yet. */
void frame_compose(struct app *app);
/* Sends what changed to the terminal. */
void frame_show(struct app *app);
