// SPDX-License-Identifier: 0BSD
/* What a shell does with a failure. Its builtins make no calls, so `cmd || true; exit 1` and `cmd`
 * look alike to a tracer, and only the script can tell them apart. */
#pragma once

#include <stdbool.h>

enum script_stance {
	SCRIPT_ABSENT,	  /* the process is no shell */
	SCRIPT_STOPS,	  /* any failure is the script's own */
	SCRIPT_MAY_GO_ON, /* it has branches or later commands, or could not be read */
	SCRIPT_IGNORES,	  /* wherever it names the program, it discards the status */
};

/* Of the script that the process behind `pid_dir` runs. `program` may be NULL, for a builtin. */
enum script_stance script_stance(int pid_dir, const char *program);
/* The same from its text. `errexit` says that the shell was started with -e. */
enum script_stance script_skim(const char *script, bool errexit, const char *program);
