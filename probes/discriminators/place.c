// SPDX-License-Identifier: 0BSD
/* A path, walked as the kernel walked it for the actor. */
#include "probes/discriminators/place.h"

#include <endian.h>
#include <limits.h>
#include <linux/capability.h>
#include <linux/magic.h>
#include <linux/posix_acl.h>
#include <linux/posix_acl_xattr.h>
#include <stdio.h>
#include <string.h>
#include <sys/statvfs.h>
#include <sys/syscall.h>
#include <sys/xattr.h>

#include "base/alloc.h"
#include "base/file.h"
#include "base/spared.h"
#include "base/text.h"
#include "probes/trace/tracee.h"

enum { MOST_LINKS = 40, PROC_ROOT_INO = 1, MOST_ACL_ENTRIES = 64, RWX = R_OK | W_OK | X_OK };

struct walk {
	const struct actor *actor;
	struct place *place;
	struct node here;
	char *rest; /* what is still to be walked */
	int links;
};

struct node_name node_name(const struct node *node)
{
	struct node_name name;

	snprintf(name.path, sizeof(name.path), "/proc/self/fd/%d", node->fd);
	return name;
}

int node_open(const struct node *node, int flags)
{
	int fd = open(node_name(node).path, flags | O_CLOEXEC | O_NOCTTY, 0600);

	/* Without /proc the actor's view is taken to be ours. */
	return fd < 0 && errno == ENOENT ? open(node->path, flags | O_CLOEXEC | O_NOCTTY, 0600)
					 : fd;
}

/* What an access ACL grants to someone who is not the owner (acl(5)), or -1 if there is none. */
static int acl_grants(const struct actor *actor, const struct node *node)
{
	struct {
		struct posix_acl_xattr_header header;
		struct posix_acl_xattr_entry entries[MOST_ACL_ENTRIES];
	} acl = { 0 };
	ssize_t size = !spared(SYS_getxattr)
			       ? -1
			       : getxattr(node_name(node).path, "system.posix_acl_access", &acl,
					  sizeof(acl));
	int mask = node->mode >> 3 & RWX, groups = -1;

	if (size <= (ssize_t)sizeof(acl.header))
		return -1;
	for (size_t i = 0; i < (size - sizeof(acl.header)) / sizeof(acl.entries[0]); i++) {
		int tag = le16toh(acl.entries[i].e_tag), bits = le16toh(acl.entries[i].e_perm);
		uint32_t id = tag == ACL_GROUP_OBJ ? node->gid : le32toh(acl.entries[i].e_id);

		if (tag == ACL_USER && id == actor->status.uid[ID_FILESYSTEM])
			return bits & mask;
		if ((tag == ACL_GROUP || tag == ACL_GROUP_OBJ) && actor_in_group(actor, id))
			groups = groups < 0 ? bits : groups | bits;
	}
	return groups < 0 ? (int)(node->mode & RWX) : groups & mask;
}

static void node_free(struct node *node)
{
	if (node->exists)
		fd_close(&node->fd);
	free(node->path);
	*node = (struct node){ .fd = -1 };
}

/* Inside a user namespace every unmapped id shows as nobody, who may be the actor as well. */
static bool is_ambiguous(const struct actor *actor, const struct node *node)
{
	const struct status *status = &actor->status;

	return !actor->initial_userns && actor->shares[NAMESPACE_USER] &&
	       geteuid() == status->uid[ID_FILESYSTEM] && !status->caps[CAPS_EFFECTIVE] &&
	       !S_ISLNK(node->mode) &&
	       ((node->uid == OVERFLOW_ID && status->uid[ID_FILESYSTEM] == OVERFLOW_ID) ||
		(node->gid == OVERFLOW_ID && actor_in_group(actor, OVERFLOW_ID)));
}

/* Only the kernel knows which it is. access() goes by the mode, and not by Landlock. */
static void resolve_ambiguity(const struct actor *actor, struct node *node)
{
	const int as_other = node->mode & RWX;

	for (int bit = X_OK; bit <= R_OK; bit <<= 1) {
		bool on_noexec =
			bit == X_OK && S_ISREG(node->mode) && node->filesystem.f_flags & ST_NOEXEC;

		if (node->granted & bit & ~as_other && !on_noexec &&
		    access(node_name(node).path, bit) < 0 && errno == EACCES) {
			node->granted = as_other;
			node->foreign_owner = node->uid == actor->status.uid[ID_FILESYSTEM];
			return;
		}
	}
}

/* Takes over `fd` and `path`. */
static struct node node_read(const struct actor *actor, int fd, char *path)
{
	struct node node = { .exists = true, .fd = fd, .path = path };
	struct statx extra = { 0 };
	struct stat file;

	if (fd < 0 || fstat(fd, &file) < 0) {
		node_free(&node);
		return node;
	}
	if (spared(SYS_statx))
		statx(fd, "", AT_EMPTY_PATH, STATX_MNT_ID, &extra);
	fstatfs(fd, &node.filesystem);
	node.mode = file.st_mode;
	node.uid = file.st_uid;
	node.gid = file.st_gid;
	node.dev = file.st_dev;
	node.rdev = file.st_rdev;
	node.ino = file.st_ino;
	node.size = file.st_size;
	node.attributes = extra.stx_attributes;
	node.mount_id = extra.stx_mask & STATX_MNT_ID ? (int)extra.stx_mnt_id : mount_id_of_fd(fd);
	/* gVisor gives neither flags nor a mount id. ST_* and MS_* agree on these four. */
	const struct mount *mount = mount_by_path(&actor->mounts, path);
	if (mount && !node.filesystem.f_flags)
		node.filesystem.f_flags =
			mount->flags & (MS_RDONLY | MS_NOSUID | MS_NODEV | MS_NOEXEC);

	bool owner = node.uid == actor->status.uid[ID_FILESYSTEM];
	int by_acl = owner ? -1 : acl_grants(actor, &node);
	int shift = owner ? 6 : actor_in_group(actor, node.gid) ? 3 : 0;
	node.has_acl = by_acl >= 0;
	node.granted = node.has_acl ? by_acl : (int)(node.mode >> shift & RWX);
	if (is_ambiguous(actor, &node))
		resolve_ambiguity(actor, &node);
	return node;
}

static struct node node_copy(const struct node *node)
{
	struct node copy = *node;

	copy.fd = fcntl(node->fd, F_DUPFD_CLOEXEC, 0);
	copy.path = xstrdup(node->path);
	return copy;
}

bool node_is_device(const struct node *node)
{
	return S_ISCHR(node->mode) || S_ISBLK(node->mode);
}

int node_override(const struct node *node, int access)
{
	/* Sysctls go by the mode alone (fs/proc/proc_sysctl.c); so does a file that nobody may run.
	 */
	if (node->filesystem.f_type == PROC_SUPER_MAGIC && text_starts(node->path, "/proc/sys/"))
		return -1;
	return access & X_OK && !S_ISDIR(node->mode) && !(node->mode & 0111) ? -1
									     : CAP_DAC_OVERRIDE;
}

bool node_is_mapped(const struct actor *actor, const struct node *node)
{
	/* Rootless gVisor shows an owner that it has no map for as nobody, and cannot act as them.
	 */
	if (actor->in_gvisor && node->uid == OVERFLOW_ID && node->filesystem.f_type == V9FS_MAGIC)
		return false;
	return actor_maps(actor, &actor->uids, node->uid) &&
	       actor_maps(actor, &actor->gids, node->gid);
}

bool node_allows(const struct actor *actor, const struct node *node, int access)
{
	bool only_looks = !(access & (S_ISDIR(node->mode) ? W_OK : W_OK | X_OK));

	if ((node->granted & access) == access)
		return true;
	if (node_override(node, access) < 0 || !node_is_mapped(actor, node))
		return false;
	return actor_has(actor, CAP_DAC_OVERRIDE) ||
	       (only_looks && actor_has(actor, CAP_DAC_READ_SEARCH));
}

static char *path_below(const char *folder, const char *name)
{
	if (text_equal(name, "."))
		return xstrdup(folder);
	if (!text_equal(name, ".."))
		return xasprintf("%s%s%s", folder, text_ends(folder, "/") ? "" : "/", name);

	const char *slash = strrchr(folder, '/');
	return slash ? xstrndup(folder, slash == folder ? 1 : slash - folder)
		     : xasprintf("%s/..", folder);
}

static void move_to(struct walk *walk, struct node node)
{
	node_free(&walk->here);
	walk->here = node;
}

static struct node root_of(const struct actor *actor)
{
	return node_read(actor, fcntl(actor->root, F_DUPFD_CLOEXEC, 0), xstrdup("/"));
}

static struct node start_of(const struct actor *actor, int directory)
{
	auto_free char *link =
		directory == AT_FDCWD ? xstrdup("cwd") : xasprintf("fd/%d", directory);
	char *path = tracee_fd_path(actor->dir, directory);

	if (directory == AT_FDCWD && actor->borrowed && !path) {
		path = getcwd(NULL, 0);
		return node_read(actor, open(".", O_PATH | O_CLOEXEC), path ? path : xstrdup("."));
	}
	return node_read(actor, openat(actor->dir, link, O_PATH | O_CLOEXEC),
			 path ? path : xstrdup("."));
}

/* "self" would lead to heptad, so it is read as the actor would read it. */
static char *read_link(const struct walk *walk, const char *name)
{
	const struct status *status = &walk->actor->status;
	struct stat ours;

	if (walk->here.filesystem.f_type != PROC_SUPER_MAGIC ||
	    !text_among(name, "self thread-self"))
		return file_read_link(walk->here.fd, name);
	if (!status->ns_pid_count ||
	    (fstat(walk->actor->dir, &ours) == 0 && ours.st_dev == walk->here.dev))
		return xasprintf("%d", status->pid);
	return xasprintf("%d", status->ns_pids[status->ns_pid_count - 1]);
}

static bool follow_link(struct walk *walk, const char *name, const struct node *link)
{
	const struct node *folder = &walk->here;
	auto_free char *target = read_link(walk, name);

	if (!target || ++walk->links > MOST_LINKS) {
		walk->place->errnum = target ? ELOOP : errno;
		return false;
	}
	if ((folder->mode & (S_ISVTX | S_IWOTH)) == (S_ISVTX | S_IWOTH) &&
	    link->uid != folder->uid && link->uid != walk->actor->status.uid[ID_FILESYSTEM] &&
	    !walk->place->guarded_link)
		walk->place->guarded_link = xstrdup(link->path);
	if (*target == '/')
		move_to(walk, root_of(walk->actor));

	auto_free char *old = walk->rest;
	walk->rest = xasprintf("%s/%s", target, old);
	return true;
}

/* Takes one component. Returns false when the walk is over. */
static bool step(struct walk *walk, const char *name, bool last, bool follow)
{
	struct place *place = walk->place;
	const struct node *here = &walk->here;
	bool in_proc = here->filesystem.f_type == PROC_SUPER_MAGIC;
	/* Below a pid's folder, links lead straight to their object, whatever they spell. */
	bool magic = in_proc && here->ino != PROC_ROOT_INO && (follow || !last);
	uint64_t pid;

	if (S_ISDIR(here->mode) && !place->barrier.exists && !node_allows(walk->actor, here, X_OK))
		place->barrier = node_copy(here);
	if (in_proc && here->ino == PROC_ROOT_INO && text_to_u64(name, &pid))
		place->process = (pid_t)pid;
	if (text_equal(name, "..") && text_equal(here->path, "/"))
		name = ".";

	int fd = openat(here->fd, name, O_PATH | O_CLOEXEC | (magic ? 0 : O_NOFOLLOW));
	place->errnum = fd < 0 ? errno : 0;
	AUTO(node_free) struct node next = node_read(walk->actor, fd, path_below(here->path, name));
	if (S_ISLNK(next.mode) && (follow || !last))
		return follow_link(walk, name, &next);

	free(place->path);
	place->path = path_below(here->path, name);
	if (last && S_ISDIR(here->mode))
		place->parent = node_copy(here);
	if (next.exists && last)
		place->object = node_copy(&next);
	else if (next.exists)
		move_to(walk, node_copy(&next));
	return next.exists && !last;
}

void place_walk(const struct actor *actor, int directory, const char *path, bool follow,
		struct place *out)
{
	struct walk walk = { actor, out, *path == '/' ? root_of(actor) : start_of(actor, directory),
			     xstrdup(path), 0 };

	*out = (struct place){ .errnum = walk.here.exists ? 0 : EBADF };
	for (bool more = walk.here.exists; more;) {
		char *start = walk.rest + strspn(walk.rest, "/");
		size_t len = strcspn(start, "/");
		auto_free char *name = xstrndup(start, len);

		start += len + strspn(start + len, "/");
		memmove(walk.rest, start, strlen(start) + 1);
		if (!len) {
			out->object = node_copy(&walk.here);
			free(out->path);
			out->path = xstrdup(walk.here.path);
		}
		more = len && step(&walk, name, !*walk.rest, follow);
	}
	if (out->path && *walk.rest) {
		auto_free char *reached = out->path;

		out->path = path_below(reached, walk.rest);
	}
	if (!out->path && *path)
		out->path = xstrdup(path);
	node_free(&walk.here);
	free(walk.rest);
}

const struct node *place_nearest(const struct place *place)
{
	return place->object.exists ? &place->object : place->parent.exists ? &place->parent : NULL;
}

void place_detach(struct place *place)
{
	node_free(&place->object);
	node_free(&place->parent);
	node_free(&place->barrier);
}

void place_free(struct place *place)
{
	place_detach(place);
	free(place->path);
	free(place->guarded_link);
}
