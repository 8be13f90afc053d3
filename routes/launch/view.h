// SPDX-License-Identifier: 0BSD
/* The workload's view of the filesystem, as a list that is made before any of it is mounted. */
#pragma once

#include "routes/intent/meaning.h"

struct sandbox;
struct assessment;

enum piece_kind {
	PIECE_FOLDER,
	PIECE_LINK,
	PIECE_BIND,
	PIECE_OVERLAY,
	PIECE_TMPFS,
	PIECE_DEVPTS,
	PIECE_PROC,
};

struct piece {
	enum piece_kind kind;
	enum path_access access;
	char *target;
	char *source; /* on the host; for a link, what it says */
	mode_t mode;  /* of the source, with its type */
	bool granted; /* the intent names it, or a folder that it is a part of */
	uid_t uid;    /* the owner of what the intent names */
	gid_t gid;
	int tree; /* a detached mount, or -1 until somebody has made it */
	bool idmapped;
};

/* A zeroed one is empty. */
struct view {
	struct piece *pieces; /* a folder before what is in it, and /proc last */
	size_t count;
	struct piece *changes; /* the folder that keeps the overlays' changes, or NULL */
	char *work;	       /* overlayfs's own folder in it */
};

/* Fills in box->view. `console` is the path of the private pty, or NULL. */
int view_plan(struct sandbox *box, const char *console, struct error *err);
/* As root: opens the grants, id-mapped where the workload is to stand in for their owner. One that
 * cannot be is left for view_build(), which then checks that the workload can use it as it is. */
void view_open_as_root(struct sandbox *box);
void view_free(struct view *view);

/* Makes piece->tree from its source. `userns` is the id map to apply, or -1. Returns -1 with errno
 * set, and `call` naming what failed. */
int piece_open(struct piece *piece, int userns, const char **call);
/* In the init: mounts every piece, and makes the result its root. */
int view_build(const struct sandbox *box);
/* In the init: locks the mounts, so that CAP_SYS_ADMIN can add to them but not undo them. */
int view_lock(const struct sandbox *box);
