// SPDX-License-Identifier: 0BSD
/* A discriminator answers one question about a scene: does this wall stand in the attempt's way?
 * It answers whatever errno was seen, so that a wall behind the first one is found too. It changes
 * no file and sends no packet. */
#pragma once

#include "base/strlist.h"
#include "probes/discriminators/detail.h"
#include "probes/discriminators/scene.h"

enum wall {
	WALL_UNKNOWN,
	WALL_ABSENT,
	WALL_SUSPECTED, /* the mechanism is active, and could give this errno */
	WALL_INDICATED, /* the facts point to it, with one of them out of sight */
	WALL_DEDUCED,	/* it is the wall, provided that nothing else explains the errno */
	WALL_MEASURED,	/* its own condition was read or tried, and refuses */
};

/* A verdict without evidence says that the wall has nothing to do with such an attempt. */
struct verdict {
	enum wall wall;
	int errnum;	     /* what this wall answers; 0 if it accounts for whatever was seen */
	bool is_root;	     /* the scene's other walls follow from this one, and go with it */
	bool is_consequence; /* of a wall met earlier, and so not the thing to change */
	bool is_hidden; /* it refuses close by, and an earlier wall keeps it from being tried here
			 */
	uid_t owner;	/* with `group`: of the file whose mode refuses, for a verdict about one */
	gid_t group;
	struct strlist evidence;
	struct details details;
};

struct discriminator {
	const char *name;
	void (*ask)(const struct scene *scene, struct verdict *out);
	/* It forks, so it is asked once the command has ended, and only of failures that mattered.
	 */
	bool late;
};

/* Each ends with a NULL name. */
extern const struct discriminator identity_discriminators[], capability_discriminators[],
	syscall_discriminators[], file_discriminators[], mount_discriminators[],
	landlock_discriminators[], lsm_discriminators[], network_discriminators[],
	device_discriminators[], rlimit_discriminators[], resource_discriminators[],
	sysctl_discriminators[], ptrace_discriminators[], ordinary_discriminators[];

/* These give NULL past the end, and for an unknown name. */
const struct discriminator *discriminator_at(size_t index);
const struct discriminator *discriminator_find(const char *name);

/* Gives the answer, with the fact that decides it. */
void verdict_set(struct verdict *verdict, enum wall wall, int errnum, const char *format, ...)
	PRINTF_LIKE(4, 5);
#define verdict_absent(verdict, ...) verdict_set(verdict, WALL_ABSENT, 0, __VA_ARGS__)
#define verdict_unknown(verdict, ...) verdict_set(verdict, WALL_UNKNOWN, 0, __VA_ARGS__)
void verdict_detail(struct verdict *verdict, enum detail detail, const char *format, ...)
	PRINTF_LIKE(3, 4);
/* Records the place's path, and the mount and filesystem that hold `node`. */
void verdict_place(struct verdict *verdict, const struct scene *scene, const struct place *place,
		   const struct node *node);
/* Records the scene's address and port. */
void verdict_address(struct verdict *verdict, const struct scene *scene);
/* Records a sysctl's name, value and file, and a value that would do. */
void verdict_sysctl(struct verdict *verdict, const char *name, int64_t value, int64_t want);
void verdict_free(struct verdict *verdict);

/* How firm a reading of a counter is: after the fact it may have moved. */
static inline enum wall wall_if_live(const struct scene *scene)
{
	return scene->reported ? WALL_INDICATED : WALL_MEASURED;
}
