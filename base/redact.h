// SPDX-License-Identifier: 0BSD
/* Masks strings that are shaped like credentials. It guards against accidents: a program that
 * wants to get a secret past it need only encode it. */
#pragma once

#include <stdbool.h>

#include "base/strbuf.h"
#include "base/strlist.h"

#define REDACT_MASK "[redacted]"

char *redact_text(const char *text) NEVER_NULL;
/* A command line, quoted as by escape_command(), with the word after --password and its like
 * masked too. */
char *redact_command(char *const *argv) NEVER_NULL;
/* The same, as words. */
void redact_words(char *const *argv, struct strlist *out);
/* Whether a variable or option of this name usually holds a secret: GITHUB_TOKEN, --password. */
bool redact_name_is_secret(const char *name);

/* Masks a stream, wherever its writes happen to split a token. A zeroed one is ready. */
struct redactor {
	struct strbuf word; /* held back until it ends */
	char previous[48];  /* the word before it */
	char gap[8];	    /* and what came between the two */
	size_t shown;	    /* how much of `word` has gone out already */
	bool in_key;	    /* between the BEGIN and END lines of a private key */
	bool in_armour;	    /* on a BEGIN line */
};

/* Appends to `out` what is safe to show so far. Other bytes pass unchanged, binary ones too. */
void redactor_feed(struct redactor *redactor, const void *data, size_t len, struct strbuf *out);
/* For a prompt or an echo, when the stream has gone quiet: shows the word that is held back, unless
 * it has begun like a token. */
void redactor_pause(struct redactor *redactor, struct strbuf *out);
/* Appends the rest, and releases the redactor. */
void redactor_finish(struct redactor *redactor, struct strbuf *out);
