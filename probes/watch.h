// SPDX-License-Identifier: 0BSD
/* Measures the same probes again and again, and keeps what changed. */
#pragma once

#include "probes/report.h"

struct watch_change {
	struct finding before, after;
};

struct watch {
	struct strlist
		ids; /* the probes to watch; watch_round() takes the canaries if it is empty */
	struct probe_report latest;
	struct watch_change *changes; /* of the latest round; none in the first */
	size_t change_count;
};

void watch_round(struct watch *watch);
void watch_free(struct watch *watch);

#define auto_watch AUTO(watch_free)
