// SPDX-License-Identifier: 0BSD
/* Keeps untrusted text as text: on a terminal, in JSON and in a suggested command. */
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "base/macros.h"

/* Decodes one UTF-8 character of NUL-terminated text. Returns its length, or 0 if it is invalid. */
size_t utf8_decode(const char *text, uint32_t *out);

/* Spells control characters (newline too), direction overrides and invalid bytes as \n or \xNN. */
char *escape_terminal(const char *text) NEVER_NULL;
/* Spells invalid bytes as \xNN, so that the result is valid UTF-8. */
char *escape_invalid(const char *text) NEVER_NULL;
/* One shell word that means `text`, quoted only if it must be, and safe to show on a terminal. */
char *escape_shell(const char *text) NEVER_NULL;
/* A command line for a NULL-terminated argv. */
char *escape_command(char *const *argv) NEVER_NULL;
