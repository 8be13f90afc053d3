// SPDX-License-Identifier: 0BSD
/* The part of a draft that grants paths. It looks at the host's files, so call it after the run. */
#pragma once

#include "routes/trace/draft.h"

/* `joined` names folders that a rename or a link crossed, which therefore must be one mount. */
void draft_paths(const struct ledger *ledger, const struct strlist *joined, struct draft *draft);

/* Adds a line to the draft; or a note, if the intent will not take it. */
void draft_set(struct draft *draft, const char *key, const char *value, const char *why);
/* Adds a note, unless it is there already or there are too many to read. */
void draft_note(struct draft *draft, const char *format, ...) PRINTF_LIKE(2, 3);
