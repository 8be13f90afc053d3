// SPDX-License-Identifier: 0BSD
/* What `why` found: the report that the command line and the Diagnose screen both render. */
#pragma once

#include <sys/types.h>

#include "base/json.h"
#include "base/strlist.h"
#include "guide/action.h"
#include "guide/entry.h"
#include "probes/discriminators/detail.h"

enum standing {
	STANDING_OPEN, /* could not be measured; the entry's question can settle it */
	STANDING_RULED_OUT,
	STANDING_POSSIBLE,
	STANDING_LIKELY,
	STANDING_PROVEN, /* a discriminator excluded every rival */
};

enum reply { REPLY_NONE, REPLY_YES, REPLY_NO, REPLY_UNSURE };

struct candidate {
	const struct entry *entry;
	enum standing standing;
	enum standing measured; /* the standing before the user replied */
	enum reply reply;
	size_t order;		 /* in which it was found, counting from 1 */
	char *subject;		 /* the thing to change; never NULL */
	struct strlist evidence; /* the deciding fact first; never empty */
	struct details details;
	struct advice advice; /* empty for a candidate that is ruled out */
};

/* Failed calls of one kind. */
struct failed_call {
	char *text; /* mount("none", "/mnt", "tmpfs") = EPERM */
	pid_t pid;
	unsigned count;
	bool mattered;
};

struct diagnosis {
	char *view;		      /* whose facts these are: "mount (pid 12), uid 0, ..." */
	char *runtime;		      /* the runtime that the advice is spelled for, or NULL */
	struct strlist trail;	      /* the walk: the message, the errno, the call */
	struct candidate *candidates; /* the causes, first wall first; then open; then ruled out */
	size_t candidate_count;
	struct failed_call *calls; /* those that mattered first */
	size_t call_count;
	unsigned routine_failures; /* lookups of missing files and the like, only counted */
	struct strlist notes;	   /* what could not be seen, such as a process that was let go */
	struct strlist nearest;	   /* when a text matched nothing: ids of the nearest entries */
	struct strlist command;	   /* empty for a pasted error */
	int exit_code;		   /* the command's, as a shell gives it */
};

struct why_request {
	char *const *argv;     /* the command to run once, or NULL */
	bool stdout_to_stderr; /* keep the command's output off our standard output */
	const char *text;      /* or a pasted error */
	const char *entry_id;  /* or a symptom picked from the guide */
	pid_t pid;	       /* whose error it is; 0 for heptad's own view */
	const char *runtime;   /* spell the advice for this runtime; NULL to detect it */
};

enum { WHY_TEXT_LIMIT = 1 << 20 };

/* Release `out` with diagnosis_free(). A command that fails, or cannot start, is no error. */
int why_run(const struct why_request *request, struct diagnosis *out, struct error *err);

/* Whether the candidate belongs in "causes": possible, likely or proven. */
bool candidate_is_cause(const struct candidate *candidate);
void candidate_free(struct candidate *candidate);
/* "proven", "likely", "possible", "open" or "ruled out". */
const char *standing_name(enum standing standing);

/* Sorts the candidates, and writes the advice of those that are not ruled out. */
void diagnosis_settle(struct diagnosis *diagnosis);
/* The next candidate that only the user can settle, or NULL. Its entry holds the question. */
const struct candidate *diagnosis_question(const struct diagnosis *diagnosis);
/* Records a reply, or takes one back with REPLY_NONE, and sorts the candidates again. A reply
 * makes a cause likely at most. */
void diagnosis_reply(struct diagnosis *diagnosis, const char *entry_id, enum reply reply);

json_t *diagnosis_to_json(const struct diagnosis *diagnosis);
int diagnosis_from_json(const json_t *document, struct diagnosis *out, struct error *err);
void diagnosis_free(struct diagnosis *diagnosis);
