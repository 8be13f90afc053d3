// SPDX-License-Identifier: 0BSD
/* Finds phrases, names and paths in what a program said. Phrases are separated by '|', and match in
 * any letter case. */
#pragma once

#include <stdbool.h>

/* Whether one of the phrases occurs anywhere, even inside a word. */
bool wording_says(const char *text, const char *phrases);
/* Whether one of them starts a word: "mount" is in "mounting", and not in "amount". */
bool wording_mentions(const char *text, const char *phrases);
/* Whether `name`, which may be NULL, stands whole: "a" is in "a: ", and not in "a.c". */
bool wording_has_word(const char *text, const char *name);
/* Whether the text names the file by its last component. That name in another folder is another
 * file, and `speaker` before a colon at the start of a line is no file. Either may be NULL. */
bool wording_quotes(const char *text, const char *path, const char *speaker);
/* Where the text gives the errno, by its message or its name; or NULL. */
const char *wording_find_errno(const char *text, int errnum);
/* Whether it says that something could not be done, where one of `topic` comes close behind. */
bool wording_says_unable(const char *text, const char *topic);
/* Whether it finds fault with what the program was given: its input, settings or tests. */
bool wording_blames_input(const char *text);
