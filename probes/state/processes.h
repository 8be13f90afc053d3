// SPDX-License-Identifier: 0BSD
/* Every process in sight, for a picker and for finding descendants. */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

#include "base/cleanup.h"
#include "base/error.h"

/* From /proc/PID/stat. A pid and a start time together name one process. */
struct process_stat {
	pid_t pid, ppid, session;
	uint32_t terminal;   /* the controlling one's device number, or 0 */
	uint64_t start_time; /* clock ticks since boot */
	unsigned threads;
	bool exiting; /* or a zombie already; other threads may live on */
	bool kernel_thread;
};

/* `path` is "stat" below a process's directory, or "PID/stat" below /proc. False once it is gone.
 */
bool process_stat_read(int dir, const char *path, struct process_stat *out);
bool process_stat_parse(const char *text, struct process_stat *out);
/* The command line with tokens masked, cut at 1 KiB; "[name]" if the process has none. */
char *process_command(int pid_dir, const char *name) NEVER_NULL;

struct process_entry {
	struct process_stat stat;
	/* The rest is filled in only by PROCESSES_DESCRIBED. */
	uint32_t uid;
	char *command;
	bool confined; /* a hint: it has a filter, no_new_privs or a pid namespace below ours */
};

struct process_list {
	struct process_entry *entries; /* by pid */
	size_t count;
};

enum process_detail { PROCESSES_BARE, PROCESSES_DESCRIBED };

/* Leaves out kernel threads and the caller. Release `out` with process_list_free(). */
int process_list_read(enum process_detail detail, struct process_list *out, struct error *err);
const struct process_entry *process_list_find(const struct process_list *list, pid_t pid);
void process_list_free(struct process_list *list);

#define auto_process_list AUTO(process_list_free)

struct process_branch {
	const struct process_entry *entry;
	unsigned depth;
};

/* `root` and its descendants, each before its children; for 0, every tree. Free the array. */
struct process_branch *process_list_tree(const struct process_list *list, pid_t root,
					 size_t *count);
