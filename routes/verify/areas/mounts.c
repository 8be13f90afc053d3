// SPDX-License-Identifier: 0BSD
/* The mounts row: each mount in reach against the rule that governs it, and each rule against the
 * mount that its path lands on. */
#include <string.h>
#include <sys/stat.h>

#include "base/alloc.h"
#include "base/text.h"
#include "routes/verify/origins.h"
#include "routes/verify/row.h"

#define GUARDS (MS_NOSUID | MS_NODEV | MS_NOEXEC)
/* Filesystems in which nobody can store a program. */
#define KERNEL_FILESYSTEMS                                                                         \
	"proc sysfs devpts mqueue cgroup cgroup2 securityfs debugfs tracefs bpf pstore configfs "  \
	"fusectl selinuxfs efivarfs binfmt_misc autofs nsfs"

struct survey {
	const struct comparison *with;
	const struct view *view;
	const struct view *outer; /* NULL if no mount namespace but the process's own is in sight */
	const char **paths;	  /* of each rule, with its links resolved */
	struct inspect_row *row;
};

static bool is_powerless(const struct process *process)
{
	const struct status *status = &process->status;

	for (int kind = 0; kind < ID_KINDS; kind++)
		if (!status->uid[kind])
			return false;
	return !status->caps[CAPS_PERMITTED] && status->no_new_privs > 0;
}

static void key(const struct process *process, struct strbuf *out)
{
	strbuf_puts(out, is_powerless(process) ? "-" : "+");
	KEY_ADD(out, process->view);
}

static unsigned long restrictions(const struct mount *mount)
{
	return (mount->flags & GUARDS) | (mount_is_read_only(mount) ? MS_RDONLY : 0);
}

static char *describe(const char *access, unsigned long flags, const char *fstype)
{
	return xasprintf("%s%s%s%s%s%s", access, fstype ? " " : "", fstype ? fstype : "",
			 flags & MS_NOSUID ? ", nosuid" : "", flags & MS_NODEV ? ", nodev" : "",
			 flags & MS_NOEXEC ? ", noexec" : "");
}

static char *describe_mount(const struct mount *mount)
{
	return describe(mount_is_read_only(mount) ? "read-only" : "writable", mount->flags,
			mount->fstype);
}

static char *describe_rule(const struct intended_mount *rule)
{
	static const char *const words[] = { ANYTHING, "read-only", "writable", "masked" };

	if (rule->private && rule->access != MOUNT_READ_ONLY)
		return describe("private", rule->flags, rule->fstype);
	return describe(words[rule->access], rule->flags, rule->fstype);
}

static bool is_device(const struct view *view, const char *path)
{
	const struct place *place = view_place(view, path);

	for (size_t i = 0; i < view->device_count; i++)
		if (text_equal(view->devices[i].path, path))
			return true;
	return place && (S_ISCHR(place->mode) || S_ISBLK(place->mode));
}

static struct inspect_item *add_mount(const struct survey *survey, const char *path,
				      const char *intended, const struct mount *mount)
{
	auto_free char *effective = describe_mount(mount);

	return row_add(survey->row, VERDICT_MATCH, path, intended, effective);
}

static void flag_writable_and_executable(const struct survey *survey, const struct mount *mount,
					 struct inspect_item *item)
{
	if (restrictions(mount) & (MS_RDONLY | MS_NOEXEC) ||
	    text_among(mount->fstype, KERNEL_FILESYSTEMS) ||
	    is_device(survey->view, mount->point) ||
	    (text_equal(mount->fstype, "devtmpfs") && !text_equal(mount->root, "/")))
		return;
	item->flagged = true;
	item_note(item, "%s is both writable and executable.", mount->point);
}

static void mark(struct inspect_item *item, enum verdict verdict, const char *sentence)
{
	item->verdict = verdict;
	item_note(item, "%s %s", item->name, sentence);
}

/* Whether a mount outside is of the same filesystem or, with `peers`, in the same peer group. */
static bool seen_outside(const struct survey *survey, const struct mount *mount, bool peers)
{
	for (size_t i = 0; survey->outer && i < survey->outer->mounts.count; i++) {
		const struct mount *other = &survey->outer->mounts.mounts[i];

		/* systemd makes a private /tmp from a folder of the host's. */
		if (peers ? mount->peer_group && other->peer_group == mount->peer_group
			  : other->dev == mount->dev &&
				    text_path_within(mount->root, other->root) &&
				    !strstr(mount->root, "/systemd-private-"))
			return true;
	}
	return false;
}

/* /dev/null, a read-only tmpfs made for the purpose, or what systemd or crun keeps for it. */
static bool is_mask(const struct survey *survey, const struct mount *mount)
{
	if (text_equal(mount->root, "/null") || strstr(mount->root, "/systemd/inaccessible/"))
		return text_among(mount->fstype, "tmpfs devtmpfs");
	if (text_ends(mount->root, "/dev/null") ||
	    (text_ends(mount->root, "/.empty-directory") && mount_is_read_only(mount)))
		return true;
	return text_equal(mount->fstype, "tmpfs") && mount_is_read_only(mount) &&
	       !seen_outside(survey, mount, false);
}

static enum kinship kinship_of(const struct survey *survey, const struct mount *mount,
			       const char *path, const char *source, char **shown)
{
	return mount && survey->outer
		       ? origin_compare(mount, path, &survey->outer->mounts, source, shown)
		       : KINSHIP_UNKNOWN;
}

static void mark_other(struct inspect_item *item, enum verdict verdict, const char *shown,
		       const char *source)
{
	item->verdict = verdict;
	item_note(item, "%s shows %s, not %s.", item->name, shown, source);
	free(item->intended);
	free(item->effective);
	item->intended = xasprintf("from %s", source);
	item->effective = xasprintf("from %s", shown);
}

/* `path` is the rule's own, and lands on `mount`, which may be NULL. */
static void check_source(const struct survey *survey, const struct intended_mount *rule,
			 const char *path, const struct mount *mount, struct inspect_item *item)
{
	const struct place *place = view_place(survey->view, rule->path);
	const struct place *ours = &view_of(survey->with, &survey->with->snapshot->viewer)->root;
	bool both_seen = rule->source_inode && place && !place->errnum;
	auto_free char *shown = NULL;

	if (!rule->source ||
	    (both_seen && place->dev == rule->source_dev && place->inode == rule->source_inode))
		return;

	enum kinship kinship = kinship_of(survey, mount, path, rule->source, &shown);
	if (kinship == KINSHIP_SAME)
		return;
	if (both_seen && place->dev == ours->dev && place->inode == ours->inode)
		mark(item, VERDICT_LOOSER,
		     "is the whole of heptad's own root, not the intended source.");
	else if (!shown)
		mark(item, VERDICT_UNKNOWN,
		     "cannot be traced to its source; it may be another folder.");
	else if (!rule->source_inode || rule->source_guessed || !text_equal(mount->point, path))
		mark_other(item, VERDICT_UNKNOWN, shown, rule->source);
	else
		mark_other(item, kinship == KINSHIP_PART ? VERDICT_TIGHTER : VERDICT_LOOSER, shown,
			   rule->source);
}

/* A source that holds the root folder brings along copies of the sandbox's own mounts. */
static bool is_echo(const struct survey *survey, const struct mount *mount)
{
	const struct mount_table *table = &survey->view->mounts;

	for (const struct mount *other = table->mounts; other < mount; other++)
		if (other->dev == mount->dev && text_equal(other->root, mount->root) &&
		    text_ends(mount->point, other->point) &&
		    !(restrictions(other) & ~restrictions(mount)))
			return true;
	return false;
}

/* A recursive bind brings along the mounts below its source, and no others. */
static void check_submount(const struct survey *survey, size_t at, const struct mount *mount,
			   struct inspect_item *item)
{
	const struct intended_mount *rule = &survey->with->intended->mounts[at];
	auto_free char *source = origin_rebase(mount->point, survey->paths[at], rule->source);
	auto_free char *shown = NULL, *unused = NULL;

	if (kinship_of(survey, mount, mount->point, source, &shown) == KINSHIP_SAME ||
	    is_mask(survey, mount) || is_echo(survey, mount))
		return;
	if (!shown && !text_among(mount->fstype, "tmpfs " KERNEL_FILESYSTEMS))
		mark(item, VERDICT_UNKNOWN, "shows files that cannot be traced to the source.");
	else if (shown &&
		 kinship_of(survey, mount, mount->point, rule->source, &unused) == KINSHIP_OTHER)
		mark_other(item, rule->source_inode ? VERDICT_LOOSER : VERDICT_UNKNOWN, shown,
			   source);
}

/* `path` lands on `mount`, and is the rule's own path. */
static void check_rule(const struct survey *survey, const struct intended_mount *rule,
		       const char *path, const struct mount *mount, struct inspect_item *item)
{
	bool mounted = text_equal(mount->point, path), read_only = mount_is_read_only(mount);

	if (rule->may_be_split && read_only && text_equal(mount->point, "/") &&
	    text_equal(mount->fstype, "tmpfs") && !seen_outside(survey, mount, false))
		return;
	if (rule->of_cgroups && mounted && text_equal(mount->fstype, "tmpfs") &&
	    !seen_outside(survey, mount, false)) {
		item_note(item, "It only holds the controllers' mount points.");
	} else if (rule->access == MOUNT_MASKED) {
		if (!mounted || !is_mask(survey, mount))
			mark(item, VERDICT_LOOSER, "is not masked.");
	} else if (rule->access == MOUNT_READ_ONLY && !read_only) {
		/* bwrap covers these only where its user could write them. */
		if (rule->roots_own && is_powerless(survey->with->process))
			mark(item, VERDICT_UNKNOWN,
			     "is not read-only, so only file modes guard it.");
		else
			mark(item, VERDICT_LOOSER, "is writable.");
	} else if (!mounted && read_only && rule->access != MOUNT_READ_ONLY && rule->fstype) {
		mark(item, VERDICT_TIGHTER, "is not mounted.");
	} else if (rule->fstype && !text_starts(mount->fstype, rule->fstype)) {
		mark(item, VERDICT_LOOSER, "is not the new filesystem that was intended.");
	} else if (rule->private &&
		   (survey->outer ? seen_outside(survey, mount, false) : !mounted)) {
		mark(item, VERDICT_LOOSER, "is shared with the world outside.");
	} else if (rule->flags & ~mount->flags) {
		mark(item, VERDICT_LOOSER,
		     rule->flags & ~mount->flags & MS_NOEXEC   ? "lacks noexec."
		     : rule->flags & ~mount->flags & MS_NOSUID ? "lacks nosuid."
							       : "lacks nodev.");
	} else if (!rule->may_propagate && seen_outside(survey, mount, true)) {
		mark(item, VERDICT_LOOSER,
		     "passes new mounts to the world outside (shared propagation).");
	} else if (rule->access == MOUNT_WRITABLE && read_only) {
		mark(item, VERDICT_TIGHTER, "is read-only.");
	}
	if (item->verdict != VERDICT_LOOSER)
		check_source(survey, rule, path, mount, item);
}

/* The index of the rule, or the count if there is none. */
static size_t governing(const struct survey *survey, const char *path)
{
	size_t count = survey->with->intended->mount_count, best = count;

	for (size_t i = 0; i < count; i++)
		if (text_path_within(path, survey->paths[i]) &&
		    (best == count || strlen(survey->paths[i]) >= strlen(survey->paths[best])))
			best = i;
	return best;
}

static struct inspect_item *check_mount(const struct survey *survey, const struct mount *mount)
{
	const struct intended *intended = survey->with->intended;
	size_t at = governing(survey, mount->point);

	if (at == intended->mount_count)
		return add_mount(survey, mount->point, ANYTHING, mount);

	const struct intended_mount *rule = &intended->mounts[at];
	bool exact = text_equal(survey->paths[at], mount->point);
	auto_free char *wanted =
		describe_rule(exact ? rule : &(struct intended_mount){ .access = rule->access });
	struct inspect_item *item = add_mount(survey, mount->point,
					      exact || rule->submounts ? wanted : "absent", mount);
	if (exact)
		check_rule(survey, rule, mount->point, mount, item);
	else if (rule->access == MOUNT_READ_ONLY && rule->submounts && !mount_is_read_only(mount))
		mark(item, VERDICT_LOOSER, "is a writable mount below a read-only path.");
	else if (!rule->submounts && intended->may_mount && !seen_outside(survey, mount, false))
		item_note(item, "It is a mount of the workload's own.");
	else if (!rule->submounts)
		mark(item, VERDICT_LOOSER, "is mounted, and the intent does not grant it.");
	else if (rule->source)
		check_submount(survey, at, mount, item);
	return item;
}

/* A rule whose path is no mount point has not been seen by check_mount(). */
static void check_unmounted(const struct survey *survey, size_t at)
{
	const struct intended_mount *rule = &survey->with->intended->mounts[at];
	const struct place *place = view_place(survey->view, rule->path);
	const char *path = survey->paths[at];
	const struct mount *mount = mount_by_path(&survey->view->mounts, path);
	auto_free char *wanted = describe_rule(rule);

	if (rule->permits_only || governing(survey, path) != at ||
	    (mount && text_equal(mount->point, path)))
		return;
	if (place && (place->errnum == ENOENT || place->errnum == ENOTDIR)) {
		if (!rule->optional)
			row_add(survey->row, VERDICT_TIGHTER, path, wanted, "absent");
		return;
	}
	if (!mount) { /* a chroot to a plain folder */
		struct inspect_item *item = row_add(survey->row, VERDICT_MATCH, path, wanted,
						    "on a mount above the root");

		if (rule->access != MOUNT_ANY || rule->private)
			mark(item, VERDICT_UNKNOWN, "is on a mount whose flags a chroot hides.");
		else
			check_source(survey, rule, path, NULL, item);
		return;
	}

	struct inspect_item *item = add_mount(survey, path, wanted, mount);
	check_rule(survey, rule, path, mount, item);
	if (item->verdict == VERDICT_LOOSER && (!place || place->errnum)) {
		item->verdict = VERDICT_UNKNOWN;
		item_note(item, "But heptad may not look, and it may be absent or a link.");
	}
}

/* The same mount in `table`, or else the freest there that shows the same files, or NULL. */
static const struct mount *counterpart(const struct mount_table *table, const struct mount *mount)
{
	const struct mount *freest = NULL;

	for (const struct mount *other = table->mounts;
	     other && other < table->mounts + table->count; other++) {
		if (other->id == mount->id)
			return other;
		if (other->dev == mount->dev && text_path_within(mount->root, other->root) &&
		    (!freest || !(restrictions(other) & ~restrictions(freest))))
			freest = other;
	}
	return freest;
}

static struct inspect_item *check_against_parent(const struct survey *survey,
						 const struct mount *mount)
{
	const struct view *view = view_of(survey->with, survey->with->like);

	if (view == survey->view) {
		auto_free char *same = describe_mount(mount);

		return add_mount(survey, mount->point, same, mount);
	}

	const struct mount *freest = counterpart(&view->mounts, mount);
	auto_free char *parents = freest ? describe_mount(freest) : xstrdup("absent");
	struct inspect_item *item = add_mount(survey, mount->point, parents, mount);
	if (freest && restrictions(freest) & ~restrictions(mount))
		mark(item, VERDICT_LOOSER, "has fewer restrictions than the parent's mount of it.");
	else if (freest && restrictions(mount) != restrictions(freest))
		item->verdict = VERDICT_TIGHTER;
	else if (!freest && !text_among(mount->fstype, "tmpfs " KERNEL_FILESYSTEMS))
		mark(item, VERDICT_UNKNOWN, "shows files that none of the parent's mounts do.");
	return item;
}

static char *summarise(const struct view *view)
{
	size_t writable = 0;

	for (size_t i = 0; i < view->mounts.count; i++)
		writable += !mount_is_read_only(&view->mounts.mounts[i]);
	if (!view->mountinfo)
		return xstrdup("not readable");
	return xasprintf("%zu mount%s, %zu writable", view->mounts.count,
			 view->mounts.count == 1 ? "" : "s", writable);
}

static void check_all(const struct survey *survey)
{
	const struct comparison *with = survey->with;
	const struct mount_table *table = &survey->view->mounts;
	auto_free bool *in_reach = mounts_in_reach(table);

	for (const struct mount *mount = table->mounts;
	     mount && mount < table->mounts + table->count; mount++)
		if (in_reach[mount - table->mounts])
			flag_writable_and_executable(survey, mount,
						     with->like
							     ? check_against_parent(survey, mount)
							     : check_mount(survey, mount));
	for (size_t i = 0; i < with->intended->mount_count; i++)
		check_unmounted(survey, i);
	if (with->intended->paths_unknown)
		item_note(row_add(survey->row, VERDICT_UNKNOWN, "paths", "as granted",
				  "not readable"),
			  "%s", with->intended->paths_unknown);
}

static void compare(const struct comparison *with, struct inspect_row *row)
{
	const struct intended *intended = with->intended;
	const struct process *outer = with->outside ? with->outside : &with->snapshot->viewer;
	auto_free const char **paths = xcalloc(intended->mount_count, sizeof(*paths));
	struct survey survey = { with, view_of(with, with->process), NULL, paths, row };
	auto_free char *effective = summarise(survey.view);
	auto_free char *wanted = with->like		 ? summarise(view_of(with, with->like))
				 : intended->mount_count ? xstrdup("the paths granted")
							 : xstrdup(ANYTHING);

	/* heptad may itself be in the sandbox, and then every mount would seem shared. */
	if (with->outside || outer->view != with->process->view ||
	    namespace_is_initial(namespaces_of(with, outer)->of[NAMESPACE_PID].inode))
		survey.outer = view_of(with, outer);
	for (size_t i = 0; i < intended->mount_count; i++) {
		const struct place *place = view_place(survey.view, intended->mounts[i].path);

		paths[i] = place && place->resolved ? place->resolved : intended->mounts[i].path;
	}
	if (!survey.view->mountinfo || (with->like && !view_of(with, with->like)->mountinfo))
		row_add_unreadable(row, "mountinfo", wanted, 0);
	else
		check_all(&survey);
	row_finish_by_items(row, wanted, effective);
}

const struct area_ops mounts_area = { key, compare };
