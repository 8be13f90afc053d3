// SPDX-License-Identifier: 0BSD
/* Reads seccomp filters back from the kernel. */
#pragma once

#include <sys/types.h>

#include "base/shape.h"
#include "probes/state/bpf.h"
#include "probes/state/status.h"

/* No programs and no reason: the process has no filter. */
struct filter {
	struct bpf_program *programs; /* newest first */
	size_t count;
	char *unreadable; /* why the rules are not known, or NULL */
};

extern const struct shape filter_shape[];

void filter_copy(const struct filter *filter, struct filter *out);

struct filter_target {
	pid_t tid;
	int depth; /* how many filters it has */
	uint64_t start_time;
	size_t filter; /* the answer: an index into the filters */
};

/* What an earlier snapshot read. Filters can only be added, so a task that has as many as it had
 * then has the same ones, and need not be stopped again. */
struct filter_memory {
	struct filter_target *tasks;
	struct filter *filters;
	size_t task_count, filter_count;
};

extern const struct shape filter_memory_shape[];

/* Why a process with this status and user namespace can read no filter, or NULL if it may try. */
const char *filters_out_of_reach(const struct status *viewer, uint64_t user_namespace);

/* Stops each target for a moment, from a throwaway child, and appends each distinct answer to
 * `filters`. As after SIGSTOP and SIGCONT, a few blocking calls then fail with EINTR (signal(7)).
 */
void filters_read(struct filter_target *targets, size_t target_count, struct filter **filters,
		  size_t *filter_count);
