// SPDX-License-Identifier: 0BSD
/* The files that a guest sees. */
#include "routes/launch/vm/layout.h"

#include <dirent.h>
#include <string.h>
#include <sys/stat.h>

#include "base/alloc.h"
#include "base/file.h"
#include "base/text.h"
#include "probes/state/mounts.h"
#include "probes/state/status.h"
#include "routes/launch/record.h"

struct planner {
	const struct intent *intent;
	bool jailed;
	struct layout *layout;
	struct assessment *refusals;
};

size_t layout_share(struct layout *layout, const char *path, bool writable)
{
	for (size_t i = 0; i < layout->share_count; i++)
		if (text_equal(layout->shares[i].path, path) &&
		    layout->shares[i].writable == writable)
			return i;
	*ARRAY_PUSH(layout->shares, layout->share_count) =
		(struct share){ xstrdup(path), writable };
	return layout->share_count - 1;
}

void layout_place(struct layout *layout, enum placement_kind kind, size_t share, const char *source,
		  const char *target)
{
	struct placement new = { kind, share, xstrdup(source), xstrdup(target) };
	size_t at = 0;

	while (at < layout->placement_count && strcmp(layout->placements[at].target, target) < 0)
		at++;
	if (at < layout->placement_count && text_equal(layout->placements[at].target, target)) {
		free(layout->placements[at].source);
		free(layout->placements[at].target);
	} else {
		(void)ARRAY_PUSH(layout->placements, layout->placement_count);
		memmove(&layout->placements[at + 1], &layout->placements[at],
			(layout->placement_count - 1 - at) * sizeof(new));
	}
	layout->placements[at] = new;
}

/* The share in which the guest would find `path` as things stand, or NULL. */
static const struct share *share_around(const struct layout *layout, const char *path)
{
	for (size_t i = layout->placement_count; i-- > 0;) {
		const struct placement *placement = &layout->placements[i];

		if (text_path_within(path, placement->target))
			return placement->kind == PLACE_SHARE ? &layout->shares[placement->share]
							      : NULL;
	}
	return NULL;
}

static bool is_the_guests_own(const char *path)
{
	return text_path_within(path, "/proc") || text_path_within(path, "/sys") ||
	       (text_path_within(path, "/dev") && !text_path_within(path, "/dev/shm"));
}

static bool is_system(const char *path)
{
	for (const char *const *folder = meaning_system_folders; *folder; folder++)
		if (text_path_within(path, *folder))
			return true;
	return false;
}

/* QEMU will not start with a share that it cannot open, and it may run as somebody else. */
static bool can_share(const struct intent *intent, const char *folder)
{
	struct caller caller = caller_self();
	struct stat file;

	if (stat(folder, &file) < 0 || !S_ISDIR(file.st_mode))
		return false;
	return meaning_identity(intent, &caller).host_uid == caller.uid ? access(folder, R_OK) == 0
									: file.st_mode & S_IROTH;
}

static void place_host_folder(const struct planner *planner, const char *path, bool writable)
{
	auto_free char *link = file_read_link(AT_FDCWD, path);
	struct layout *layout = planner->layout;

	if (link)
		layout_place(layout, PLACE_LINK, 0, link, path);
	else if (can_share(planner->intent, path))
		layout_place(layout, PLACE_SHARE, layout_share(layout, path, writable), "", path);
}

static int is_entry(const struct dirent *entry)
{
	return !text_equal(entry->d_name, ".") && !text_equal(entry->d_name, "..");
}

/* A root is taken entry by entry, which leaves room beside them for the guest's own mounts. The
 * host's is never exported whole: that would include QEMU's /proc/self/mem. */
static void place_root(const struct planner *planner, const char *root, bool writable)
{
	struct layout *layout = planner->layout;
	struct dirent **entries = NULL;

	for (int i = scandir(root, &entries, is_entry, NULL); i-- > 0;) {
		auto_free struct dirent *entry = entries[i];
		auto_free char *target = xasprintf("/%s", entry->d_name);
		auto_free char *path = xasprintf("%s%s", root, target);
		auto_free char *link = file_read_link(AT_FDCWD, path);

		if (is_the_guests_own(target) || text_equal(target, "/tmp"))
			continue;
		if (text_equal(root, "/"))
			place_host_folder(planner, target, writable);
		else if (link)
			layout_place(layout, PLACE_LINK, 0, link, target);
		else
			layout_place(layout, PLACE_SHARE, layout_share(layout, root, false),
				     entry->d_name, target);
	}
	free(entries);
}

static void refuse(const struct planner *planner, const struct grant *grant, char *detail,
		   char *remedy)
{
	auto_free char *asked = xasprintf("--%s %s", grant_key(grant->kind), grant->path);

	assessment_refuse(planner->refusals,
			  &(struct obstacle){ .asked = asked, .detail = detail, .remedy = remedy });
}

/* 9p exports folders alone. In QEMU's mount namespace the file's holds only what was granted. */
static void place_file(const struct planner *planner, const struct grant *grant, bool writable)
{
	const char *name = strrchr(grant->path, '/');
	auto_free char *folder = xstrndup(grant->path, name - grant->path);

	if (!planner->jailed || !*folder || (planner->intent->root && is_system(folder)))
		refuse(planner, grant,
		       "sharing this file would show the guest the rest of its folder",
		       "grant a folder that holds it");
	else
		layout_place(planner->layout, PLACE_SHARE,
			     layout_share(planner->layout, folder, writable), name + 1,
			     grant->path);
}

static void place_grant(const struct planner *planner, const struct grant *grant)
{
	struct layout *layout = planner->layout;
	const struct share *around = share_around(layout, grant->path);
	bool writable = grant->kind != GRANT_RO;
	bool narrows = around && (grant->kind == GRANT_TMP || (around->writable && !writable));
	struct stat file;

	if (grant->kind == GRANT_DEVICE || is_the_guests_own(grant->path))
		refuse(planner, grant, "another kernel has its own devices, /proc and /sys", NULL);
	else if (!planner->jailed && (narrows || grant->kind == GRANT_OVERLAY))
		refuse(planner, grant, "only a mount namespace around QEMU can enforce this", NULL);
	else if (grant->kind == GRANT_TMP)
		layout_place(layout, PLACE_TMP, 0, "", grant->path);
	else if (text_equal(grant->path, "/"))
		place_root(planner, "/", writable);
	else if (around && around->writable == writable && !planner->intent->root)
		return;
	else if (stat(grant->path, &file) == 0 && S_ISDIR(file.st_mode))
		layout_place(layout, PLACE_SHARE, layout_share(layout, grant->path, writable), "",
			     grant->path);
	else if (access(grant->path, F_OK) == 0 && S_ISREG(file.st_mode))
		place_file(planner, grant, writable);
	else
		refuse(planner, grant,
		       "only folders and regular files can be shared with another kernel", NULL);
}

/* Through a procfs in a share, the guest would reach the host's processes, QEMU among them. */
static void refuse_procfs(const struct planner *planner)
{
	auto_mount_table struct mount_table table = { 0 };
	auto_close int self = pid_dir_open(0, NULL);
	struct error err;

	if (mount_table_read(self, &table, &err) < 0)
		assessment_refuse(planner->refusals, &(struct obstacle){ .asked = "shared folders",
									 .detail = err.text });
	for (const struct mount *mount = table.mounts;
	     table.count && mount < table.mounts + table.count; mount++) {
		const struct share *share = share_around(planner->layout, mount->point);
		const char *root = planner->intent->root;

		if (!text_equal(mount->fstype, "proc") || is_the_guests_own(mount->point) ||
		    !(share || (root && text_path_within(mount->point, root))))
			continue;
		auto_free char *detail = xasprintf("a procfs is mounted at %s", mount->point);
		assessment_refuse(planner->refusals,
				  &(struct obstacle){ .asked = share ? share->path : (char *)root,
						      .detail = detail,
						      .remedy = "unmount it, or grant less" });
	}
}

static int by_path(const void *a, const void *b)
{
	return strcmp(((const struct grant *)a)->path, ((const struct grant *)b)->path);
}

void layout_make(const struct intent *intent, bool jailed, struct layout *out,
		 struct assessment *refusals)
{
	struct planner planner = { intent, jailed, out, refusals };
	auto_free struct grant *grants = xcalloc(intent->grant_count + 1, sizeof(*grants));

	*out = (struct layout){ 0 };
	if (intent->root)
		place_root(&planner, intent->root, false);
	for (const char *const *folder = meaning_system_folders; *folder && !intent->root; folder++)
		place_host_folder(&planner, *folder, false);
	for (const char *const *folder = meaning_private_folders; *folder; folder++)
		layout_place(out, PLACE_PRIVATE, 0, "", *folder);

	for (size_t i = 0; i < intent->grant_count; i++)
		grants[i] = intent->grants[i];
	qsort(grants, intent->grant_count, sizeof(*grants), by_path);
	for (size_t i = 0; i < intent->grant_count; i++)
		place_grant(&planner, &grants[i]);
	for (size_t i = 0; i < intent->grant_count; i++)
		if (grants[i].alias && !share_around(out, grants[i].alias))
			layout_place(out, PLACE_LINK, 0, grants[i].path, grants[i].alias);

	refuse_procfs(&planner);
	if (!out->share_count || out->share_count > LAYOUT_SHARE_LIMIT) {
		auto_free char *asked = xasprintf("%zu shared folders", out->share_count);
		auto_free char *detail =
			xasprintf("a guest takes from 1 to %d", LAYOUT_SHARE_LIMIT);

		assessment_refuse(refusals, &(struct obstacle){ .asked = asked, .detail = detail });
	}
}

void layout_free(struct layout *layout)
{
	for (size_t i = 0; i < layout->share_count; i++)
		free(layout->shares[i].path);
	for (size_t i = 0; i < layout->placement_count; i++) {
		free(layout->placements[i].source);
		free(layout->placements[i].target);
	}
	free(layout->shares);
	free(layout->placements);
	*layout = (struct layout){ 0 };
}
