// SPDX-License-Identifier: 0BSD
/* Facts expire. An epoch is what must stay the same for earlier results to be worth showing. */
#pragma once

struct epoch {
	char id[17];	       /* a hash of the rest; empty if the epoch was never read */
	char boot_id[40];      /* empty if unreadable */
	char kernel[72];       /* as from uname -r */
	char build[32];	       /* heptad's version */
	char confinement[512]; /* the caller's ids, capabilities, filters, label and namespaces */
	char canaries[512];    /* what a few live probes returned */
};

/* The ids of those probes; NULL ends the list. */
extern const char *const epoch_canaries[];

/* Reads the caller's epoch now. It runs the canaries, which takes a few milliseconds. */
void epoch_read(struct epoch *out);

struct probe_report;
/* The same, but canaries that the report holds already are not run again. */
void epoch_read_with(const struct probe_report *report, struct epoch *out);

/* NULL if both are the same epoch; otherwise what moved: "the machine has restarted". */
const char *epoch_moved(const struct epoch *then, const struct epoch *now);
