// SPDX-License-Identifier: 0BSD
/* What a lab's child has to work with. It starts in an empty folder of its own. A step that fails
 * ends the child, so that no later step can act on anything but what the lab has made. */
#pragma once

#include <fcntl.h>
#include <sched.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "guide/labs/lab.h"

/* Shared between the child and its tracer. */
struct stage {
	bool walled;
	char step[96]; /* the one in progress; empty during the lab's own call */
	int errnum;    /* of that step, or of the call */
};

/* Evaluates `call` (negative with errno set on failure), and gives its result. */
#define STEP(stage, what, call) (stage_begin((stage), (what)), stage_end((stage), (call)))
void stage_begin(struct stage *stage, const char *what);
long stage_end(struct stage *stage, long result);

/* Gives up all privilege, and enters the lab's namespaces. */
void stage_enter(struct stage *stage, int namespaces);
/* Keeps only the capabilities of the mask. */
long stage_set_caps(uint64_t caps);
#define CAP_BIT(cap) (1ULL << (cap))

void stage_file(struct stage *stage, const char *path, mode_t mode, const char *content);
void stage_folder(struct stage *stage, const char *path);
/* These two need CLONE_NEWNS. The first makes the folder too; the second adds flags to a mount. */
void stage_tmpfs(struct stage *stage, const char *path, const char *options);
void stage_remount(struct stage *stage, const char *path, unsigned long flags);

/* Loads a filter that gives `action` for the call: always if `mask` is 0, or else when the
 * argument at `index`, masked, is `value`. */
struct stage_rule {
	int call;
	uint32_t action;
	unsigned index;
	uint64_t mask, value;
};

void stage_filter(struct stage *stage, struct stage_rule rule);

/* The kernel's struct landlock_ruleset_attr, which the installed header may predate. */
struct stage_domain {
	uint64_t files, ports, scopes;
};

/* Makes a ruleset. `abi` is the Landlock version that it needs, for the message if that fails. */
int stage_ruleset(struct stage *stage, int abi, struct stage_domain handled);
void stage_restrict(struct stage *stage, int ruleset);

/* Goes on in a child; the parent waits for it, and ends as it does. */
void stage_descend(struct stage *stage);
/* Starts a process that lives as long as the caller. There `prepare` runs
 * first, unless it is NULL; it returns the pid to give back, or -1 with errno set. */
pid_t stage_helper(struct stage *stage, pid_t (*prepare)(const struct stage *stage));
