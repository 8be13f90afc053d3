// SPDX-License-Identifier: 0BSD
/* What executing a file would grant: its setuid and setgid bits, and its file capabilities. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "probes/state/status.h"

struct privilege {
	uint32_t uid, gid; /* the file's owner and group */
	bool sets_uid, sets_gid;
	uint64_t caps;	     /* the file's permitted set */
	bool caps_effective; /* the exec fails unless all of them can be granted */
	bool nosuid;	     /* its mount cancels all of the above */
};

/* `path` is in our own view. False if it is no program, or one that grants nothing. */
bool privilege_read(const char *path, struct privilege *out);
/* Whether it would give the process something that it does not have, if it were honoured. */
bool privilege_is_gain(const struct privilege *privilege, const struct status *status);
/* Whether the kernel would withhold that gain because of a tracer such as heptad: it does unless
 * the tracer has CAP_SYS_PTRACE (security/commoncap.c). */
bool privilege_is_lost_to_tracing(const char *path, int pid_dir);
