// SPDX-License-Identifier: 0BSD
/* Reads a pasted error, and says what may have been tried. It asks the kernel nothing. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#include "probes/attempt.h"
#include "probes/discriminators/detail.h"

struct paste {
	/* Hypotheses, most plausible first. Calls have their modern names (openat, mkdirat,
	 * fchownat), with flags, sizes and ids where the real call has them. A path is as the text
	 * gave it, so it may be relative, or NULL; a program without a slash is still to be found
	 * in PATH. A failed name look-up is "connect" with `name` set (to "" if unknown) and no
	 * address. */
	struct attempt *attempts;
	size_t count;
	size_t grounded;    /* so many follow from the text's words; the rest guess the call or its
			       object */
	bool call_named;    /* the text itself states the first attempt's call and errno */
	bool errno_assumed; /* its words fit several errnos, and it states none */
	bool complains;	    /* some line speaks of an error, recognised or not */
	bool followed;	    /* more was said after the decisive line, or it is only a warning */
	char *line;	    /* the decisive line, cleaned; NULL if nothing was recognised */
	char *program;	    /* who complained, or NULL */
	const char *entry_id; /* the entry that the text itself points to, or NULL */
	bool recorded;	      /* entry_id comes from a kernel record, not from an entry's phrase */
	struct details details; /* what that record says: profile, path, call, capability */
};

/* Takes time in proportion to the text's length. Release `out` with paste_free(). */
void paste_read(const char *text, struct paste *out);
/* Whether the text ends in an error that no refusal leads to, such as a syntax error. */
bool paste_ends_in_own_fault(const char *text);
/* Whether the text passes on a refusal by another party, such as a server. */
bool paste_is_relayed(const char *text);
void paste_free(struct paste *paste);
