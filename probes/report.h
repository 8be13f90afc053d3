// SPDX-License-Identifier: 0BSD
/* The probe report: measuring it, summing it up, and its JSON. A zeroed report is empty. */
#pragma once

#include <sys/socket.h>
#include <time.h>

#include "base/json.h"
#include "probes/environment.h"
#include "probes/epoch.h"
#include "probes/finding.h"

struct probe_report {
	struct finding *findings; /* by plane, then in the order they were added */
	size_t count;

	/* Whose view it is, and when. probe_report_describe() fills these in. */
	struct epoch epoch;
	struct environment environment;
	char host[72];
	char seen_from[192]; /* "heptad itself, uid 1000, no capabilities, 1 seccomp filter" */
	time_t measured_at;
	bool saved; /* it came from a file, and says nothing about this machine now */
};

/* Measuring. Each adds findings to `out`, replacing any with the same id. None can fail or hang: a
 * probe that could not run is an unknown finding. They fork, and change nothing in the caller. */
void probe_plane(enum plane plane, struct probe_report *out);
/* Every plane, then probe_report_describe(). */
void probe_all(struct probe_report *out);
/* The probes with these ids, and the earlier stages that they need; NULL ends the list. Asking for
 * several at once is cheaper than one by one. An id that no probe has gets an unknown finding. */
void probe_named(const char *const *ids, struct probe_report *out);
/* Looks up the route to an address that the user named, and opens a TCP connection to it. No other
 * probe sends a packet beyond its own loopback listener. */
void probe_target(const struct sockaddr_storage *target, struct probe_report *out);
/* Reads the epoch, the environment and the rest of the viewpoint. */
void probe_report_describe(struct probe_report *report);

/* The catalogue, known without measuring. */
size_t probe_count(enum plane plane);
const char *probe_id(enum plane plane, size_t index);
/* The question that a probe answers: "Can a user namespace be created?". NULL for a foreign id. */
const char *probe_asks(const char *id);
/* Adds the ids that a user's words stand for: a plane, a probe, or the start of an id up to a dot.
 * A word that stands for nothing is an error that names it. */
int probe_select(const struct strlist *words, struct strlist *out, struct error *err);

/* NULL if the report does not hold it. Adding to the report moves its findings. */
const struct finding *probe_report_find(const struct probe_report *report, const char *id);
bool probe_report_allows(const struct probe_report *report, const char *id);
void probe_report_add(struct probe_report *report, const struct finding *finding);
/* Adds the findings of `from`, and its viewpoint if it has one. */
void probe_report_merge(struct probe_report *report, const struct probe_report *from);
void probe_report_free(struct probe_report *report);

#define auto_probe_report AUTO(probe_report_free)

/* One row of the board. */
struct plane_summary {
	bool measured; /* the report holds findings of this plane */
	enum result result;
	char evidence[256];	    /* "unshare(CLONE_NEWUSER) = EPERM" */
	size_t more;		    /* further refusals, which `evidence` does not mention */
	const struct finding *lead; /* the finding behind `evidence`, or NULL */
	size_t counts[4];	    /* by enum result */
	const char *tried;	    /* "creating namespaces and mounts, in a throwaway child" */
	const char *affects;	    /* "rootless containers, browser sandboxes, ..." */
};

void probe_report_summarise(const struct probe_report *report, enum plane plane,
			    struct plane_summary *out);
/* "You cannot mount or create namespaces here. Landlock and QEMU still work." It speaks only of
 * what the report holds so far. The caller frees it. */
char *probe_report_headline(const struct probe_report *report) NEVER_NULL;

/* The document that `heptad probe --json` prints. A report need not be whole, nor described. */
json_t *probe_report_to_json(const struct probe_report *report);
/* One element of its "probes". */
json_t *finding_to_json(const struct finding *finding);
/* These fill an empty report. A foreign, newer or damaged document is an error that says which. */
int probe_report_from_json(const json_t *document, struct probe_report *out, struct error *err);
int probe_report_parse(const char *text, struct probe_report *out, struct error *err);
/* The same from a file ("-" is standard input), marked as saved. An error names the file. */
int probe_report_load(const char *path, struct probe_report *out, struct error *err);
