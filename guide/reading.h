// SPDX-License-Identifier: 0BSD
/* Which entries of the guide to read about a probe's finding. They are the causes that could give
 * it, not a diagnosis: no discriminator has run. */
#pragma once

#include "base/strlist.h"
#include "probes/diff.h"

/* Adds entry ids, each once. `filtered`: a seccomp filter may have been loaded. Every probe of the
 * catalogue has at least one. */
void reading_for_finding(const struct finding *finding, bool filtered, struct strlist *out);
/* The same for a difference: about its refusals, or if it has none, about the setting. */
void reading_for_difference(const struct diff_row *row, struct strlist *out);
