// SPDX-License-Identifier: 0BSD
/* What `heptad inspect` found: for each process and area, the effective beside the intended. */
#pragma once

#include <stdint.h>
#include <sys/types.h>

#include "base/ink.h"
#include "base/json.h"
#include "probes/state/filters.h"

enum area {
	AREA_IDENTITY,
	AREA_CAPS,
	AREA_NAMESPACES,
	AREA_FDS,
	AREA_FILTER,
	AREA_CGROUP,
	AREA_MOUNTS,
	AREA_DEVICES,
	AREA_SIGNALS,
	AREA_COUNT,
};

enum verdict { VERDICT_UNKNOWN, VERDICT_MATCH, VERDICT_TIGHTER, VERDICT_LOOSER, VERDICT_COUNT };

const char *area_name(enum area area);
/* The area with that name, in any letter case, or AREA_COUNT. */
enum area area_from_name(const char *name);
const char *verdict_name(enum verdict verdict);
struct mark verdict_mark(enum verdict verdict);
/* For putting differences first: looser 0, unknown 1, tighter 2, match 3. */
int verdict_rank(enum verdict verdict);

/* No string in a report is NULL, and none is escaped yet. */

/* One descriptor, mount, call or limit. */
struct inspect_item {
	char *name, *intended, *effective;
	enum verdict verdict;
	bool flagged; /* worth a look whatever the verdict: writable and executable, say */
	char *note;   /* a sentence, or empty */
};

struct inspect_row {
	enum area area;
	enum verdict verdict; /* of its first item */
	char *intended, *effective;
	char *note;		    /* a sentence or two, or empty; never empty for unknown */
	struct inspect_item *items; /* differences first, then what is flagged */
	size_t item_count;
};

enum inspect_role {
	ROLE_WORKLOAD,
	ROLE_THREAD,   /* differs from its process */
	ROLE_LAUNCHER, /* stands outside the sandbox by design, so it has no rows */
	ROLE_OPAQUE,   /* holds a guest: every row is unknown */
	ROLE_GUEST,    /* the guest's own word, with the guest's pids */
	ROLE_COUNT,
};

const char *inspect_role_name(enum inspect_role role);

struct inspect_process {
	pid_t pid, parent;
	uint64_t start_time;
	unsigned depth;
	enum inspect_role role;
	char *command;
	size_t rows[AREA_COUNT]; /* indexes into the report's rows, differences first */
	size_t row_count;	 /* AREA_COUNT, or 0 for a launcher */
};

enum inspect_basis {
	BASIS_PARENT,	/* no intent on record: each process is compared with its parent */
	BASIS_GIVEN,	/* an intent file, or an intent in memory */
	BASIS_LAUNCHED, /* the intent that `heptad run` recorded */
	BASIS_OCI,
	BASIS_SYSTEMD,
	BASIS_COUNT,
};

const char *inspect_basis_name(enum inspect_basis basis);

struct inspect_report {
	char *headline;	 /* "LOOSER than intended in 2 places. 1 could not be checked." */
	char *seen_from; /* "outside pid 4312, as uid 1000" */
	char *host;
	time_t measured_at;
	bool saved; /* read from a file, so it says nothing about now */
	enum inspect_basis basis;
	char *source; /* "build.ini", "recorded by heptad run (pid 4310)", "none on record; ..." */
	struct strlist unchecked;	   /* what the intent asks for that inspect cannot check */
	struct inspect_process *processes; /* each before its children */
	size_t process_count;
	struct inspect_row *rows; /* processes that are alike share them */
	size_t row_count;
	size_t totals[VERDICT_COUNT]; /* rows, over all processes */
	struct filter_memory filters; /* for the next request's `earlier` */
};

static inline const struct inspect_row *
inspect_row_at(const struct inspect_report *report, const struct inspect_process *process, size_t i)
{
	return &report->rows[process->rows[i]];
}

/* How many of the process's rows have that verdict. */
size_t inspect_count(const struct inspect_report *report, const struct inspect_process *process,
		     enum verdict verdict);

/* The document of `heptad inspect --json`. */
json_t *inspect_report_to_json(const struct inspect_report *report);
/* The same as text on one line, at a fraction of the cost when processes are many. */
char *inspect_report_to_line(const struct inspect_report *report) NEVER_NULL;
/* These two read that document back, and trust nothing in it. After a failure `out` is empty. */
int inspect_report_from_json(const json_t *document, struct inspect_report *out, struct error *err);
int inspect_report_load(const char *path, struct inspect_report *out, struct error *err);
/* A much smaller form that repeats no row, for passing a report between processes. */
json_t *inspect_report_pack(const struct inspect_report *report);
int inspect_report_unpack(const json_t *packed, struct inspect_report *out, struct error *err);
void inspect_report_free(struct inspect_report *report);

#define auto_inspect_report AUTO(inspect_report_free)
