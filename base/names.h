// SPDX-License-Identifier: 0BSD
/* The names of errnos and signals. */
#pragma once

#include "base/macros.h"

/* Errnos run from 1 to this. */
enum { ERRNO_LAST = 133 };

/* "EPERM"; "E?" for a number that has no name. */
const char *errno_name(int errnum) NEVER_NULL;
/* The number behind a name in any letter case, or 0. */
int errno_from_name(const char *name);
/* "SIGSYS"; "SIGRT" for a real-time signal. */
const char *signal_name(int signo) NEVER_NULL;
/* The number behind a name, with or without SIG, in any letter case, or 0. */
int signal_from_name(const char *name);
