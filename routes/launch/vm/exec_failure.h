// SPDX-License-Identifier: 0BSD
/* The result of a launch under another kernel, from which only execve's errno comes back. */
#pragma once

#include <stdio.h>
#include <string.h>

#include "routes/launch/launch.h"

static inline void exec_failure_describe(const char *program, int errnum, struct launch_result *out)
{
	bool missing = errnum == ENOENT || errnum == ENOTDIR;

	out->never_ran = true;
	out->exit_code = missing ? 127 : 126;
	snprintf(out->message, sizeof(out->message), "%.200s: %s", program,
		 missing ? "not found in the sandbox (--ro PATH grants what is outside)"
			 : strerror(errnum));
}
