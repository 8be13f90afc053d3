// SPDX-License-Identifier: 0BSD
/* A path, walked as the kernel walked it for the actor: from its root, with its ids. */
#pragma once

#include <sys/stat.h>
#include <sys/vfs.h>

#include "probes/discriminators/actor.h"

struct node {
	bool exists;
	char *path; /* in the actor's view, with links resolved */
	int fd;	    /* O_PATH; -1 once detached */
	mode_t mode;
	uint32_t uid, gid; /* as heptad sees them */
	dev_t dev, rdev;
	ino_t ino;
	uint64_t size;
	uint64_t attributes; /* STATX_ATTR_* */
	int mount_id;
	struct statfs filesystem;
	int granted; /* R_OK, W_OK and X_OK, by mode and ACL alone */
	bool has_acl;
	bool foreign_owner; /* it shows as the actor's own, but belongs to an unmapped user */
};

struct place {
	char *path;	     /* absolute, if that could be told; NULL when the call names none */
	struct node object;  /* what the path names */
	struct node parent;  /* the folder that holds it, or would */
	struct node barrier; /* the first folder on the way that the actor may not search */
	int errnum;	     /* why our own walk stopped short of the object, or 0 */
	pid_t process;	     /* the path leads into this pid's folder in /proc */
	char *guarded_link;  /* a link on the way that fs.protected_symlinks would not follow */
};

/* `directory` is one of the actor's descriptors, or AT_FDCWD. An empty path names it itself. */
void place_walk(const struct actor *actor, int directory, const char *path, bool follow,
		struct place *out);
void place_detach(struct place *place);
void place_free(struct place *place);

/* The object if it exists, else its folder if that does, else NULL. */
const struct node *place_nearest(const struct place *place);
/* The capability that lifts the mode's refusal of `access`, or -1 if none does. */
int node_override(const struct node *node, int access);
/* Whether capabilities count for this file: its owner and group must both be mapped. */
bool node_is_mapped(const struct actor *actor, const struct node *node);
bool node_allows(const struct actor *actor, const struct node *node, int access);
bool node_is_device(const struct node *node);
/* Opens the node for real. */
int node_open(const struct node *node, int flags);

struct node_name {
	char path[32];
};

/* A name for the node in heptad's own view. */
struct node_name node_name(const struct node *node);
