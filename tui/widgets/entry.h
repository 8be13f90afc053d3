// SPDX-License-Identifier: 0BSD
/* An entry of the field guide, as text to read. Nothing in it is measured. */
#pragma once

#include "guide/entry.h"
#include "tui/core/app.h"

/* What is seen, the mechanism, and how to tell it from its look-alikes. */
void entry_describe(const struct entry *entry, struct prose *out);
/* A pager with `text`, which it takes over, and then the entry's fixes for every runtime. */
void entry_open_fixes(struct app *app, const struct entry *entry, const char *headline,
		      struct prose *text);
