// SPDX-License-Identifier: 0BSD
/* Finds entries by words, or by the text of an error. */
#pragma once

#include "base/strlist.h"

/* Appends the ids of the entries that match, best first; none if no word is known. */
void entry_search(const char *words, struct strlist *ids);
