// SPDX-License-Identifier: 0BSD
/* The process that failed, as it was at that moment. */
#pragma once

#include "probes/discriminators/layer.h"
#include "probes/state/idmap.h"
#include "probes/state/mounts.h"
#include "probes/state/namespaces.h"
#include "probes/state/rlimits.h"
#include "probes/state/status.h"

/* How the kernel shows an id that has no mapping. */
enum { OVERFLOW_ID = 65534 };

struct actor {
	int dir;  /* its folder in /proc, or -1 */
	int root; /* its root folder */
	/* It is heptad or descends from it, so it has every filter and Landlock domain that we
	 * have. */
	bool has_our_walls;
	bool borrowed; /* some of these facts are heptad's, since its own could not be read */
	const struct layer *layers; /* those added since; newest first */

	struct status status;
	struct idmap uids, gids;
	struct namespace_id namespaces[NAMESPACE_KINDS];
	bool shares[NAMESPACE_KINDS]; /* with heptad */
	bool initial_userns;
	bool in_gvisor; /* whose checks are its own, and whose files answer to the host as well */
	struct rlimits limits;
	struct mount_table mounts;
};

/* Takes over `dir`, which may be -1. It cannot fail: see `borrowed`. */
void actor_read(int dir, struct actor *out);
/* Closes the descriptors, which would keep the process's mounts alive. The facts stay. */
void actor_detach(struct actor *actor);
void actor_free(struct actor *actor);

bool actor_has(const struct actor *actor, int cap);
bool actor_in_group(const struct actor *actor, uint32_t gid);
/* Whether its effective uid is 0 in its own user namespace. */
bool actor_is_root(const struct actor *actor);
/* Whether an id, as heptad sees it, exists in the actor's user namespace. */
bool actor_maps(const struct actor *actor, const struct idmap *map, uint32_t id);
/* An id as heptad sees it, translated to how the actor does; UINT32_MAX if it is not mapped. */
uint32_t actor_inner_id(const struct actor *actor, const struct idmap *map, uint32_t id);
/* Whether that namespace belongs to a user namespace above the actor's, where its capabilities
 * count for nothing. */
bool actor_is_guest_in(const struct actor *actor, enum namespace_kind kind);
/* Whether the user namespace that owns its mounts is not the initial one. */
bool actor_mounts_unprivileged(const struct actor *actor);
/* "mount (pid 12), uid 0, no capabilities, 1 seccomp filter". */
char *actor_describe(const struct actor *actor) NEVER_NULL;

/* Runs the job in the actor's namespace of that kind: directly if we share it, else in a throwaway
 * child. `result` must hold no pointer. False if the namespace cannot be entered. */
bool actor_within(const struct actor *actor, enum namespace_kind kind,
		  void (*job)(const void *context, void *result), const void *context, void *result,
		  size_t size);

enum { SYSCTL_TEXT = 96 };

/* A sysctl ("kernel.shmmax") as the actor's namespaces have it. */
bool actor_sysctl_text(const struct actor *actor, const char *name, char out[static SYSCTL_TEXT]);
/* Its first number, or `otherwise`. One too large for the result becomes INT64_MAX. */
int64_t actor_sysctl(const struct actor *actor, const char *name, int64_t otherwise);
/* "/proc/sys/kernel/shmmax". */
char *sysctl_path(const char *name) NEVER_NULL;
