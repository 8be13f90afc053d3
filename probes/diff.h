// SPDX-License-Identifier: 0BSD
/* What differs between probe reports, and which of them behave alike. A zeroed diff is empty. */
#pragma once

#include "probes/report.h"

/* One answer that a probe gave, and who gave it. */
struct diff_outcome {
	struct finding finding; /* from the first report that gave it */
	size_t *reports;	/* indexes into diff.reports, ascending */
	size_t count;
	bool filtered; /* one of those reports was measured under a seccomp filter, or may have been
			*/
};

enum diff_kind {
	DIFF_VERDICT, /* the result, errno or signal differs */
	DIFF_SETTING, /* only the value does */
	DIFF_FOLLOWS, /* only in that an earlier stage kept some from trying it */
	DIFF_SAME,
};

struct diff_row {
	enum diff_kind kind;
	struct diff_outcome *outcomes; /* the commonest first */
	size_t count;
	size_t measured; /* how many reports hold this probe */
};

struct diff_report {
	char *name;
	struct probe_report about; /* the viewpoint, without findings */
};

/* Reports with the same verdicts. Settings often follow a host's size, so they do not count. */
struct diff_group {
	size_t *reports;
	size_t count;
	bool odd; /* another group holds more than half of all reports */
};

struct diff {
	struct diff_report *reports;
	size_t report_count;
	struct diff_row *rows; /* by kind, then in the order of the reports */
	size_t row_count;
	struct diff_group *groups; /* the largest first */
	size_t group_count;
	size_t of_kind[DIFF_SAME + 1];
	size_t partial; /* probes that not every report holds */
	size_t unknown; /* probes that are the same only in being unknown */
};

/* Keeps each distinct outcome once, so thousands of reports take little memory. */
void diff_add(struct diff *diff, const char *name, const struct probe_report *report);
/* Call it once, after the last report. It is an error if no two reports share a probe. */
int diff_finish(struct diff *diff, struct error *err);
void diff_free(struct diff *diff);

#define auto_diff AUTO(diff_free)

/* Whether the same reports gave the same outcomes in both rows. */
bool diff_rows_alike(const struct diff_row *a, const struct diff_row *b);
