// SPDX-License-Identifier: 0BSD
/* The applied values: what a process reads of its own confinement. Plain data, like a crossing. */
#pragma once

#include "probes/state/cgroups.h"
#include "probes/state/namespaces.h"
#include "probes/state/status.h"

/* Whether a value bears a restriction out. */
enum bearing { BEARING_UNKNOWN, BEARING_HOLDS, BEARING_BROKEN };

struct reading {
	enum bearing bearing;
	char text[512];
};

enum reach_of { REACH_ANYWHERE, REACH_LAN, REACH_LINK_LOCAL, REACH_RESOLVER, REACH_KINDS };

enum { FACTS_FDS = 1024 };

struct limit_facts {
	bool known[CGROUP_RESOURCES], io_known;
	uint64_t values[CGROUP_RESOURCES];
	char files[CGROUP_RESOURCES][384];
	uint64_t io_bytes_per_s; /* the loosest on any disk that has one; 0 for none */
};

struct facts {
	pid_t pid;
	bool lingers; /* the tester has left a process behind, as it was told to */
	uid_t uid;
	gid_t gid;
	uint64_t caps[CAP_SETS];
	int no_new_privs, filters; /* or STATUS_UNKNOWN */
	uint64_t namespaces[NAMESPACE_KINDS];
	bool inherited[FACTS_FDS]; /* open, and not close-on-exec */
	char secrets[2048];	   /* the names of such variables, separated by spaces */
	bool secrets_cut;
	char scratch[256]; /* a folder that it may write, or empty */
	struct reading reach[REACH_KINDS];
	struct limit_facts limits;
};

void facts_read(struct facts *out);
/* Of process `pid` (0: our own), as far as our view of the cgroups goes. */
void facts_read_limits(pid_t pid, struct limit_facts *out);

void reading_set(struct reading *reading, enum bearing bearing, const char *format, ...)
	PRINTF_LIKE(3, 4);
