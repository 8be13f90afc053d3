// SPDX-License-Identifier: 0BSD
/* /proc/PID/status: ids, capabilities, seccomp, memory and signals. */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

#include "base/cleanup.h"
#include "base/error.h"

enum { ID_REAL, ID_EFFECTIVE, ID_SAVED, ID_FILESYSTEM, ID_KINDS };

enum cap_set {
	CAPS_INHERITABLE,
	CAPS_PERMITTED,
	CAPS_EFFECTIVE,
	CAPS_BOUNDING,
	CAPS_AMBIENT,
	CAP_SETS,
};

enum { STATUS_PID_LEVELS = 33, STATUS_UNKNOWN = -1 };

/* Ids are as the reader's user namespace sees them, and pids as the procfs's pid namespace does. */
struct status {
	char name[64];
	char state; /* R, S, D, T, t, Z, ... */
	pid_t pid, tgid, ppid, tracer_pid;
	pid_t ns_pids[STATUS_PID_LEVELS]; /* outermost first */
	size_t ns_pid_count;
	uint32_t uid[ID_KINDS], gid[ID_KINDS];
	uint32_t *groups;
	size_t group_count;
	uint64_t caps[CAP_SETS]; /* bit N is capability N */
	/* These five are STATUS_UNKNOWN where the kernel does not say (old ones, gVisor). */
	int no_new_privs, seccomp_mode, seccomp_filters, threads, umask;
	uint64_t vm_peak, vm_size, vm_locked, vm_rss, vm_data, vm_stack; /* bytes */
	uint64_t signals_blocked, signals_ignored, signals_caught;	 /* bit N-1 is signal N */
};

/* Opens /proc/PID, or /proc/self for 0. The descriptor stays tied to that process: once it has been
 * reaped, reads through it fail, even if the pid is reused. A missing process is ESRCH. */
int pid_dir_open(pid_t pid, struct error *err);

/* Release `out` with status_free(); after a failure it is empty. */
int status_read(int pid_dir, struct status *out, struct error *err);
int status_parse(const char *text, struct status *out, struct error *err);
void status_free(struct status *status);

#define auto_status AUTO(status_free)

static inline bool status_has_cap(const struct status *status, enum cap_set set, int cap)
{
	return status->caps[set] >> cap & 1;
}

struct capability_name {
	char text[32];
};

/* "CAP_SYS_ADMIN"; "CAP_41" for one that libcap does not know. Use as capability_name(n).text. */
struct capability_name capability_name(int cap);
/* The number behind a name, with or without CAP_, in any letter case, or -1. */
int capability_from_name(const char *name);
/* "CAP_CHOWN CAP_KILL", or "none". */
char *capability_list(uint64_t caps) NEVER_NULL;
/* "inheritable", "permitted", "effective", "bounding" or "ambient". */
const char *cap_set_name(enum cap_set set);
