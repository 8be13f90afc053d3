// SPDX-License-Identifier: 0BSD
/* Reads a typed line as a shell would quote it. Nothing is expanded. */
#pragma once

#include "base/error.h"
#include "base/strlist.h"

/* Appends the words. A quote that is never closed is an error. */
int words_split(const char *line, struct strlist *out, struct error *err);
/* The argv for a typed command: its words, or `sh -c LINE` if it uses a shell's syntax. */
int words_command(const char *line, struct strlist *out, struct error *err);
