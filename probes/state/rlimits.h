// SPDX-License-Identifier: 0BSD
/* /proc/PID/limits, which anyone may read, where prlimit() needs the same ids or a capability. */
#pragma once

#include <sys/resource.h>

#include "base/error.h"

struct rlimits {
	struct rlimit of[RLIM_NLIMITS]; /* by RLIMIT_*; RLIM_INFINITY for no limit */
};

int rlimits_read(int pid_dir, struct rlimits *out, struct error *err);
int rlimits_parse(const char *text, struct rlimits *out, struct error *err);

/* "RLIMIT_NOFILE". */
const char *rlimit_name(int resource) NEVER_NULL;
/* The resource behind a name, with or without RLIMIT_, in any letter case, or -1. */
int rlimit_from_name(const char *name);
/* "1024", "8 MiB", "30 s" or "unlimited". */
char *rlimit_format(int resource, rlim_t value) NEVER_NULL;
