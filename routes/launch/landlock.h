// SPDX-License-Identifier: 0BSD
/* Landlock: a second lock on the paths that the mounts grant, and the only one on TCP ports. */
#pragma once

#include <stddef.h>
#include <stdint.h>

struct sandbox;
struct assessment;

struct landlock_path {
	char *path;
	uint64_t access;
};

/* A zeroed one restricts nothing. */
struct landlock {
	struct {
		uint64_t files, ports, scopes;
	} handled; /* the kernel's struct landlock_ruleset_attr */
	struct landlock_path *paths;
	size_t path_count;
};

/* The kernel's ABI version, or -1 with errno set: to 0, if a filter kills for asking. */
int landlock_abi(void);
/* Fills in box->landlock from the intent, or adds an obstacle. */
int landlock_plan(struct sandbox *box, struct assessment *refusal);
/* In the workload, once it has its streams and no_new_privs. */
int landlock_apply(const struct sandbox *box);
void landlock_free(struct landlock *landlock);
