// SPDX-License-Identifier: 0BSD
/* Walks a snapshot, gives each process its role, and has each area write its row. */
#include "routes/verify/compare.h"

#include <string.h>

#include "base/alloc.h"
#include "base/text.h"
#include "routes/verify/row.h"

#define LAUNCHERS                                                                                  \
	"bwrap runc crun youki conmon containerd-shim-runc-v2 systemd-nspawn unshare sudo timeout"

static const struct area_ops *const areas[AREA_COUNT] = {
	[AREA_IDENTITY] = &identity_area,     [AREA_CAPS] = &caps_area,
	[AREA_NAMESPACES] = &namespaces_area, [AREA_FDS] = &fds_area,
	[AREA_FILTER] = &filter_area,	      [AREA_CGROUP] = &cgroup_area,
	[AREA_MOUNTS] = &mounts_area,	      [AREA_DEVICES] = &devices_area,
	[AREA_SIGNALS] = &signals_area,
};

/* A process, with what its descendants take over from it. */
struct level {
	const struct process *process, *top, *outside;
	bool launcher;
};

static bool stand_together(const struct process *a, const struct process *b)
{
	return a->view == b->view && a->namespaces == b->namespaces;
}

/* Another user's executable is hidden, and an upgrade leaves it "runc (deleted)". */
static bool has_launcher_name(const struct process *process)
{
	const char *slash = process->program ? strrchr(process->program, '/') : NULL;

	if (slash && !text_ends(slash, " (deleted)"))
		return text_among(slash + 1, LAUNCHERS);
	return text_among(process->status.name, LAUNCHERS " containerd-shim");
}

/* A name is not enough, since any program can be called bwrap: it must also stand at the top of the
 * tree, not be a sandbox's init, and have a sandbox below it. */
static bool is_launcher(const struct snapshot *snapshot, const struct process *process)
{
	const struct process *end = snapshot->processes + snapshot->process_count;
	const struct status *status = &process->status;

	if (!has_launcher_name(process) || !stand_together(process, snapshot->processes) ||
	    (status->ns_pid_count && status->ns_pids[status->ns_pid_count - 1] == 1))
		return false;
	for (const struct process *below = process + 1;
	     below < end && below->depth > process->depth; below++)
		if (!stand_together(below, process))
			return true;
	return false;
}

static struct inspect_process *add_process(struct inspect_report *report,
					   const struct process *process, enum inspect_role role)
{
	struct inspect_process *entry = ARRAY_PUSH(report->processes, report->process_count);

	*entry = (struct inspect_process){
		.pid = process->thread ? process->status.pid : process->status.tgid,
		.parent = process->thread ? process->status.tgid : process->status.ppid,
		.start_time = process->start_time,
		.depth = process->depth,
		.role = role,
		.command = xstrdup(process->command),
	};
	return entry;
}

/* Keeps the rows in order of verdict, and within a verdict in the order that they came. */
static void attach_row(struct inspect_report *report, struct inspect_process *entry, size_t row)
{
	int rank = verdict_rank(report->rows[row].verdict);
	size_t at = entry->row_count++;

	for (; at && verdict_rank(report->rows[entry->rows[at - 1]].verdict) > rank; at--)
		entry->rows[at] = entry->rows[at - 1];
	entry->rows[at] = row;
	report->totals[report->rows[row].verdict]++;
}

static size_t add_unknown_row(struct inspect_report *report, enum area area, const char *effective,
			      const char *reason)
{
	struct inspect_row *row = ARRAY_PUSH(report->rows, report->row_count);

	row->area = area;
	item_note(row_add(row, VERDICT_UNKNOWN, area_name(area), "-", effective), "%s", reason);
	row_finish(row, "-", effective);
	return report->row_count - 1;
}

/* Thousands of processes mostly have the same few rows, which are then worked out only once. */
static size_t find_row(const struct comparison *with, enum area area, struct index *known,
		       struct inspect_report *report)
{
	auto_strbuf struct strbuf key = { 0 };
	size_t at = report->row_count;

	KEY_ADD(&key, area);
	KEY_ADD(&key, with->top);
	KEY_ADD(&key, with->outside);
	areas[area]->key(with->process, &key);
	/* The parent's descriptors would make the key as long as their list, for every child. */
	if (area == AREA_FDS)
		KEY_ADD(&key, with->like);
	else if (with->like)
		areas[area]->key(with->like, &key);
	if (index_find(known, key.data, key.len, &at))
		return at;
	index_add(known, key.data, key.len, at);

	struct inspect_row *row = ARRAY_PUSH(report->rows, report->row_count);
	row->area = area;
	areas[area]->compare(with, row);
	return at;
}

/* With no parent in sight, the effective state is still worth showing. */
static void withdraw_verdict(struct inspect_row *row)
{
	static const char reason[] = "There is no intent, and no parent in sight to compare with.";

	for (size_t i = 0; i < row->item_count; i++)
		if (row->items[i].verdict != VERDICT_LOOSER)
			row->items[i].verdict = VERDICT_UNKNOWN;
	if (row->verdict == VERDICT_LOOSER || text_starts(row->note, reason))
		return;

	auto_free char *before = row->note;
	row->verdict = VERDICT_UNKNOWN;
	row->note = xasprintf("%s%s%s", reason, *before ? " " : "", before);
}

static struct level place_process(const struct snapshot *snapshot, const struct process *process,
				  const struct level *above, bool by_intent,
				  unsigned launcher_levels)
{
	struct level level = { process, above->top, above->outside, false };

	if (process->thread)
		level.launcher = above->launcher;
	else if (by_intent && !above->top)
		level.launcher = process->depth < launcher_levels ||
				 (!launcher_levels && is_launcher(snapshot, process));
	/* heptad's init is a launcher too, but stands inside. */
	if (level.launcher && !launcher_levels)
		level.outside = process;
	if (!level.launcher && !level.top)
		level.top = process;
	return level;
}

void compare_snapshot(const struct intended *intended, const struct snapshot *snapshot,
		      const struct compare_options *options, struct inspect_report *report)
{
	auto_free struct level *levels = xcalloc(snapshot->process_count + 1, sizeof(*levels));
	auto_index struct index known = { 0 }, pids = { 0 };
	static const struct intended nothing;

	for (size_t i = 0; i < snapshot->process_count; i++)
		index_add(&pids, &snapshot->processes[i].status.tgid, sizeof(pid_t), i);
	levels[0].process = snapshot->parent.status.pid ? &snapshot->parent : NULL;
	levels[0].outside = snapshot->outside.status.pid ? &snapshot->outside : NULL;
	for (size_t i = 0; i < snapshot->process_count; i++) {
		const struct process *process = &snapshot->processes[i];
		const struct level *above = &levels[process->depth];
		struct level level =
			place_process(snapshot, process, above, intended, options->launcher_levels);
		enum inspect_role role = level.launcher	   ? ROLE_LAUNCHER
					 : options->guest  ? ROLE_GUEST
					 : process->thread ? ROLE_THREAD
							   : ROLE_WORKLOAD;
		struct inspect_process *entry = add_process(report, process, role);

		levels[process->depth + 1] = level;
		entry->depth += options->depth;
		struct comparison with = { snapshot,  intended ? intended : &nothing,
					   process,   intended ? NULL : above->process,
					   level.top, level.outside,
					   &pids };
		for (int area = 0; !level.launcher && area < AREA_COUNT; area++) {
			size_t row = find_row(&with, area, &known, report);

			if (!intended && !with.like)
				withdraw_verdict(&report->rows[row]);
			attach_row(report, entry, row);
		}
	}
}

void compare_opaque(const struct snapshot *snapshot, unsigned launcher_levels, const char *reason,
		    struct inspect_report *report)
{
	size_t first_row = report->row_count;

	for (int area = 0; area < AREA_COUNT; area++)
		add_unknown_row(report, area, "opaque from outside", reason);
	for (size_t i = 0; i < snapshot->process_count; i++) {
		const struct process *process = &snapshot->processes[i];
		bool last = i + 1 == snapshot->process_count;
		bool launcher = process->depth < launcher_levels && !last;
		struct inspect_process *entry =
			process->thread && !last
				? NULL
				: add_process(report, process,
					      launcher ? ROLE_LAUNCHER : ROLE_OPAQUE);

		for (int area = 0; entry && !launcher && area < AREA_COUNT; area++)
			attach_row(report, entry, first_row + area);
	}
}
