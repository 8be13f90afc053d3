// SPDX-License-Identifier: 0BSD
/* Takes a snapshot: finds the tree and its surroundings, reads each task, then reads the filters.
 */
#include "probes/state/snapshot.h"

#include <dirent.h>
#include <string.h>

#include "base/alloc.h"
#include "base/file.h"
#include "base/text.h"
#include "probes/state/capture.h"
#include "probes/state/elders.h"
#include "probes/state/processes.h"

enum { MOST_ANCESTORS = 4096 };

/* Returns the directory of the process that was read, or -1. */
static int capture_reference(struct capture *capture, pid_t pid, struct process *out)
{
	auto_close int dir = pid > 0 ? pid_dir_open(pid, NULL) : -1;

	if (dir >= 0 && capture_task(capture, dir, out))
		return take_fd(&dir);
	out->command = xstrdup("");
	return -1;
}

/* The nearest ancestor that has another root, and is not in the sandbox's own pid namespace. */
static pid_t find_outside(const struct capture *capture, int dir, pid_t parent)
{
	uint64_t pids = namespace_inode(dir, NAMESPACE_PID);
	bool own_pids = pids != namespace_inode(capture->viewer_dir, NAMESPACE_PID);
	struct place root = view_root(dir);

	for (int i = 0; parent > 0 && !root.errnum && i < MOST_ANCESTORS; i++) {
		auto_close int above = pid_dir_open(parent, NULL);
		struct process_stat stat;

		if (above < 0 || !process_stat_read(above, "stat", &stat))
			return 0;
		struct place other = view_root(above);
		if (other.errnum)
			return 0;
		if (own_pids ? namespace_inode(above, NAMESPACE_PID) != pids
			     : other.mount_id != root.mount_id || other.inode != root.inode)
			return parent;
		parent = stat.ppid;
	}
	return 0;
}

/* A thread is listed if it differs from its process. If the main thread has exited, the first
 * thread that lives stands for the process. */
static void capture_threads(struct capture *capture, int dir, unsigned depth, bool has_leader)
{
	struct snapshot *snapshot = capture->snapshot;
	size_t leader = snapshot->process_count - has_leader;
	auto_close int tasks = openat(dir, "task", O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	DIR *listing = tasks < 0 ? NULL : fdopendir(tasks);

	if (!listing)
		return;
	take_fd(&tasks);
	for (const struct dirent *entry; (entry = readdir(listing));) {
		struct process thread;
		uint64_t tid;

		if (!text_to_u64(entry->d_name, &tid) ||
		    (has_leader && (pid_t)tid == snapshot->processes[leader].status.pid))
			continue;
		auto_close int task =
			openat(dirfd(listing), entry->d_name, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
		if (task < 0 ||
		    (has_leader &&
		     !capture_thread_differs(capture, task, &snapshot->processes[leader])) ||
		    !capture_task(capture, task, &thread))
			continue;
		thread.thread = has_leader;
		thread.depth = depth + has_leader;
		*ARRAY_PUSH(snapshot->processes, snapshot->process_count) = thread;
		has_leader = true;
	}
	closedir(listing);
}

/* `listed` is what the process was when the tree was found. False if it has gone since. */
static bool capture_process(struct capture *capture, int dir, const struct process_stat *listed,
			    unsigned depth)
{
	struct snapshot *snapshot = capture->snapshot;
	size_t before = snapshot->process_count;
	struct process_stat now;
	struct process process;

	if (!capture_task(capture, dir, &process)) {
		if (process_stat_read(dir, "stat", &now) && now.start_time == listed->start_time)
			capture_threads(capture, dir, depth, false);
		return snapshot->process_count > before;
	}
	if (process.start_time != listed->start_time) {
		process_free(&process);
		return false;
	}
	process.depth = depth;
	*ARRAY_PUSH(snapshot->processes, snapshot->process_count) = process;
	if (process.status.threads > 1)
		capture_threads(capture, dir, depth, true);
	return true;
}

static int capture_descendants(struct capture *capture, pid_t root, struct process_list *list,
			       struct error *err)
{
	size_t count;

	if (process_list_read(PROCESSES_BARE, list, err) < 0)
		return -1;
	auto_free struct process_branch *tree = process_list_tree(list, root, &count);
	/* The depth for a child of each level: those of a process that has gone move up. */
	auto_free unsigned *depths = xcalloc(count + 2, sizeof(*depths));
	depths[1] = 1;
	for (size_t i = 1; i < count; i++) {
		auto_close int dir = pid_dir_open(tree[i].entry->stat.pid, err);
		unsigned depth = depths[tree[i].depth];

		/* Out of descriptors, say: a tree with holes in it must not pass for a clean one.
		 */
		if (dir < 0 && err->errnum != ESRCH)
			return -1;
		depths[tree[i].depth + 1] =
			depth +
			(dir >= 0 && capture_process(capture, dir, &tree[i].entry->stat, depth));
	}
	return 0;
}

static size_t add_unread_filter(struct snapshot *snapshot, const char *reason)
{
	ARRAY_PUSH(snapshot->filters, snapshot->filter_count)->unreadable = xstrdup(reason);
	return snapshot->filter_count - 1;
}

static struct filter_target target_of(const struct process *process)
{
	return (struct filter_target){ process->status.pid, process->status.seccomp_filters,
				       process->start_time, process->filter };
}

void snapshot_remember_filters(const struct snapshot *snapshot, struct filter_memory *out)
{
	/* One more than each filter's place in the memory. */
	auto_free size_t *places = xcalloc(snapshot->filter_count, sizeof(*places));

	*out = (struct filter_memory){ 0 };
	for (size_t i = 0; i < snapshot->process_count; i++) {
		struct filter_target task = target_of(&snapshot->processes[i]);

		if (task.depth <= 0 || snapshot->filters[task.filter].count != (size_t)task.depth)
			continue;
		if (!places[task.filter]) {
			filter_copy(&snapshot->filters[task.filter],
				    ARRAY_PUSH(out->filters, out->filter_count));
			places[task.filter] = out->filter_count;
		}
		task.filter = places[task.filter] - 1;
		*ARRAY_PUSH(out->tasks, out->task_count) = task;
	}
}

/* Copies the remembered filters into the snapshot, and indexes them by task. */
static void recall_filters(const struct filter_memory *memory, struct snapshot *snapshot,
			   struct index *out)
{
	size_t first = snapshot->filter_count;

	for (size_t i = 0; i < memory->filter_count; i++)
		filter_copy(&memory->filters[i],
			    ARRAY_PUSH(snapshot->filters, snapshot->filter_count));
	for (size_t i = 0; i < memory->task_count; i++)
		if (memory->tasks[i].filter < memory->filter_count)
			index_add(out, &memory->tasks[i], offsetof(struct filter_target, filter),
				  first + memory->tasks[i].filter);
}

static void capture_filters(const struct snapshot_request *request, struct snapshot *snapshot)
{
	const struct process *viewer = &snapshot->viewer;
	const char *obstacle = filters_out_of_reach(
		&viewer->status, snapshot->namespaces[viewer->namespaces].of[NAMESPACE_USER].inode);
	auto_free struct process **asked = xcalloc(snapshot->process_count, sizeof(*asked));
	auto_free struct filter_target *targets =
		xcalloc(snapshot->process_count, sizeof(*targets));
	auto_index struct index recalled = { 0 };
	size_t count = 0;

	if (request->memory)
		recall_filters(request->memory, snapshot, &recalled);
	if (!obstacle && request->no_attach)
		obstacle = "The rules were left unread, so as not to stop the process.";
	size_t none = add_unread_filter(snapshot, NULL);
	size_t unread =
		add_unread_filter(snapshot, obstacle ? obstacle : "The rules were not read.");
	snapshot->viewer.filter = viewer->status.seccomp_mode ? unread : none;
	snapshot->parent.filter = snapshot->parent.status.seccomp_mode ? unread : none;
	snapshot->outside.filter = snapshot->outside.status.seccomp_mode ? unread : none;
	for (size_t i = 0; i < snapshot->process_count; i++) {
		struct process *process = &snapshot->processes[i];

		process->filter = process->status.seccomp_mode ? unread : none;
		targets[count] = target_of(process);
		if (process->status.seccomp_mode == SECCOMP_MODE_FILTER &&
		    !index_find(&recalled, &targets[count], offsetof(struct filter_target, filter),
				&process->filter) &&
		    !obstacle)
			asked[count++] = process;
	}
	if (count)
		filters_read(targets, count, &snapshot->filters, &snapshot->filter_count);
	for (size_t i = 0; i < count; i++)
		asked[i]->filter = targets[i].filter;
}

static int capture_all(struct capture *capture, struct error *err)
{
	const struct snapshot_request *request = capture->request;
	struct snapshot *snapshot = capture->snapshot;
	auto_close int dir = pid_dir_open(request->pid, err);
	auto_status struct status status = { 0 };
	auto_process_list struct process_list list = { 0 };
	struct process_stat root;

	if (dir < 0 || (capture->viewer_dir = pid_dir_open(0, err)) < 0)
		return -1;
	if (!process_stat_read(dir, "stat", &root) || status_read(dir, &status, NULL) < 0)
		return error_set(err, errno == ENOENT ? ESRCH : errno, "pid %d", request->pid);
	if (status.tgid != status.pid)
		return error_set(err, 0, "%d is a thread of process %d", status.pid, status.tgid);
	if (root.kernel_thread)
		return error_set(err, 0, "pid %d is a kernel thread: nothing confines it",
				 root.pid);
	mount_table_read(capture->viewer_dir, &capture->viewer_mounts, NULL);
	if (!capture_task(capture, capture->viewer_dir, &snapshot->viewer))
		return error_set(err, errno, "cannot read /proc/self");

	pid_t outside = request->outside ? request->outside : find_outside(capture, dir, root.ppid);
	capture->outside_dir = capture_reference(capture, outside, &snapshot->outside);
	auto_close int parent = capture_reference(capture, root.ppid, &snapshot->parent);
	if (!capture_process(capture, dir, &root, 0))
		return error_set(err, ESRCH, "pid %d has exited", root.pid);
	if (!request->alone && capture_descendants(capture, root.pid, &list, err) < 0)
		return -1;
	elders_find(&list, snapshot);
	capture_filters(request, snapshot);
	return 0;
}

int snapshot_take(const struct snapshot_request *request, struct snapshot *out, struct error *err)
{
	AUTO(capture_free)
	struct capture capture = { request, out, .viewer_dir = -1, .outside_dir = -1 };
	struct error ignored;

	*out = (struct snapshot){ 0 };
	if (capture_all(&capture, err ? err : &ignored) == 0)
		return 0;
	snapshot_free(out);
	return -1;
}
