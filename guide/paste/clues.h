// SPDX-License-Identifier: 0BSD
/* What one line says in forms that every program shares: an errno, a signal, paths, an address. */
#pragma once

#include "guide/paste/pattern.h"

struct outcome {
	int errnum, signo; /* 0 where the line states none */
	size_t at, len;	   /* the words that state it */
};

/* Finds an errno by its text, name or number, or else a signal by its name, number or status. */
struct outcome clues_outcome(const char *line, const char *lower);
/* The "cp" of "cp: cannot stat" and the "nginx" of "host nginx[12]: ...", or NULL. `len` is set to
 * the length of that prefix. */
char *clues_program(const char *line, size_t *len);
/* False for a word that programs put where a file's name could stand: "error", "socket", "12". */
bool clues_may_be_file(const char *word);
/* Sets SLOT_PATH and SLOT_FROM from the text after the first `skip` bytes. */
void clues_paths(const char *line, size_t skip, struct outcome outcome, struct slots *out);
/* Sets SLOT_HOST and SLOT_PORT where they are still unset. */
void clues_address(const char *line, const char *lower, struct slots *out);
