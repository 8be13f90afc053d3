// SPDX-License-Identifier: 0BSD
/* Work that runs in a child process and reports back as JSON, so that keys keep working. */
#pragma once

#include <poll.h>
#include <stdint.h>

#include "base/json.h"
#include "base/strbuf.h"

struct app;
struct job;

enum job_streams {
	JOB_SILENT,   /* measures only: its output is dropped, and it can be killed outright */
	JOB_TIDY,     /* the same, but it is given time to remove what it made */
	JOB_CAPTURED, /* runs a workload, with no input; the output is kept in job->output */
	JOB_TERMINAL, /* runs a workload on the terminal, which the screens give up meanwhile */
};

/* `state` is what job_start() was given. The child sees it as it was at that moment. */
struct job_kind {
	const char *name; /* "probing": completes "Cancelled ..." */
	/* Housekeeping that the user did not ask for. Ctrl-C passes over it. */
	bool unasked;
	/* In the child. Sends any number of messages with job_send(). */
	int (*work)(const void *state, int channel, struct error *err);
	/* In the parent, for each message. */
	void (*receive)(struct app *app, void *state, json_t *message);
	/* In the parent, last. `failure` is NULL if work() succeeded. May be NULL itself. */
	void (*end)(struct app *app, void *state, const char *failure);
};

/* Lives in its screen's state. A zeroed one is idle. */
struct job {
	const struct job_kind *kind;
	void *state;
	enum job_streams streams;
	pid_t pid; /* 0 while idle */
	int channel, output_fd;
	struct strbuf unread;
	struct strbuf output; /* the tail of it; stays until the next start */
	struct error failure;
	int64_t kill_at_ms; /* when a cancelled job's time to clean up ends, or 0 */
	struct job *next;
};

/* Drops what the job was doing before. A failure to start is passed to end() like any other. */
void job_start(struct app *app, struct job *job, const struct job_kind *kind,
	       enum job_streams streams, void *state);
/* In the child. Takes over the reference to `message`, which is an object. */
void job_send(int channel, json_t *message);
/* Asks the job to end; end() is called once it has. */
void job_cancel(struct job *job);
/* Ends the job now, without calling end(), and releases its output. */
void job_drop(struct app *app, struct job *job);

/* For the main loop: what to wait for, and until when (0 for ever); then what to do about it. */
size_t jobs_watch(const struct app *app, struct pollfd *fds, size_t room, int64_t *deadline_ms);
void jobs_serve(struct app *app);
