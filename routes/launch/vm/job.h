// SPDX-License-Identifier: 0BSD
/* What the host asks of a guest. Both run the same build, so the numbers travel as they lie in
 * memory. JSON would not do: arguments and paths are bytes, not Unicode. */
#pragma once

#include <sys/ioctl.h>
#include <termios.h>
#include <time.h>

#include "base/strbuf.h"
#include "routes/launch/launch.h"
#include "routes/launch/vm/machine.h"

struct job_numbers {
	/* A snapshot resumes with the clock and the random state of all its clones. */
	struct timespec now;
	unsigned char entropy[64];

	uid_t uid;
	gid_t gid;
	uint64_t caps;
	mode_t umask;
	bool network;
	bool runs_heptad;   /* execute the init's own program, whatever argv[0] says */
	bool state_at_exec; /* report the workload's state before its first instruction */
	bool merged;	    /* output and error are one stream, whose order must be kept */
	bool on_terminal[3];
	struct termios modes;
	struct winsize size;
};

struct job {
	struct job_numbers numbers;
	char *workdir;
	struct strlist argv, env, deny_calls;
	struct strlist limits; /* an intent's keys and values, in turn */
	struct layout layout;
};

/* `streams` are the three that stand for the workload's. */
int job_make(const struct launch_request *request, const struct machine *machine,
	     const int *streams, struct job *out, struct error *err);
void job_encode(const struct job *job, struct strbuf *out);
/* Release `out` on failure too. */
int job_decode(const char *data, size_t len, struct job *out, struct error *err);
void job_free(struct job *job);
