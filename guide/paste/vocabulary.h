// SPDX-License-Identifier: 0BSD
/* The words in which programs report a failure, and the calls that those words may stand for.
 * The rules are the sections of guide/paste/vocabulary/, read on first use and never released.
 * docs/writing-entries.md describes them. */
#pragma once

#include "base/strlist.h"

struct rule {
	char *name;
	struct strlist says;	 /* patterns; with `programs` too, both must match */
	struct strlist programs; /* with neither, the rule is a last resort */
	struct strlist errnos;	 /* it applies only to these errnos or signals; to all if empty */
	struct strlist implies;	 /* what its words mean on a line that states no errno */
	struct strlist given;	 /* slots that must be known */
	struct strlist lacking;	 /* slots that must not be: its tries then guess */
	struct strlist tries;	 /* hypotheses, in strace's notation, with $slot?default */
	char *means;		 /* an entry that the words point to, whatever errno they quote */
	bool final;		 /* where it applies, no later rule does */
	bool relayed; /* the words pass on a refusal by another party, such as a server */
	bool record;  /* the words are the kernel's own */
};

/* In the order of their files and lines, which is the order of plausibility. NULL past the end. */
const struct rule *vocabulary_at(size_t index);
/* How many files have a line that is not understood. */
size_t vocabulary_faults(void);
