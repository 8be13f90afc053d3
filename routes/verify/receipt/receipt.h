// SPDX-License-Identifier: 0BSD
/* What `heptad verify` found: a row for each restriction, with the test that tried to cross it.
 * The members are those of the saved document. No string is escaped yet; tokens are masked. */
#pragma once

#include "base/shape.h"
#include "base/strlist.h"

enum { RECEIPT_FORMAT = 1, RECEIPT_FILE_LIMIT = 16 << 20 };

enum proof {
	PROOF_ASSUMPTION, /* nothing enforces it */
	PROOF_SPECIFIED,  /* configured, and no test bears it out or contradicts it */
	PROOF_FAILED,
	PROOF_VERIFIED,
	PROOF_COUNT,
};

/* What `why` names. With no `id` it names nothing. */
struct receipt_cause {
	char *id, *certainty, *subject, *evidence; /* each may be NULL */
	struct strlist behind;			   /* ids of the walls that would refuse next */
};

struct receipt_test {
	char *when; /* "start-up", "child", "exhaustion", "cancellation" or "shutdown" */
	char *operation, *expected;
	char *result; /* "blocked", "crossed" or "not run" */
	char *observed;
	char *errno_name, *control, *audit; /* each may be NULL */
	struct receipt_cause cause;
};

struct receipt_row {
	char *id, *area, *restriction;
	char *status; /* a proof_name() */
	struct strlist mechanisms;
	char *source, *applied, *by_hand;
	char *note; /* why it is not verified; may be NULL if it is */
	struct receipt_test *tests;
	size_t test_count;
};

/* One of the nine areas, as `inspect` read it. */
struct receipt_area {
	char *area, *when, *intended, *effective;
	char *verdict; /* a verdict_name(); NULL with no intent */
	char *note;
};

struct receipt_denial {
	char *operation;
	unsigned count; /* how often; never 0 */
	char *effect;	/* "fatal", or "survived" */
	struct receipt_cause cause;
};

/* The user's own command. With no `line`, none was given. */
struct receipt_command {
	char *line;
	/* "passed"; "failed" of its own accord; "refused", over a denial; "unexplained", out of the
	 * tracer's sight; or "stopped" before it could end. */
	char *result;
	char *ending; /* "exited with status 1" */
	struct receipt_denial *denials;
	size_t denial_count;
	struct strlist notes;
};

struct receipt {
	char *made;  /* "2026-01-31T09:30:00Z" */
	char *build; /* heptad's version */
	struct receipt_epoch {
		char *id, *boot_id, *kernel;
	} epoch;
	char *scope;
	char *route, *intent; /* NULL with no intent */
	struct receipt_row *rows;
	size_t row_count;
	struct receipt_area *areas;
	size_t area_count;
	struct receipt_command command;
	char *audit; /* where the kernel's records were read, or why they were not */
	struct strlist not_claimed;
	bool saved; /* read from a file, so it says nothing of the present */
};

const char *proof_name(enum proof proof);
/* PROOF_COUNT for a status that is none of the four. */
enum proof receipt_proof(const struct receipt_row *row);
/* Whether a row failed, an area is looser than intended, or the command did not survive. */
bool receipt_contradicts(const struct receipt *receipt);
/* "FAILED: filter.calls. 20 verified, 1 failed, 7 specified, 2 assumptions." */
char *receipt_headline(const struct receipt *receipt) NEVER_NULL;

json_t *receipt_to_json(const struct receipt *receipt);
/* Reads a saved receipt ("-" is standard input). Release `out`, on failure too. */
int receipt_load(const char *path, struct receipt *out, struct error *err);
void receipt_row_free(struct receipt_row *row);
void receipt_free(struct receipt *receipt);

#define auto_receipt AUTO(receipt_free)

extern const struct shape receipt_command_shape[];
