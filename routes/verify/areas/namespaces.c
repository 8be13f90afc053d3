// SPDX-License-Identifier: 0BSD
/* The namespaces row: which are the process's own, which it shares, and who owns them. */
#include "base/alloc.h"
#include "routes/verify/row.h"

static void key(const struct process *process, struct strbuf *out)
{
	KEY_ADD(out, process->namespaces);
	KEY_ADD(out, process->view);
}

static uint64_t inode_of(const struct comparison *with, const struct process *process,
			 enum namespace_kind kind)
{
	return process ? namespaces_of(with, process)->of[kind].inode : 0;
}

/* With whom, beyond its sandbox, the process is known to share the namespace; or NULL. */
static char *shared_with(const struct comparison *with, enum namespace_kind kind)
{
	const struct process *viewer = &with->snapshot->viewer;
	uint64_t inode = inode_of(with, with->process, kind);
	pid_t elder = namespaces_of(with, with->process)->of[kind].elder;
	bool viewer_on_host = namespace_is_initial(inode_of(with, viewer, NAMESPACE_USER)) &&
			      namespace_is_initial(inode_of(with, viewer, NAMESPACE_PID));

	if (namespace_is_initial(inode))
		return xstrdup("the host");
	if (with->outside && inode == inode_of(with, with->outside, kind))
		return xasprintf("pid %d, outside", with->outside->status.pid);
	if (inode == inode_of(with, viewer, kind) && viewer_on_host &&
	    (!with->outside || viewer->view != with->process->view))
		return xstrdup("heptad itself");
	if (elder && !with->like)
		return xasprintf("pid %d, which had it first", elder);
	return NULL;
}

static void compare_with_parent(const struct comparison *with, enum namespace_kind kind,
				const char *sharer, struct inspect_item *item)
{
	uint64_t parents = inode_of(with, with->like, kind);

	if (!parents) {
		item->verdict = VERDICT_UNKNOWN;
		item_note(item, "The parent's namespaces are not readable.");
	} else if (parents != inode_of(with, with->process, kind)) {
		item->verdict = sharer ? VERDICT_LOOSER : VERDICT_TIGHTER;
		if (sharer)
			item_note(item,
				  "It shares a %s namespace with %s, and its parent does not.",
				  namespace_kinds[kind].long_name, sharer);
	}
}

static void compare_with_intent(const struct comparison *with, enum namespace_kind kind,
				const char *sharer, struct inspect_item *item)
{
	enum separation wish = with->intended->namespaces[kind];
	uint64_t inode = inode_of(with, with->process, kind);
	pid_t elder = namespaces_of(with, with->process)->of[kind].elder;
	bool in_doubt = !inode_of(with, with->outside, kind) &&
			inode == inode_of(with, &with->snapshot->viewer, kind);

	if (with->intended->joined[kind] && with->intended->joined[kind] != inode) {
		item->verdict = sharer ? VERDICT_LOOSER : VERDICT_UNKNOWN;
		item_note(item, "It is not in the %s namespace that it was to join.",
			  namespace_kinds[kind].long_name);
	} else if (wish == SEPARATION_OWN && sharer) {
		item->verdict = VERDICT_LOOSER;
		item_note(item, "It shares its %s namespace with %s.",
			  namespace_kinds[kind].long_name, sharer);
	} else if (wish == SEPARATION_OWN && in_doubt) {
		item->verdict = VERDICT_UNKNOWN;
		item_note(item, "heptad is in the same namespaces, and cannot see whether they end "
				"at the sandbox. Inspect it from outside.");
	} else if (wish == SEPARATION_SHARED && elder) {
		item->verdict = VERDICT_UNKNOWN;
		item_note(item,
			  "It shares its %s namespace with pid %d, and not with its launcher.",
			  namespace_kinds[kind].long_name, elder);
	} else if (wish == SEPARATION_SHARED && !sharer && !in_doubt) {
		item->verdict = VERDICT_TIGHTER;
	}
}

/* Returns whether the namespace is known to differ from those outside. */
static bool compare_kind(const struct comparison *with, enum namespace_kind kind,
			 struct inspect_row *row)
{
	static const char *const wishes[] = { ANYTHING, "its own", "shared" };
	const struct namespace_id *id = &namespaces_of(with, with->process)->of[kind];
	const char *name = namespace_kinds[kind].name;
	const char *intended =
		with->like ? "the parent's" : wishes[with->intended->namespaces[kind]];

	if (id->errnum == ENOENT && with->intended->namespaces[kind] != SEPARATION_OWN)
		return false;
	if (!id->inode) {
		row_add_unreadable(row, name, intended, id->errnum);
		return false;
	}

	auto_free char *sharer = shared_with(with, kind);
	bool ours = !with->outside && id->inode == inode_of(with, &with->snapshot->viewer, kind);
	auto_free char *effective =
		sharer ? xasprintf("shared with %s", sharer)
		       : xstrdup(ours ? "shared with heptad itself" : "its own");
	struct inspect_item *item = row_add(row, VERDICT_MATCH, name, intended, effective);
	if (with->like)
		compare_with_parent(with, kind, sharer, item);
	else
		compare_with_intent(with, kind, sharer, item);
	if (item->verdict != VERDICT_MATCH && item->verdict != VERDICT_TIGHTER)
		return false;

	item_note(item, "%s:[%llu]", name, (unsigned long long)id->inode);
	if (namespace_is_initial(id->owner))
		item_note(item, "is owned by the host's user namespace.");
	else if (id->owner)
		item_note(item, "is owned by user:[%llu].", (unsigned long long)id->owner);
	else
		item_note(item, "has no owner in sight.");
	return !sharer && !ours;
}

/* With nothing outside in sight, heptad may be in the sandbox itself. */
static const char *describe_shared(const struct comparison *with)
{
	if (!inode_of(with, with->process, NAMESPACE_MOUNT))
		return "not readable";
	return !with->outside && with->process->namespaces == with->snapshot->viewer.namespaces
		       ? "the same as heptad's"
		       : "none of its own";
}

static void compare(const struct comparison *with, struct inspect_row *row)
{
	auto_strbuf struct strbuf intended = { 0 }, effective = { 0 };

	if (with->intended->own_kernel)
		item_note(
			row_add(row, VERDICT_LOOSER, "kernel", "its own", "shared with heptad"),
			"The intent asks for a kernel of its own, and this process runs on ours.");
	for (int kind = 0; kind < NAMESPACE_KINDS; kind++) {
		if (with->intended->namespaces[kind] == SEPARATION_OWN)
			strbuf_join(&intended, " ", namespace_kinds[kind].name);
		if (compare_kind(with, kind, row))
			strbuf_printf(&effective, "%s%s", effective.len ? " " : "own ",
				      namespace_kinds[kind].name);
	}
	if (!effective.len)
		strbuf_puts(&effective, describe_shared(with));
	row_finish_by_items(row,
			    with->like	   ? "the parent's"
			    : intended.len ? intended.data
					   : ANYTHING,
			    effective.data);
}

const struct area_ops namespaces_area = { key, compare };
