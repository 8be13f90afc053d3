// SPDX-License-Identifier: 0BSD
/* Mounts a planned view. Every source is cloned first, then the old root goes, and only then is
 * anything attached: so no symbolic link in a target can lead outside. */
#include <fcntl.h>
#include <linux/openat2.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/mount.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/syscall.h>

#include "base/child.h"
#include "base/text.h"
#include "base/tree.h"
#include "routes/launch/sandbox.h"

enum { PLAIN = MOUNT_ATTR_NOSUID | MOUNT_ATTR_NODEV };

/* Where an overlay's layers are attached for a moment: before Linux 6.15 they need a path. */
#define LOWER "/.heptad-lower"
#define CHANGES "/.heptad-changes"

int piece_open(struct piece *piece, int userns, const char **call)
{
	/* The path was resolved already. A link in it now was put there since. */
	struct open_how how = { .flags = O_PATH | O_CLOEXEC, .resolve = RESOLVE_NO_SYMLINKS };
	struct mount_attr attr = { .attr_set = PLAIN, .propagation = MS_PRIVATE };

	if (piece->access != PATH_WRITE)
		attr.attr_set |= MOUNT_ATTR_RDONLY;
	/* A device on a read-only mount still works; only its node cannot be changed. */
	if (piece->access == PATH_DEVICE)
		attr.attr_set = MOUNT_ATTR_RDONLY | MOUNT_ATTR_NOSUID | MOUNT_ATTR_NOEXEC;
	if (userns >= 0) {
		attr.attr_set |= MOUNT_ATTR_IDMAP;
		attr.userns_fd = userns;
	}
	*call = "openat2";
	auto_close int path = piece->granted ? (int)syscall(SYS_openat2, AT_FDCWD, piece->source,
							    &how, sizeof(how))
					     : -1;
	if (piece->granted && path < 0)
		return -1;
	*call = "open_tree";
	auto_close int tree = open_tree(path < 0 ? AT_FDCWD : path, path < 0 ? piece->source : "",
					OPEN_TREE_CLONE | OPEN_TREE_CLOEXEC | AT_RECURSIVE |
						AT_EMPTY_PATH | AT_SYMLINK_NOFOLLOW);
	if (tree < 0)
		return -1;
	*call = "mount_setattr";
	if (mount_setattr(tree, "", AT_EMPTY_PATH | AT_RECURSIVE, &attr, sizeof(attr)) < 0)
		return -1;
	piece->tree = take_fd(&tree);
	return 0;
}

/* A detached mount of a new filesystem. `key` and `value` may be NULL. */
static int make_tree(const struct sandbox *box, const char *type, const char *key,
		     const char *value, unsigned attributes)
{
	auto_close int context = fsopen(type, FSOPEN_CLOEXEC);

	if (context < 0)
		return step_failed(box, "fsopen", type);
	if (fsconfig(context, FSCONFIG_SET_STRING, "source", type, 0) < 0 ||
	    (key && fsconfig(context, FSCONFIG_SET_STRING, key, value, 0) < 0) ||
	    fsconfig(context, FSCONFIG_CMD_CREATE, NULL, NULL, 0) < 0)
		return step_failed(box, "fsconfig", type);
	int tree = fsmount(context, FSMOUNT_CLOEXEC, attributes);
	return tree < 0 ? step_failed(box, "fsmount", type) : tree;
}

static int open_source(const struct sandbox *box, struct piece *piece)
{
	const char *call;

	if (piece->kind == PIECE_PROC) {
		/* The kernel allows this only while a whole /proc is in sight. */
		piece->tree = make_tree(box, "proc", NULL, NULL, PLAIN | MOUNT_ATTR_NOEXEC);
		if (piece->tree < 0)
			box->progress->waiver = CONTROL_PROC;
		return piece->tree < 0 ? -1 : 0;
	}
	if ((piece->kind != PIECE_BIND && piece->kind != PIECE_OVERLAY) || piece->tree >= 0)
		return 0;
	return piece_open(piece, -1, &call) < 0 ? step_failed(box, call, piece->source) : 0;
}

static int switch_root(const struct sandbox *box)
{
	auto_close int root = make_tree(box, "tmpfs", "mode", "755", PLAIN);

	if (root < 0)
		return -1;
	if (move_mount(root, "", AT_FDCWD, "/", MOVE_MOUNT_F_EMPTY_PATH) < 0 || fchdir(root) < 0)
		return step_failed(box, "move_mount", "/");
	/* This leaves the old root on top of the new, where it needs no folder (pivot_root(2)). */
	if (syscall(SYS_pivot_root, ".", ".") < 0)
		return step_failed(box, "pivot_root", NULL);
	return umount2(".", MNT_DETACH) < 0 ? step_failed(box, "umount2", "/") : 0;
}

static int make_parent(const char *path)
{
	char parent[PATH_MAX];

	text_copy(parent, sizeof(parent), path);
	*strrchr(parent, '/') = '\0';
	return *parent ? tree_make(parent, 0755) : 0;
}

static int make_node(const struct piece *piece)
{
	if (piece->kind == PIECE_LINK)
		return symlink(piece->source, piece->target);
	return S_ISDIR(piece->mode) ? mkdir(piece->target, 0755)
				    : mknod(piece->target, S_IFREG | 0444, 0);
}

static int make_target(const struct sandbox *box, const struct piece *piece)
{
	int made = make_node(piece);

	if (made < 0 && errno == ENOENT && make_parent(piece->target) == 0)
		made = make_node(piece);
	return made < 0 && errno != EEXIST ? step_failed(box, "mkdir", piece->target) : 0;
}

static int attach(const struct sandbox *box, int tree, const char *target)
{
	if (tree < 0)
		return -1;
	if (move_mount(tree, "", AT_FDCWD, target, MOVE_MOUNT_F_EMPTY_PATH) < 0)
		return step_failed(box, "move_mount", target);
	return close(tree);
}

static int stage(const struct sandbox *box, int tree, const char *target)
{
	return mkdir(target, 0700) < 0 ? step_failed(box, "mkdir", target)
				       : attach(box, tree, target);
}

static int unstage(const struct sandbox *box, const char *target)
{
	if (umount2(target, MNT_DETACH) < 0 || rmdir(target) < 0)
		return step_failed(box, "umount2", target);
	return 0;
}

static int mount_overlay(const struct sandbox *box, const struct piece *piece)
{
	char upper[PATH_MAX + 32], work[96], options[192];

	snprintf(upper, sizeof(upper), CHANGES "%s", piece->target);
	snprintf(work, sizeof(work), CHANGES "/%s/%d", box->view.work ?: ".heptad-work",
		 piece->tree);
	if (stage(box, piece->tree, LOWER) < 0)
		return -1;
	/* The upper layer is named as ".", since a comma in its path would end the option. */
	if (make_parent(upper) < 0 || tree_make(upper, (piece->mode & 0777) | 0700) < 0 ||
	    tree_make(work, 0700) < 0 || chdir(upper) < 0)
		return step_failed(box, "mkdir", box->intent->save_changes);
	snprintf(options, sizeof(options), "lowerdir=" LOWER ",upperdir=.,workdir=%s,userxattr",
		 work);
	if (mount("overlay", piece->target, "overlay", MS_NOSUID | MS_NODEV, options) < 0)
		return step_failed(box, "mount overlay", piece->target);
	return chdir("/") < 0 ? step_failed(box, "chdir", "/") : unstage(box, LOWER);
}

static int mount_proc(const struct sandbox *box, const struct piece *proc)
{
	if (attach(box, proc->tree, proc->target) < 0)
		return -1;
	for (const char *const *path = meaning_proc_read_only; *path; path++) {
		struct piece part = { .access = PATH_READ, .source = (char *)*path };
		const char *call;

		if (piece_open(&part, -1, &call) < 0) {
			if (errno != ENOENT)
				return step_failed(box, call, *path);
		} else if (attach(box, part.tree, *path) < 0) {
			return -1;
		}
	}
	return 0;
}

static int mount_piece(const struct sandbox *box, const struct piece *piece)
{
	const char *mode = text_equal(piece->target, MEANING_HOME) ? "700" : "1777";

	if (make_target(box, piece) < 0)
		return -1;
	switch (piece->kind) {
	case PIECE_BIND:
		return attach(box, piece->tree, piece->target);
	case PIECE_OVERLAY:
		return mount_overlay(box, piece);
	case PIECE_TMPFS:
		return attach(box, make_tree(box, "tmpfs", "mode", mode, PLAIN), piece->target);
	case PIECE_DEVPTS:
		return attach(box,
			      make_tree(box, "devpts", "ptmxmode", "666",
					MOUNT_ATTR_NOSUID | MOUNT_ATTR_NOEXEC),
			      piece->target);
	case PIECE_PROC:
		return mount_proc(box, piece);
	default:
		return 0;
	}
}

static int mount_pieces(const struct sandbox *box)
{
	const struct view *view = &box->view;
	struct mount_attr read_only = { .attr_set = MOUNT_ATTR_RDONLY };
	bool overlays = intent_get(box->intent, "overlay");

	if (overlays &&
	    stage(box,
		  view->changes ? view->changes->tree : make_tree(box, "tmpfs", NULL, NULL, PLAIN),
		  CHANGES) < 0)
		return -1;
	for (size_t i = 0; i < view->count; i++)
		if (mount_piece(box, &view->pieces[i]) < 0)
			return -1;
	if (overlays && unstage(box, CHANGES) < 0)
		return -1;
	if (mount_setattr(AT_FDCWD, "/", 0, &read_only, sizeof(read_only)) < 0)
		return step_failed(box, "mount_setattr", "/");
	return 0;
}

int view_build(const struct sandbox *box)
{
	const struct view *view = &box->view;

	if (mount(NULL, "/", NULL, MS_REC | MS_PRIVATE, NULL) < 0)
		return step_failed(box, "mount", "/");
	for (size_t i = 0; i < view->count; i++)
		if (open_source(box, &view->pieces[i]) < 0)
			return -1;
	if (view->changes && open_source(box, view->changes) < 0)
		return -1;
	/* Files can be made only under ids that are mapped, and root's are not. */
	if (step_become_user(box) < 0)
		return -1;

	mode_t mask = umask(022);
	int built = switch_root(box) < 0 ? -1 : mount_pieces(box);
	umask(mask);
	return built;
}

/* The kernel locks mounts when it copies them between namespaces of different owners
 * (mount_namespaces(7)). So we join such a copy, and copy that back into a namespace of ours. */
int view_lock(const struct sandbox *box)
{
	/* Joining takes ptrace access to the helper, which a change of ids has switched off. */
	prctl(PR_SET_DUMPABLE, 1);
	pid_t helper = child_clone(CLONE_NEWUSER | CLONE_NEWNS, NULL);

	if (helper == 0) {
		pause();
		_exit(0);
	}
	if (helper < 0)
		return step_failed(box, "clone", "CLONE_NEWUSER|CLONE_NEWNS");

	auto_close int pidfd = (int)syscall(SYS_pidfd_open, helper, 0);
	int joined =
		pidfd < 0 || setns(pidfd, CLONE_NEWNS) < 0 ? step_failed(box, "setns", NULL) : 0;
	child_kill(helper);
	if (joined == 0 && unshare(CLONE_NEWNS) < 0)
		return step_failed(box, "unshare", "CLONE_NEWNS");
	return joined;
}
