// SPDX-License-Identifier: 0BSD
/* One command in many guests, all cloned from one snapshot. */
#pragma once

#include "base/strbuf.h"
#include "routes/launch/launch.h"

/* A member's output is held in memory, so it has a limit even if the intent sets none. */
#define FLEET_DEFAULT_OUTPUT "16M"
enum { FLEET_LIMIT = 256 };

enum member_state {
	MEMBER_WAITING,
	MEMBER_RUNNING,
	MEMBER_ENDED,	/* `result` says how */
	MEMBER_REFUSED, /* the workload never started, or was lost: result.message says why */
};

struct member {
	enum member_state state;
	struct launch_result result;
	struct strbuf output, errors;
};

struct fleet {
	struct member *members;
	size_t size;
};

struct fleet_request {
	const struct intent *intent;
	char *const *argv;
	size_t size, at_once;
	/* Called whenever a member changes state. May be NULL. */
	void (*progress)(const struct fleet *fleet);
};

/* Each member has no input, and has HEPTAD_MEMBER (from 1) and HEPTAD_MEMBERS in its environment.
 * If the caller dies, so do they. Release `out` with fleet_free(), on failure too. */
int fleet_run(const struct fleet_request *request, struct fleet *out, struct error *err);
size_t fleet_count(const struct fleet *fleet, enum member_state state);
/* How many ended with a status other than 0, or were refused. */
size_t fleet_failures(const struct fleet *fleet);
json_t *fleet_to_json(const struct fleet *fleet);
void fleet_free(struct fleet *fleet);
