// SPDX-License-Identifier: 0BSD
/* What a probe has to work with while it runs, and the ways to record what it saw. */
#pragma once

#include <errno.h>
#include <fcntl.h>
#include <stdint.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/types.h>

#include "base/cleanup.h"
#include "probes/planes/table.h"
#include "probes/state/mounts.h"

struct trial {
	const struct probe *probe;
	struct finding *out;
	bool in_child; /* false only for GROUP_READS, when heptad could not fork */
	bool filtered; /* heptad inherited a seccomp filter */
	const struct sockaddr_storage *target; /* what the user named, or NULL */

	/* What one stage leaves for the next. */
	int fd;
	pid_t helper;
	uint64_t token;
	const char *folder;

	/* Read on first use. */
	int self;
	struct mount_table mounts;
};

void trial_init(struct trial *trial);
void trial_finish(struct trial *trial);

/* Names the operation. Do so before making it, in case it kills. */
void trial_begin(struct trial *trial, const char *format, ...) PRINTF_LIKE(2, 3);
/* Records an errno, or 0 for success. One that means "no such thing" is absent, one that means that
 * the probe itself ran short of something is unknown, and any other is denied. True on success. */
bool trial_errno(struct trial *trial, int errnum);

/* Names an operation, evaluates `call` (negative with errno set on failure) and records it. */
#define TRY(trial, call, ...)                                                                      \
	(trial_begin((trial), __VA_ARGS__), trial_errno((trial), (call) < 0 ? errno : 0))

/* Makes a raw call and records it. Filters also answer with "no such thing", so before it says
 * absent this asks whether one did. Returns what the call did. */
long trial_call(struct trial *trial, int number, const uint64_t args[static 6]);
#define TRY_CALL(trial, number, ...)                                                               \
	trial_call((trial), (number), (const uint64_t[6]){ __VA_ARGS__ })
#define POINTER(address) ((uint64_t)(uintptr_t)(address))

/* For a call given a bad argument on purpose: `errnum` shows that it got past every check. */
void trial_expect(struct trial *trial, int errnum);
/* For a call to which `errnum` means that the kernel lacks the feature. */
void trial_absent_if(struct trial *trial, int errnum);
/* Sets the result and the reason; an errno that was recorded stays. */
void trial_conclude(struct trial *trial, enum result result, const char *format, ...)
	PRINTF_LIKE(3, 4);
/* The step that was just recorded only prepared for the probe, which is therefore unknown. */
void trial_unprepared(struct trial *trial);
/* Records a setting that was read. */
void trial_value(struct trial *trial, const char *format, ...) PRINTF_LIKE(2, 3);
/* Records a failure to read one: absent if the kernel has no such file, else unknown. */
void trial_unread(struct trial *trial, int errnum);

/* Keeps `fd` in trial->fd for the next stage, closing the one before. Returns it; errno survives.
 */
int trial_hold(struct trial *trial, int fd);
/* Forks trial->helper, ending the one before. A failure is recorded as unknown. */
pid_t trial_fork(struct trial *trial);
/* Waits for the helper. If it ends, its exit status is recorded as an errno, or else the signal
 * that killed it. True if it stopped under ptrace instead. */
bool trial_await(struct trial *trial);
/* /proc/self, or -1 after recording why not. */
int trial_self(struct trial *trial);
/* Our mounts, or NULL after recording why not. */
const struct mount_table *trial_mounts(struct trial *trial);

/* True, after recording it as unknown, if the kernel's `list` can be read and lacks `entry`: to try
 * the operation would then load a module. */
bool trial_would_load(struct trial *trial, const char *list, const char *entry);

struct trial_name {
	char text[40];
};

/* "heptad-PID-NANOSECONDS". */
struct trial_name trial_unique_name(void);
/* Writes an unused path in `folder`, for something that the probe creates and unlinks at once.
 * False, after recording why, unless unlink() works there. */
bool trial_scratch_name(struct trial *trial, const char *folder, char out[static 64]);

/* A row's `run`: the value is the first line of the kernel file that `subject` names. */
void read_setting(struct trial *trial);
#define SYSCTL_ROW(row_id, path, question)                                                         \
	{                                                                                          \
		.id = (row_id), .asks = (question), .run = read_setting,                           \
		.subject = "/proc/sys/" path                                                       \
	}
