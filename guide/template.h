// SPDX-License-Identifier: 0BSD
/* Fills measured details into an entry's text.
 *
 *   {cap}              a detail of probes/discriminators/detail.h
 *   {cap.bare}         a form derived from it
 *   {call|the call}    with words to use when it is missing
 *   [[ at {mount}]]    in prose: left out when a detail inside is missing
 */
#pragma once

#include <stdbool.h>

#include "base/error.h"
#include "guide/entry.h"

/* Details go in as they are: whoever shows the prose escapes it. `details` may be NULL. */
char *template_prose(const char *text, const struct details *details) NEVER_NULL;

/* The fix's lines, with each detail quoted for the line's language; NULL if none is left. A shell
 * line that lacks a detail is left out, and so is a whole fragment of a configuration file. With
 * `details` NULL, stand-ins such as PATH take their place. */
char *template_snippet(const struct fix *fix, const struct details *details);

/* Whether every space-separated condition holds: "limit=RLIMIT_*|pids.max" or "mount!=/". */
bool template_holds(const char *conditions, const struct details *details);

/* Fails on a placeholder that names no detail or form. */
int template_check(const char *text, struct error *err);
/* The same for a list of conditions. */
int template_check_conditions(const char *conditions, struct error *err);
