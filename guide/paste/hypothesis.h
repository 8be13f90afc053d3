// SPDX-License-Identifier: 0BSD
/* From one line of a message to the calls that it may report. */
#pragma once

#include "base/strlist.h"
#include "guide/paste/paste.h"
#include "guide/paste/vocabulary.h"

enum { HYPOTHESIS_LIMIT = 48 };

/* Whether one of the rule's patterns is in the line. `lower` is pattern_lower(line). */
bool rule_is_said(const struct rule *rule, const char *line, const char *lower);

/* Takes over the attempt, and adds it unless it is there already. Guesses go after the others. */
void hypothesis_add(struct paste *paste, struct attempt *attempt, bool guess);
/* Adds the hypotheses for the line at `index`; its neighbours fill in what it leaves unsaid. While
 * `paste->line` is unset, it also sets `program` and `call_named`. */
void hypothesis_add_line(struct paste *paste, const struct strlist *lines, size_t index);
