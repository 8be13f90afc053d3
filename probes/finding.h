// SPDX-License-Identifier: 0BSD
/* What one probe measured. It holds no pointers, so that a child can write it to shared memory. */
#pragma once

#include <stdbool.h>

#include "base/ink.h"
#include "base/macros.h"
#include "probes/plane.h"

enum result {
	RESULT_UNKNOWN, /* the probe could not run, or could not tell; `reason` says why */
	RESULT_ALLOWED,
	RESULT_DENIED,
	RESULT_ABSENT,
};

struct finding {
	char id[64];
	enum plane plane;
	enum result result;
	int errnum;	     /* or 0 */
	int signo;	     /* the signal that killed the probe, or 0 */
	char operation[160]; /* the call with its arguments: "unshare(CLONE_NEWUSER)" */
	char value[160];     /* a setting that was read, which holds until someone changes it */
	char reason[192];    /* why it is unknown, or detail that may differ from run to run */
};

/* "allowed", "denied", "absent" or "unknown". */
const char *result_name(enum result result);
struct mark result_mark(enum result result);
bool result_from_name(const char *name, enum result *out);

/* Whether the id matches one of the space-separated fnmatch(3) patterns. */
bool finding_matches(const struct finding *finding, const char *patterns);
/* Whether the result, errno and signal are the same. Values may still differ. */
bool finding_same_verdict(const struct finding *a, const struct finding *b);

/* How the reason begins when an earlier stage kept the probe from being tried. */
#define FINDING_SKIPPED "not tried, since "
bool finding_was_skipped(const struct finding *finding);

struct finding_text {
	char text[400];
};

/* What came back: "EPERM", "killed by SIGSYS", the value, or else the result's name. */
struct finding_text finding_outcome(const struct finding *finding);
/* "unshare(CLONE_NEWUSER) = EPERM"; for an unknown, the operation and the reason. */
struct finding_text finding_evidence(const struct finding *finding);
