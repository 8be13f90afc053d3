// SPDX-License-Identifier: 0BSD
/* The cgroup row: the tightest cgroup limits up the hierarchy, and the rlimits. */
#include "base/alloc.h"
#include "routes/verify/row.h"

/* The kernel rounds a memory limit down to pages, and a CPU quota to microseconds. */
static const uint64_t rounding[CGROUP_RESOURCES] = { [CGROUP_MEMORY] = 64 * KIB, [CGROUP_CPU] = 1 };

static void key(const struct process *process, struct strbuf *out)
{
	KEY_ADD(out, process->limits);
}

static void note_source(struct inspect_item *item, enum cgroup_resource resource,
			const struct effective_limit *limit)
{
	auto_free char *used = cgroup_limit_format(resource, limit->used);

	if (limit->file && resource == CGROUP_CPU)
		item_note(item, "Set by %s.", limit->file);
	else if (limit->file)
		item_note(item, "Set by %s; %s in use.", limit->file, used);
	else
		item_note(item, "No cgroup in sight limits its %s.", item->name);
	if (item->verdict == VERDICT_LOOSER && limit->hidden_above) {
		item->verdict = VERDICT_UNKNOWN;
		item_note(item, "A cgroup above those that heptad can see may set less.");
	}
}

static void compare_limit(const struct comparison *with, enum cgroup_resource resource,
			  struct inspect_row *row, struct strbuf summary[2])
{
	const struct limit_set *sets = with->snapshot->limits;
	const struct effective_limit *limit = &sets[with->process->limits].cgroup[resource];
	struct effective_limit wish = { .value = with->intended->limits[resource] };

	if (with->like)
		wish = sets[with->like->limits].cgroup[resource];

	uint64_t wanted = wish.value;
	bool stated = with->like ? !wish.unreadable : wanted != 0;
	const char *name = cgroup_resource_name(resource);
	const char *unreadable = limit->unreadable ? limit->unreadable : wish.unreadable;
	auto_free char *intended =
		stated ? cgroup_limit_format(resource, wanted) : xstrdup(ANYTHING);
	auto_free char *effective = limit->unreadable ? xstrdup("not readable")
						      : cgroup_limit_format(resource, limit->value);
	bool alike =
		!stated || (limit->value <= wanted && wanted - limit->value <= rounding[resource]);
	struct inspect_item *item = row_add(row,
					    unreadable ? VERDICT_UNKNOWN
					    : alike    ? VERDICT_MATCH
						       : verdict_of_amounts(wanted, limit->value),
					    name, intended, effective);

	if (unreadable)
		item_note(item, "The %s limit is out of sight: %s.", name, unreadable);
	else
		note_source(item, resource, limit);
	if (stated && wanted != CGROUP_UNLIMITED)
		strbuf_printf(&summary[0], "%s%s %s", summary[0].len ? ", " : "", name, intended);
	if (limit->unreadable || limit->value != CGROUP_UNLIMITED)
		strbuf_printf(&summary[1], "%s%s %s", summary[1].len ? ", " : "", name, effective);
}

/* Only the hard limit binds: a process may move the soft one up to it. */
static void compare_rlimit(const struct comparison *with, int resource, struct inspect_row *row)
{
	const struct limit_set *sets = with->snapshot->limits;
	const struct limit_set *like = with->like ? &sets[with->like->limits] : NULL;
	const struct rlimit *limit = &sets[with->process->limits].rlimits.of[resource];
	bool stated = like || with->intended->has_rlimit[resource];
	rlim_t wanted =
		like ? like->rlimits.of[resource].rlim_max : with->intended->hard_rlimits[resource];
	auto_free char *intended = stated ? rlimit_format(resource, wanted) : xstrdup(ANYTHING);
	auto_free char *hard = rlimit_format(resource, limit->rlim_max);
	auto_free char *soft = rlimit_format(resource, limit->rlim_cur);
	auto_free char *effective = limit->rlim_cur == limit->rlim_max
					    ? xstrdup(hard)
					    : xasprintf("%s (soft %s)", hard, soft);
	struct inspect_item *item =
		row_add(row, stated ? verdict_of_amounts(wanted, limit->rlim_max) : VERDICT_MATCH,
			rlimit_name(resource), intended, effective);

	if (item->verdict == VERDICT_LOOSER)
		item_note(item, "Its hard %s is %s.", item->name, hard);
}

static void compare(const struct comparison *with, struct inspect_row *row)
{
	struct strbuf summary[2] = { 0 };

	for (int resource = 0; resource < CGROUP_RESOURCES; resource++)
		compare_limit(with, resource, row, summary);
	if (!with->snapshot->limits[with->process->limits].rlimits_known)
		row_add_unreadable(row, "rlimits", ANYTHING, 0);
	else if (with->like && !with->snapshot->limits[with->like->limits].rlimits_known)
		row_add_unreadable(row, "the parent's rlimits", "not readable", 0);
	else
		for (int resource = 0; resource < RLIM_NLIMITS; resource++)
			compare_rlimit(with, resource, row);
	row_finish_by_items(row,
			    summary[0].len ? summary[0].data
			    : with->like   ? "no limits"
					   : ANYTHING,
			    summary[1].len ? summary[1].data : "no limits");
	strbuf_free(&summary[0]);
	strbuf_free(&summary[1]);
}

const struct area_ops cgroup_area = { key, compare };
