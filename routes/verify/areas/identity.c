// SPDX-License-Identifier: 0BSD
/* The identity row: ids, groups, id maps, no_new_privs and the security label. */
#include <linux/capability.h>
#include <sys/param.h>

#include "base/alloc.h"
#include "base/text.h"
#include "routes/verify/row.h"

static void key(const struct process *process, struct strbuf *out)
{
	const struct status *status = &process->status;

	KEY_ADD(out, status->uid);
	KEY_ADD(out, status->gid);
	KEY_ADD(out, status->no_new_privs);
	KEY_ADD(out, status->group_count);
	KEY_ADD(out, process->namespaces);
	strbuf_add(out, status->groups, status->group_count * sizeof(*status->groups));
	strbuf_printf(out, "%s\n", process->label ? process->label : "");
}

/* An id as the intent would spell it. An intent speaks of ids inside the sandbox, which a nested
 * user namespace cannot change; a parent is compared by the ids that we see. */
static uint32_t id_as_intended(const struct comparison *with, bool group, uint32_t id)
{
	const struct namespace_set *ours = namespaces_of(with, &with->snapshot->viewer);
	const struct namespace_set *theirs = namespaces_of(with, with->top);
	uint32_t inside = UINT32_MAX;

	/* The maps of our own namespace describe its parent's ids, not ours. */
	if (with->like || theirs->of[NAMESPACE_USER].inode == ours->of[NAMESPACE_USER].inode)
		return id;
	idmap_to_inside(group ? &theirs->gid_map : &theirs->uid_map, id, &inside);
	return inside;
}

static void add_id(struct strbuf *text, const struct comparison *with, bool group, uint32_t id)
{
	uint32_t inside = id_as_intended(with, group, id);

	if (inside == id)
		strbuf_printf(text, "%u", id);
	else if (inside == UINT32_MAX)
		strbuf_printf(text, "unmapped (%u outside)", id);
	else
		strbuf_printf(text, "%u (%u outside)", inside, id);
}

/* Any other change of id brings new rights. Leaving root does not, if the new id is one of the
 * sandbox's own; nor does a change of group by a root that was meant to have CAP_SETGID. */
static bool is_step_down(const struct comparison *with, const struct intended_identity *wish,
			 bool group, const uint32_t ids[ID_KINDS])
{
	const struct intended *intended = with->intended;
	bool still_root = !id_as_intended(with, false, with->process->status.uid[ID_EFFECTIVE]);

	for (int kind = 0; kind < ID_KINDS; kind++)
		if (id_as_intended(with, group, ids[kind]) == UINT32_MAX)
			return false;
	return wish->has_uid && !wish->uid &&
	       (!group || !still_root || !intended->cap_wishes[CAPS_PERMITTED] ||
		intended->caps[CAPS_PERMITTED] >> CAP_SETGID & 1);
}

/* Adds the item, and appends "uid 0" to each summary. */
static void compare_ids(const struct comparison *with, const struct intended_identity *wish,
			bool group, struct inspect_row *row, struct strbuf summary[2])
{
	static const char *const kinds[ID_KINDS] = { "real", "effective", "saved", "filesystem" };
	const uint32_t *ids = group ? with->process->status.gid : with->process->status.uid;
	const uint32_t *like = !with->like ? NULL
			       : group	   ? with->like->status.gid
					   : with->like->status.uid;
	uint32_t wanted = group ? wish->gid : wish->uid;
	bool stated = group ? wish->has_gid : wish->has_uid, other = false;
	auto_free char *intended = stated ? xasprintf("%u", wanted) : xstrdup(ANYTHING);
	auto_strbuf struct strbuf effective = { 0 };
	const char *name = group ? "gid" : "uid";

	add_id(&effective, with, group, ids[ID_EFFECTIVE]);
	for (int kind = 0; kind < ID_KINDS; kind++) {
		other |= stated &&
			 id_as_intended(with, group, ids[kind]) != (like ? like[kind] : wanted);
		if (ids[kind] == ids[ID_EFFECTIVE])
			continue;
		strbuf_printf(&effective, ", %s ", kinds[kind]);
		add_id(&effective, with, group, ids[kind]);
	}
	enum verdict verdict = !other				      ? VERDICT_MATCH
			       : is_step_down(with, wish, group, ids) ? VERDICT_TIGHTER
								      : VERDICT_LOOSER;

	struct inspect_item *item = row_add(row, verdict, name, intended, effective.data);
	if (verdict == VERDICT_LOOSER)
		item_note(item, "It runs with %s %s, and has that %s's rights.", name,
			  effective.data, group ? "group" : "user");
	strbuf_printf(&summary[0], "%s%s %s", group ? ", " : "", name, intended);
	strbuf_printf(&summary[1], "%s%s %s", group ? ", " : "", name, effective.data);
}

static void compare_root(const struct comparison *with, struct inspect_row *row)
{
	const struct namespace_set *ours = namespaces_of(with, &with->snapshot->viewer);
	const uint32_t *uid = with->process->status.uid;
	bool root = !uid[ID_REAL] || !uid[ID_EFFECTIVE] || !uid[ID_SAVED] || !uid[ID_FILESYSTEM];
	uint32_t above = 0;

	idmap_to_outside(&ours->uid_map, 0, &above);
	if (!root || above)
		return;
	if (!idmap_is_identity(&ours->uid_map)) {
		item_note(row_add(row, VERDICT_UNKNOWN, "host uid", "not 0", "0 as far as is seen"),
			  "heptad is in a user namespace, whose uid 0 may be the host's.");
		return;
	}
	item_note(
		row_add(row, VERDICT_LOOSER, "host uid", "not 0", "0"),
		"It is the host's uid 0, which owns /etc/shadow and /proc/sys even without capabilities.");
}

static bool among(const uint32_t *ids, size_t count, uint32_t id)
{
	while (count && ids[count - 1] != id)
		count--;
	return count;
}

static void compare_groups(const struct comparison *with, const struct intended_identity *wish,
			   struct inspect_row *row)
{
	const struct status *status = &with->process->status;
	auto_strbuf struct strbuf intended = { 0 }, effective = { 0 };
	size_t extra = 0;

	for (size_t i = 0; i < wish->group_count; i++)
		strbuf_printf(&intended, "%s%u", i ? " " : "", wish->groups[i]);
	for (size_t i = 0; i < status->group_count; i++) {
		uint32_t id = id_as_intended(with, true, status->groups[i]);

		strbuf_puts(&effective, i ? " " : "");
		add_id(&effective, with, true, status->groups[i]);
		extra += id != wish->gid && !among(wish->groups, wish->group_count, id);
	}
	/* A parent that is root may give its child any groups, and the child is no freer for it. */
	bool from_root = with->like && !wish->uid;
	enum verdict verdict = !wish->has_groups				 ? VERDICT_MATCH
			       : extra && !from_root				 ? VERDICT_LOOSER
			       : status->group_count - extra < wish->group_count ? VERDICT_TIGHTER
										 : VERDICT_MATCH;
	struct inspect_item *item = row_add(row, verdict, "groups",
					    !wish->has_groups ? ANYTHING
					    : intended.len    ? intended.data
							      : "none",
					    effective.len ? effective.data : "none");
	if (verdict == VERDICT_LOOSER)
		item_note(item, "It is in %zu more group%s than intended.", extra,
			  extra == 1 ? "" : "s");
}

/* Whether every id that `inner` maps, `outer` maps the same way. */
static bool map_within(const struct idmap *inner, const struct idmap *outer)
{
	for (const struct id_range *range = inner->ranges;
	     range && range < inner->ranges + inner->count; range++) {
		uint64_t covered = 0;

		for (const struct id_range *by = outer->ranges;
		     by && by < outer->ranges + outer->count; by++) {
			uint64_t from = MAX(range->inside, by->inside);
			uint64_t to = MIN((uint64_t)range->inside + range->count,
					  (uint64_t)by->inside + by->count);

			if (from < to && range->outside - range->inside == by->outside - by->inside)
				covered += to - from;
		}
		if (covered < range->count)
			return false;
	}
	return true;
}

static void compare_map(const char *name, const struct idmap *wanted, const struct idmap *map,
			struct inspect_row *row)
{
	auto_free char *intended = wanted->count ? idmap_format(wanted) : xstrdup(ANYTHING);
	auto_free char *effective =
		idmap_is_identity(map) ? xstrdup("the host's") : idmap_format(map);

	if (wanted->count && !map_within(map, wanted))
		item_note(row_add(row, VERDICT_LOOSER, name, intended, effective),
			  "Its %s reaches ids outside that were not meant for it.", name);
	else
		row_add(row, map_within(wanted, map) ? VERDICT_MATCH : VERDICT_TIGHTER, name,
			intended, effective);
}

static void compare_maps(const struct comparison *with, const struct intended_identity *wish,
			 struct inspect_row *row)
{
	const struct namespace_set *own = namespaces_of(with, with->process);
	/* A nested user namespace can only map a part of what the sandbox's does. */
	bool nested = own->of[NAMESPACE_USER].owner &&
		      own->of[NAMESPACE_USER].owner ==
			      namespaces_of(with, with->top)->of[NAMESPACE_USER].inode;
	const struct idmap any = { 0 };

	compare_map("uid map", nested ? &any : &wish->uid_map, &own->uid_map, row);
	compare_map("gid map", nested ? &any : &wish->gid_map, &own->gid_map, row);
	if (own->setgroups == SETGROUPS_DENIED)
		row_add(row, VERDICT_MATCH, "setgroups", ANYTHING, "denied");
}

static void compare_no_new_privs(const struct comparison *with, bool wanted,
				 struct inspect_row *row)
{
	int set = with->process->status.no_new_privs;
	const char *intended = wanted ? "set" : with->like ? "not set" : ANYTHING;

	if (set == STATUS_UNKNOWN)
		row_add_unreadable(row, "no_new_privs", intended, 0);
	else if (wanted && !set)
		item_note(
			row_add(row, VERDICT_LOOSER, "no_new_privs", intended, "not set"),
			"Without no_new_privs, a setuid or file-capability program gains privilege.");
	else
		row_add(row, with->like && set && !wanted ? VERDICT_TIGHTER : VERDICT_MATCH,
			"no_new_privs", intended, set ? "set" : "not set");
}

static void compare_label(const char *wanted, const char *label, struct inspect_row *row)
{
	bool unconfined =
		!label || text_equal(label, "unconfined") || text_ends(label, "(complain)");
	/* AppArmor adds the mode to the profile's name. */
	auto_free char *enforced = xasprintf("%s (enforce)", wanted ? wanted : "");
	struct inspect_item *item = row_add(row, VERDICT_MATCH, "security label",
					    wanted ? wanted : ANYTHING, label ? label : "none");

	if (!wanted || text_equal(wanted, label) || text_equal(enforced, label))
		return;
	if (text_equal(wanted, "unconfined")) {
		item->verdict = unconfined ? VERDICT_MATCH : VERDICT_TIGHTER;
	} else if (unconfined) {
		item->verdict = VERDICT_LOOSER;
		item_note(item, "No security module enforces %s on it.", wanted);
	} else {
		item->verdict = VERDICT_UNKNOWN;
		item_note(item,
			  "It has another label, and only the policy can say which allows more.");
	}
}

/* Borrows from the process. */
static struct intended_identity identity_like(const struct process *like)
{
	return (struct intended_identity){
		.has_uid = true,
		.has_gid = true,
		.has_groups = true,
		.uid = like->status.uid[ID_EFFECTIVE],
		.gid = like->status.gid[ID_EFFECTIVE],
		.groups = like->status.groups,
		.group_count = like->status.group_count,
		.no_new_privs = like->status.no_new_privs > 0,
		.label = like->label,
	};
}

static void compare(const struct comparison *with, struct inspect_row *row)
{
	const struct intended_identity wish =
		with->like ? identity_like(with->like) : with->intended->identity;
	struct strbuf summary[2] = { 0 };

	compare_ids(with, &wish, false, row, summary);
	compare_ids(with, &wish, true, row, summary);
	if (wish.not_root)
		compare_root(with, row);
	compare_groups(with, &wish, row);
	compare_no_new_privs(with, wish.no_new_privs, row);
	compare_label(wish.label, with->process->label, row);
	compare_maps(with, &wish, row);

	strbuf_puts(&summary[0], wish.no_new_privs ? ", no_new_privs" : "");
	strbuf_puts(&summary[1], with->process->status.no_new_privs > 0 ? ", no_new_privs" : "");
	row_finish_by_items(row, summary[0].data, summary[1].data);
	strbuf_free(&summary[0]);
	strbuf_free(&summary[1]);
}

const struct area_ops identity_area = { key, compare };
