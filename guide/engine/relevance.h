// SPDX-License-Identifier: 0BSD
/* Whether an incident is why the command failed. Most refusals are not: programs try, and go on. */
#pragma once

#include "guide/diagnosis.h"
#include "probes/history/history.h"

/* The highest standing that a wall behind this incident may have as the command's cause;
 * STANDING_RULED_OUT if the incident was harmless. */
enum standing relevance_of(const struct history *history, const struct incident *incident);
/* Whether the process's complaint spells out the incident's errno. */
bool relevance_is_named(const struct incident *incident);
/* Whether what was said afterwards describes the failure in other words. */
bool relevance_is_described(const struct incident *incident);
/* Whether the complaint is about not being root, or about a setuid bit. */
bool relevance_speaks_of_privilege(const struct incident *incident);
