// SPDX-License-Identifier: 0BSD
/* The field guide's entries. They are the files of guide/entries/, compiled into the binary, read
 * on first use and never released. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#include "base/error.h"
#include "base/strlist.h"
#include "probes/discriminators/detail.h"
#include "probes/plane.h"

enum { ENTRY_STAGE_LAST = 99 };

/* One key of a [fix] section: the template of an action, or of the cost, avoid or verify text. */
struct fix {
	char *when;	      /* conditions on the details, as "limit=RLIMIT_NOFILE"; "" for none */
	char *key;	      /* space-separated runtimes; or "cost", "avoid", "verify", "launch" */
	char *text;	      /* prose */
	struct strlist lines; /* each begins "$ " (shell) or "| " (the runtime's own language) */
};

struct entry {
	const char *id;
	const char *label; /* a few words, for lists */
	const char *title; /* the conclusion; a template, so show it through entry_headline() */
	enum plane plane;
	const char *discriminator;  /* NULL when only the user can tell */
	int stage;		    /* the kernel's order of checks, lowest first */
	const char *errnos;	    /* the errnos and signals it can produce, space-separated */
	const char *question;	    /* "yes" supports this cause */
	const char *if_yes, *if_no; /* what each answer means */
	struct strlist seen;	    /* the symptoms, one line each */
	const char *mechanism;
	const char *tell;	/* how to tell it from its rivals */
	struct strlist rivals;	/* ids of the look-alikes */
	struct strlist phrases; /* lower-case text that points here; "*" stands for anything */
	const char *keywords;	/* further words to search by; may be "" */
	bool reproduced;	/* a test puts up this wall for real */
	struct fix *fixes;
	size_t fix_count;
};

/* The entry with that id, or NULL. */
const struct entry *entry_find(const char *id);
size_t entry_count(void);
/* By plane, then those with a discriminator, then by id. NULL past the end. */
const struct entry *entry_at(size_t index);

/* The title with the details filled in. `details` may be NULL. */
char *entry_headline(const struct entry *entry, const struct details *details) NEVER_NULL;
/* Whether `name` ("EPERM", "SIGSYS") is among the entry's errnos. */
bool entry_produces(const struct entry *entry, const char *name);

/* Reads one entry's text. Release `out` with entry_free(), on failure too. */
int entry_parse(const char *id, const char *text, struct entry *out, struct error *err);
void entry_free(struct entry *entry);
