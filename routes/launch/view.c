// SPDX-License-Identifier: 0BSD
/* Plans the workload's view of the filesystem. Nothing is ever made in a folder of the host's. */
#include "routes/launch/view.h"

#include <dirent.h>
#include <string.h>
#include <sys/stat.h>

#include "base/alloc.h"
#include "base/file.h"
#include "base/text.h"
#include "base/tree.h"
#include "routes/launch/sandbox.h"

static const struct {
	const char *name, *target;
} dev_links[] = {
	{ "/dev/fd", "/proc/self/fd" },	      { "/dev/stdin", "/proc/self/fd/0" },
	{ "/dev/stdout", "/proc/self/fd/1" }, { "/dev/stderr", "/proc/self/fd/2" },
	{ "/dev/ptmx", "pts/ptmx" },
};

static bool has_target(const struct view *view, const char *target)
{
	for (size_t i = 0; i < view->count; i++)
		if (text_equal(view->pieces[i].target, target))
			return true;
	return false;
}

/* The first piece for a target is the one that counts. */
static void add(struct view *view, struct piece piece)
{
	if (has_target(view, piece.target))
		return;
	piece.target = xstrdup(piece.target);
	piece.source = xstrdup(piece.source);
	piece.mode = piece.mode ?: S_IFDIR | 0755;
	piece.tree = -1;
	*ARRAY_PUSH(view->pieces, view->count) = piece;
}

static void add_link(struct view *view, const char *name, const char *target)
{
	add(view,
	    (struct piece){ PIECE_LINK, PATH_HIDDEN, (char *)name, (char *)target, .tree = -1 });
}

/* Binds what the host has at `source`, if it has anything; a symbolic link is copied. */
static void add_host(struct view *view, struct piece piece)
{
	struct stat st;

	if (lstat(piece.source, &st) < 0)
		return;
	if (S_ISLNK(st.st_mode)) {
		auto_free char *target = file_read_link(AT_FDCWD, piece.source);

		if (target)
			add_link(view, piece.target, target);
		return;
	}
	piece.mode = st.st_mode;
	add(view, piece);
}

static struct piece bound(const char *source, const char *target, enum path_access access)
{
	return (struct piece){ PIECE_BIND, access, (char *)target, (char *)source, .tree = -1 };
}

static struct piece fresh(enum piece_kind kind, const char *target, enum path_access access)
{
	return (struct piece){ kind, access, (char *)target, .tree = -1 };
}

/* What is cut from a grant stands in for that grant's owner, not for its own: root's "ro = /home"
 * must not open every user's folder. */
static struct piece part_of(const struct piece *whole, const char *source, const char *target)
{
	struct piece part = bound(source, target, whole->access);

	/* Root's "ro = /" must not hand over root's secrets folder by folder. */
	part.granted = whole->granted && (whole->target[1] || whole->access == PATH_WRITE);
	part.uid = whole->uid;
	part.gid = whole->gid;
	return part;
}

static int grant_piece(struct piece *piece, struct error *err)
{
	struct stat st;

	if (stat(piece->source, &st) < 0)
		return error_set(err, errno, "%s", piece->source);
	piece->mode = st.st_mode;
	piece->uid = st.st_uid;
	piece->gid = st.st_gid;
	piece->granted = true;
	return 0;
}

static int add_grants(struct view *view, const struct intent *intent, struct error *err)
{
	for (size_t i = 0; i < intent->grant_count; i++) {
		const struct grant *grant = &intent->grants[i];
		struct piece piece =
			bound(grant->path, grant->path, meaning_path(intent, grant->path));

		if (grant->kind == GRANT_TMP) {
			add(view, fresh(PIECE_TMPFS, grant->path, PATH_PRIVATE));
			continue;
		}
		if (grant_piece(&piece, err) < 0)
			return -1;
		piece.kind = grant->kind == GRANT_OVERLAY ? PIECE_OVERLAY : PIECE_BIND;
		add(view, piece);
	}
	return 0;
}

static void add_private(struct view *view, const struct intent *intent, const char *console)
{
	for (const char *const *path = meaning_private_folders; *path; path++)
		add(view, fresh(PIECE_TMPFS, *path, PATH_PRIVATE));
	add(view, fresh(PIECE_FOLDER, "/dev", PATH_HIDDEN));
	for (const char *const *path = meaning_devices; *path; path++)
		add_host(view, bound(*path, *path, PATH_DEVICE));
	if (console)
		add_host(view, bound(console, "/dev/console", PATH_DEVICE));
	add(view, fresh(PIECE_DEVPTS, "/dev/pts", PATH_DEVICE));
	for (size_t i = 0; i < ARRAY_LEN(dev_links); i++)
		add_link(view, dev_links[i].name, dev_links[i].target);
	add(view, meaning_wants(intent, CONTROL_PROC) ? fresh(PIECE_PROC, "/proc", PATH_PRIVATE)
						      : bound("/proc", "/proc", PATH_READ));
}

static void add_system(struct view *view, const struct intent *intent)
{
	if (intent->root) {
		add(view, bound(intent->root, "/", PATH_READ));
		return;
	}
	for (const char *const *path = meaning_system_folders; *path; path++)
		if (!meaning_grant(intent, *path))
			add_host(view, bound(*path, *path, PATH_READ));
}

/* Whether a piece that must be mounted directly in this one finds nothing there to be mounted on.
 */
static bool lacks_mount_point(const struct view *view, const struct piece *outer)
{
	for (size_t i = 0; i < view->count; i++) {
		const struct piece *inner = &view->pieces[i];
		bool direct = inner != outer && text_path_within(inner->target, outer->target);

		for (size_t j = 0; direct && j < view->count; j++) {
			const struct piece *between = &view->pieces[j];

			direct = between == outer || between == inner ||
				 !text_path_within(inner->target, between->target) ||
				 !text_path_within(between->target, outer->target);
		}
		auto_free char *path = direct ? xasprintf("%s%s", outer->source,
							  inner->target + strlen(outer->target))
					      : NULL;
		if (path && access(path, F_OK) < 0 && errno == ENOENT)
			return true;
	}
	return false;
}

/* Replaces a bind by a folder of our own, and a bind for each entry. */
static int split(struct view *view, size_t index, struct error *err)
{
	struct piece whole = view->pieces[index];
	DIR *list = opendir(whole.source);

	if (!list)
		return error_set(err, errno, "cannot list %s", whole.source);
	view->pieces[index].kind = PIECE_FOLDER;
	for (struct dirent *entry; (entry = readdir(list));) {
		const char *name = entry->d_name;
		auto_free char *source =
			xasprintf("%s/%s", whole.source[1] ? whole.source : "", name);
		auto_free char *target =
			xasprintf("%s/%s", whole.target[1] ? whole.target : "", name);

		if (!text_equal(name, ".") && !text_equal(name, ".."))
			add_host(view, part_of(&whole, source, target));
	}
	closedir(list);
	return 0;
}

/* The innermost piece that holds the path and is not the path, or NULL. */
static const struct piece *piece_around(const struct view *view, const char *path)
{
	const struct piece *around = NULL;

	for (const struct piece *piece = view->pieces; piece < view->pieces + view->count; piece++)
		if (text_path_within(path, piece->target) && !text_equal(path, piece->target) &&
		    (!around || strlen(piece->target) > strlen(around->target)))
			around = piece;
	return around;
}

/* With "rw = ." and "ro = .git/hooks", a workload could move .git aside and make another. A mount
 * point cannot be moved, so each folder between the two becomes one. */
static void pin_folders(struct view *view, const struct grant *grant)
{
	const struct piece *around = piece_around(view, grant->path);

	if (!around || around->kind != PIECE_BIND || around->access != PATH_WRITE)
		return;

	struct piece whole = *around;
	auto_free char *path = xstrdup(grant->path);
	for (char *end; (end = strrchr(path, '/')) > path + strlen(whole.target);) {
		*end = '\0';
		add_host(view, part_of(&whole, path, path));
	}
}

/* A name that reached a grant through links works inside too, if it is not there already. */
static void add_aliases(struct view *view, const struct intent *intent)
{
	for (size_t i = 0; i < intent->grant_count; i++) {
		const struct grant *grant = &intent->grants[i];
		bool covered = !grant->alias;

		for (size_t j = 0; !covered && j < view->count; j++)
			covered = view->pieces[j].kind != PIECE_FOLDER &&
				  view->pieces[j].kind != PIECE_TMPFS &&
				  text_path_within(grant->alias, view->pieces[j].target);
		if (!covered)
			add_link(view, grant->alias, grant->path);
	}
}

/* Links come after the mounts, so that none of ours leads a mount astray. /proc comes last, so that
 * no link in a --root folder can reach the host through /proc/self/fd. */
static int compare_pieces(const void *left, const void *right)
{
	const struct piece *a = left, *b = right;
	int rank_a = text_equal(a->target, "/proc") ? 2 : a->kind == PIECE_LINK;
	int rank_b = text_equal(b->target, "/proc") ? 2 : b->kind == PIECE_LINK;

	return rank_a != rank_b ? rank_a - rank_b : strcmp(a->target, b->target);
}

/* What a rehearsal does in place of making the folder. */
static int check_changes(const char *path, struct error *err)
{
	auto_free char *nearest = xstrdup(path);

	while (access(nearest, F_OK) < 0 && strrchr(nearest, '/') > nearest)
		*strrchr(nearest, '/') = '\0';
	if (access(access(nearest, F_OK) == 0 ? nearest : "/", W_OK) < 0)
		return error_set(err, errno, "cannot save changes in %s", path);
	return 0;
}

static int plan_changes(struct sandbox *box, struct error *err)
{
	const char *path = box->intent->save_changes;
	struct piece changes = bound(xstrdup(path), NULL, PATH_WRITE);

	box->view.changes = xmemdup(&changes, sizeof(changes));
	if (access(path, F_OK) < 0 &&
	    (tree_make(path, 0777) < 0 ||
	     (!box->id.stands_in && chown(path, box->id.host_uid, box->id.host_gid) < 0)))
		return error_set(err, errno, "cannot make %s", path);
	box->view.work = xasprintf(".heptad-work-%d", getpid());
	return grant_piece(box->view.changes, err);
}

int view_plan(struct sandbox *box, const char *console, struct error *err)
{
	struct view *view = &box->view;

	if (add_grants(view, box->intent, err) < 0)
		return -1;
	add_private(view, box->intent, console);
	add_system(view, box->intent);
	for (size_t i = 0; i < view->count; i++) {
		const struct piece *piece = &view->pieces[i];

		if (piece->kind == PIECE_BIND && S_ISDIR(piece->mode) &&
		    (text_equal(piece->target, "/") || lacks_mount_point(view, piece)) &&
		    split(view, i, err) < 0)
			return -1;
	}
	for (size_t i = 0; i < box->intent->grant_count; i++)
		if (box->intent->grants[i].kind != GRANT_RW)
			pin_folders(view, &box->intent->grants[i]);
	add_aliases(view, box->intent);
	qsort(view->pieces, view->count, sizeof(*view->pieces), compare_pieces);
	if (!box->intent->save_changes)
		return 0;
	return box->request->argv ? plan_changes(box, err)
				  : check_changes(box->intent->save_changes, err);
}

static void piece_free(struct piece *piece)
{
	free(piece->target);
	free(piece->source);
	fd_close(&piece->tree);
}

void view_free(struct view *view)
{
	for (size_t i = 0; i < view->count; i++)
		piece_free(&view->pieces[i]);
	if (view->work) {
		auto_free char *path = xasprintf("%s/%s", view->changes->source, view->work);

		tree_remove(AT_FDCWD, path);
	}
	if (view->changes)
		piece_free(view->changes);
	free(view->changes);
	free(view->work);
	free(view->pieces);
	*view = (struct view){ 0 };
}
