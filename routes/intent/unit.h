// SPDX-License-Identifier: 0BSD
/* A systemd unit while it is being read. Private to its importer. */
#pragma once

#include "routes/intent/import.h"

/* Directives that take yes or no, or one of a few words. */
enum unit_switch {
	UNIT_DYNAMIC_USER,
	UNIT_NO_NEW_PRIVILEGES,
	UNIT_PRIVATE_TMP,
	UNIT_PRIVATE_DEVICES,
	UNIT_PRIVATE_NETWORK,
	UNIT_PRIVATE_USERS,
	UNIT_PRIVATE_IPC,
	UNIT_PRIVATE_MOUNTS,
	UNIT_PRIVATE_PIDS,
	UNIT_PROTECT_SYSTEM,
	UNIT_PROTECT_HOME,
	UNIT_PROTECT_HOSTNAME,
	UNIT_PROTECT_CLOCK,
	UNIT_PROTECT_TUNABLES,
	UNIT_PROTECT_MODULES,
	UNIT_PROTECT_LOGS,
	UNIT_PROTECT_CGROUPS,
	UNIT_SEND_SIGKILL,
	UNIT_SWITCHES,
};

enum unit_paths {
	UNIT_READ_ONLY,
	UNIT_READ_WRITE,
	UNIT_BIND_READ_ONLY,
	UNIT_BIND,
	UNIT_TEMPORARY,
	UNIT_RUNTIME,
	UNIT_STATE,
	UNIT_CACHE,
	UNIT_LOGS,
	UNIT_CONFIGURATION,
	UNIT_INACCESSIBLE,
	UNIT_PATH_LISTS,
};

/* Later directives override or add to earlier ones, so nothing is decided until all are read. */
struct unit {
	const struct unit_host *host;
	struct intended *out;
	const char *switches[UNIT_SWITCHES]; /* "yes", "no", another word, or NULL if not given */
	struct strlist paths[UNIT_PATH_LISTS];
	struct strlist calls;  /* each SystemCallFilter= since the last empty one */
	struct strlist groups; /* SupplementaryGroups= */
	bool joins_namespaces; /* its private network or IPC may be another unit's too */
	int kill_signal;       /* 0 for the default */
	char *user, *group;
	bool native_only;
	uint64_t caps[CAP_SETS]; /* bounding and ambient */
	bool caps_given[CAP_SETS];
};

/* Works out `unit->out` from the directives that were read. */
void unit_conclude(struct unit *unit);
void unit_conclude_calls(const struct unit *unit);
/* Whether the switch was given, and is not "no". */
bool unit_has(const struct unit *unit, enum unit_switch which);
