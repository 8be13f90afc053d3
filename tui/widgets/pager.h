// SPDX-License-Identifier: 0BSD
/* A layer of text to read: it scrolls, it can be searched, and Esc leaves it. */
#pragma once

#include "tui/core/app.h"

/* Takes over `text`. The viewpoint and the command stay those of the page beneath. */
void pager_open(struct app *app, const char *headline, struct prose *text);
/* Whether the top layer is a pager with this headline. */
bool pager_shows(struct app *app, const char *headline);
/* The current page's detail, whole. */
void pager_open_detail(struct app *app);
