// SPDX-License-Identifier: 0BSD
/* Stands between the caller's streams and a workload's: the private pty, the output limit,
 * redaction, the timeout and signals. A stream that needs none of these is handed over as it is.
 *
 *	relay_open(); start the workload on relay_inner(); relay_start();
 *	loop on relay_wait() until the workload is gone; relay_finish(); relay_close(); */
#pragma once

#include "routes/launch/launch.h"

struct relay;

enum relay_flags {
	RELAY_PIPES = 1 << 0,	     /* the workload gets only pipes or the pty, never our files */
	RELAY_OUTPUT_FILES = 1 << 1, /* output to a regular file goes through a pipe */
	RELAY_NO_PTY = 1 << 2,	     /* with RELAY_PIPES: pipes even for a terminal */
};

enum relay_event_kind {
	RELAY_READY,   /* the watched descriptor is readable, or at its end */
	RELAY_SIGNAL,  /* pass `signo` on to the workload */
	RELAY_CHILD,   /* a child of ours changed state */
	RELAY_RESIZED, /* the pty has a new size; whoever has it as their terminal knows already */
	RELAY_KILL,    /* end the workload now: a limit fired, or a signal came twice */
};

struct relay_event {
	enum relay_event_kind kind;
	int signo;
};

/* Takes the streams and limits from the request. */
struct relay *relay_open(const struct launch_request *request, unsigned flags, struct error *err);
/* The three descriptors that the workload should have as 0, 1 and 2; valid until relay_start(). */
const int *relay_inner(const struct relay *relay);
/* The workload's side of the pty, or -1; valid until relay_start(). */
int relay_terminal(const struct relay *relay);
/* Closes our copies of the workload's ends, takes over signals and the terminal, and starts the
 * clock. */
int relay_start(struct relay *relay, struct error *err);
/* Copies streams until something needs the caller. `watch` may be -1. */
int relay_wait(struct relay *relay, int watch, struct relay_event *out, struct error *err);
/* The workload has stopped: on a terminal, gives that back and stops too. Returns true once we are
 * continued, and the workload should be. */
bool relay_suspend(struct relay *relay);
/* Call once the workload is gone. Delivers what is left, and says which limit fired, if any. */
enum limit relay_finish(struct relay *relay);
/* After launch_result_set(): if output could not be written, as to a full disk, says so. The
 * workload was told that its writes had worked, so a status of 0 becomes 125. */
void relay_report_loss(const struct relay *relay, struct launch_result *result);
/* Restores the terminal and signals. Takes a pointer to the pointer, for AUTO(). */
void relay_close(struct relay **pointer);
