// SPDX-License-Identifier: 0BSD
/* Which capabilities an attempt needs, and in which user namespace the kernel looks for them. */
#pragma once

#include "probes/discriminators/scene.h"

/* A namespace kind means the user namespace that owns the actor's namespace of that kind. */
enum scope {
	OVER_OWN = NAMESPACE_USER,
	OVER_MOUNTS = NAMESPACE_MOUNT,
	OVER_PIDS = NAMESPACE_PID,
	OVER_NETWORK = NAMESPACE_NET,
	OVER_IPC = NAMESPACE_IPC,
	OVER_HOSTNAME = NAMESPACE_UTS,
	OVER_CGROUPS = NAMESPACE_CGROUP,
	OVER_MACHINE = NAMESPACE_KINDS, /* the initial user namespace */
	OVER_OBJECT, /* one that we cannot see: a superblock's, another process's */
};

enum firmness {
	ALWAYS,	  /* the kernel asks for it on every such attempt */
	USUALLY,  /* only in cases that we do not tell apart, so the errno has to bear it out */
	OR_LIMIT, /* unless a limit or a tunable lets the attempt through without it */
};

struct need {
	const char *calls;
	bool (*applies)(const struct scene *scene); /* NULL for always */
	int cap;
	enum scope scope;
	int errnum;
	enum firmness firmness;
	const char *what; /* "mounting" */
};

/* The need after `previous`, or the first if that is NULL; NULL when there are no more. */
const struct need *need_next(const struct scene *scene, const struct need *previous);
/* The capabilities that the attempt asks to hold or pass on, and that the actor may not. */
uint64_t need_beyond_reach(const struct scene *scene);

/* The real-time priority that a scheduling call asks for, or 0. */
unsigned need_realtime_priority(const struct scene *scene);
/* The resource whose hard limit the attempt would raise, or -1. */
int need_raised_limit(const struct scene *scene);
/* The first uid or gid that the attempt names and the actor's map lacks, or UINT32_MAX. */
uint32_t need_unmapped_id(const struct scene *scene, bool *is_gid);
