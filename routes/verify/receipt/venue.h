// SPDX-License-Identifier: 0BSD
/* A sandbox with the tester in it, as seen from outside. */
#pragma once

#include "routes/launch/launch.h"
#include "routes/verify/receipt/tester.h"

struct venue_request {
	const struct intent *intent; /* NULL: the tester is a plain child, where we are */
	char *const *command;	     /* for the tester to run, or NULL */
	int extra_fd;		     /* above 2: it stays open inside */
};

/* A zeroed one is closed. */
struct venue {
	pid_t supervisor; /* 0 once it has been reaped */
	int errands, errands_far, answers, complaints;
	struct venue_shared {
		pid_t workload; /* as we see it; 0 under another kernel */
		bool refused;
		struct error err;
		struct launch_result result;
	} * shared;
};

int venue_open(const struct venue_request *request, struct venue *out, struct error *err);
/* Sends an errand that has no answer. */
void venue_send(struct venue *venue, enum errand_kind kind, const struct crossing *crossing);
/* These two fail if the tester does not answer, with the reason why it never started. */
int venue_facts(struct venue *venue, struct facts *out, struct error *err);
int venue_cross(struct venue *venue, const struct crossing *crossing, struct outcome *out,
		struct error *err);
/* Discards output until it ends, and counts it. False if it has not ended in time. */
bool venue_drain(struct venue *venue, int timeout_ms, uint64_t *bytes);
/* The process that made the last crossing, as we see it; 0 if it is out of sight. */
pid_t venue_crosser(const struct venue *venue, const struct crossing *crossing);

/* Ends the tester's input, at which it exits. */
void venue_hang_up(struct venue *venue);
/* Waits for the end. Fails if the launch was refused, or the sandbox had to be killed. */
int venue_wait(struct venue *venue, struct error *err);
void venue_free(struct venue *venue);
