// SPDX-License-Identifier: 0BSD
/* A namespace that is not the launcher's may still be another container's. The kernel does not say
 * who made one, so its oldest member stands for that: whoever joins later does not count. */
#include "probes/state/elders.h"

#include "base/alloc.h"
#include "base/index.h"

struct member {
	struct process_stat stat;
	uint64_t mounts, pids; /* its namespaces */
	bool related;	       /* it is in the tree, or an ancestor of it */
};

struct census {
	struct index places; /* in `oldest`, by the namespace's inode */
	struct member *oldest;
	size_t count;
	bool kinds[NAMESPACE_KINDS];
	uint64_t latest_start;
};

static void census_free(struct census *census)
{
	index_free(&census->places);
	free(census->oldest);
}

static uint64_t inode_of(const struct snapshot *snapshot, const struct process *process, int kind)
{
	return process->status.pid ? snapshot->namespaces[process->namespaces].of[kind].inode : 0;
}

static void enrol_tree(const struct snapshot *snapshot, struct census *census)
{
	for (const struct process *process = snapshot->processes;
	     process < snapshot->processes + snapshot->process_count; process++)
		for (int kind = 0; kind < NAMESPACE_KINDS; kind++) {
			uint64_t inode = inode_of(snapshot, process, kind);

			if (!inode || inode == inode_of(snapshot, &snapshot->viewer, kind) ||
			    inode == inode_of(snapshot, &snapshot->outside, kind) ||
			    index_find(&census->places, &inode, sizeof(inode), &(size_t){ 0 }))
				continue;
			index_add(&census->places, &inode, sizeof(inode), census->count);
			*ARRAY_PUSH(census->oldest, census->count) =
				(struct member){ { .pid = process->status.tgid,
						   .start_time = process->start_time },
						 .related = true };
			census->kinds[kind] = true;
			if (process->start_time > census->latest_start)
				census->latest_start = process->start_time;
		}
}

/* Start times count in ticks of 10 ms; within one, the pid decides. */
static bool is_older(const struct process_stat *a, const struct process_stat *b)
{
	return a->start_time != b->start_time ? a->start_time < b->start_time : a->pid < b->pid;
}

static void enrol(const struct process_stat *stat, bool related, struct census *census)
{
	auto_close int dir = pid_dir_open(stat->pid, NULL);
	size_t at;

	for (int kind = 0; dir >= 0 && kind < NAMESPACE_KINDS; kind++) {
		uint64_t inode = census->kinds[kind] ? namespace_inode(dir, kind) : 0;

		if (index_find(&census->places, &inode, sizeof(inode), &at) &&
		    is_older(stat, &census->oldest[at].stat))
			census->oldest[at] =
				(struct member){ *stat, namespace_inode(dir, NAMESPACE_MOUNT),
						 namespace_inode(dir, NAMESPACE_PID), related };
	}
}

static void enrol_others(const struct process_list *list, const struct snapshot *snapshot,
			 struct census *census)
{
	const struct process_entry *above =
		process_list_find(list, snapshot->processes->status.tgid);
	auto_free bool *related = xcalloc(list->count, sizeof(*related));

	for (; above && !related[above - list->entries];
	     above = process_list_find(list, above->stat.ppid))
		related[above - list->entries] = true;
	for (size_t i = 0; i < snapshot->process_count; i++)
		if ((above = process_list_find(list, snapshot->processes[i].status.tgid)))
			related[above - list->entries] = true;
	for (size_t i = 0; i < list->count; i++)
		if (list->entries[i].stat.start_time <= census->latest_start)
			enrol(&list->entries[i].stat, related[i], census);
}

/* A process that `runc exec` put into a container is no descendant of the container's init. */
static bool is_stranger(const struct snapshot *snapshot, const struct namespace_set *set, int kind,
			const struct member *member)
{
	bool same_container = kind != NAMESPACE_PID &&
			      member->pids == set->of[NAMESPACE_PID].inode &&
			      member->pids != inode_of(snapshot, &snapshot->viewer, NAMESPACE_PID);

	return !member->related && member->mounts &&
	       member->mounts != set->of[NAMESPACE_MOUNT].inode && !same_container;
}

void elders_find(struct process_list *list, struct snapshot *snapshot)
{
	AUTO(census_free) struct census census = { 0 };
	size_t at;

	enrol_tree(snapshot, &census);
	if (!census.count || (!list->count && process_list_read(PROCESSES_BARE, list, NULL) < 0))
		return;
	enrol_others(list, snapshot, &census);
	for (struct namespace_set *set = snapshot->namespaces;
	     set < snapshot->namespaces + snapshot->namespace_count; set++)
		for (int kind = 0; kind < NAMESPACE_KINDS; kind++)
			if (index_find(&census.places, &set->of[kind].inode, sizeof(uint64_t),
				       &at) &&
			    is_stranger(snapshot, set, kind, &census.oldest[at]))
				set->of[kind].elder = census.oldest[at].stat.pid;
}
