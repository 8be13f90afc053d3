// SPDX-License-Identifier: 0BSD
/* The shape of a snapshot, by which it is sent, received and released. */
#include "base/shape.h"
#include "probes/state/capture.h"

enum { SNAPSHOT_VERSION = 1 };

static const struct shape status_shape[] = {
	{ SHAPE_ONE(struct status, name), .kind = SHAPE_KIND_CHARS },
	{ SHAPE_NUMBER(struct status, state) },
	{ SHAPE_NUMBER(struct status, pid) },
	{ SHAPE_NUMBER(struct status, tgid) },
	{ SHAPE_NUMBER(struct status, ppid) },
	{ SHAPE_NUMBER(struct status, tracer_pid) },
	{ SHAPE_NUMBERS(struct status, ns_pids) },
	{ SHAPE_BELOW(struct status, ns_pid_count, STATUS_PID_LEVELS + 1) },
	{ SHAPE_NUMBERS(struct status, uid) },
	{ SHAPE_NUMBERS(struct status, gid) },
	{ SHAPE_NUMBER_LIST(struct status, groups, group_count) },
	{ SHAPE_NUMBERS(struct status, caps) },
	{ SHAPE_NUMBER(struct status, no_new_privs) },
	{ SHAPE_NUMBER(struct status, seccomp_mode) },
	{ SHAPE_NUMBER(struct status, seccomp_filters) },
	{ SHAPE_NUMBER(struct status, threads) },
	{ SHAPE_NUMBER(struct status, umask) },
	{ SHAPE_NUMBER(struct status, signals_blocked) },
	{ SHAPE_NUMBER(struct status, signals_ignored) },
	{ SHAPE_NUMBER(struct status, signals_caught) },
	{ 0 },
};

static const struct shape descriptor_shape[] = {
	{ SHAPE_NUMBER(struct descriptor, number) },
	{ SHAPE_BELOW(struct descriptor, kind, DESCRIPTOR_KINDS) },
	{ SHAPE_BELOW(struct descriptor, reach, REACH_OUTSIDE + 1) },
	{ SHAPE_TEXT(struct descriptor, target) },
	{ SHAPE_NUMBER(struct descriptor, flags) },
	{ SHAPE_NUMBER(struct descriptor, mount_id) },
	{ SHAPE_NUMBER(struct descriptor, dev) },
	{ SHAPE_NUMBER(struct descriptor, inode) },
	{ SHAPE_NUMBER(struct descriptor, rdev) },
	{ SHAPE_NUMBER(struct descriptor, network) },
	{ SHAPE_NUMBER(struct descriptor, peer) },
	{ SHAPE_NUMBER(struct descriptor, errnum) },
	{ 0 },
};

static const struct shape process_shape[] = {
	{ SHAPE_STRUCT(struct process, status, status_shape) },
	{ SHAPE_NUMBER(struct process, start_time) },
	{ SHAPE_NUMBER(struct process, depth) },
	{ SHAPE_BOOL(struct process, thread) },
	{ SHAPE_NUMBER(struct process, session) },
	{ SHAPE_NUMBER(struct process, terminal) },
	{ SHAPE_TEXT(struct process, command) },
	{ SHAPE_OPTIONAL_TEXT(struct process, program) },
	{ SHAPE_OPTIONAL_TEXT(struct process, label) },
	{ SHAPE_LIST(struct process, descriptors.items, descriptors.count, descriptor_shape) },
	{ SHAPE_NUMBER(struct process, descriptors.errnum) },
	{ SHAPE_NUMBER(struct process, namespaces) },
	{ SHAPE_NUMBER(struct process, view) },
	{ SHAPE_NUMBER(struct process, filter) },
	{ SHAPE_NUMBER(struct process, limits) },
	{ 0 },
};

static const struct shape namespace_shape[] = {
	{ SHAPE_NUMBER(struct namespace_id, inode) },
	{ SHAPE_NUMBER(struct namespace_id, errnum) },
	{ SHAPE_NUMBER(struct namespace_id, owner) },
	{ SHAPE_NUMBER(struct namespace_id, owner_errnum) },
	{ SHAPE_NUMBER(struct namespace_id, elder) },
	{ 0 },
};

static const struct shape range_shape[] = {
	{ SHAPE_NUMBER(struct id_range, inside) },
	{ SHAPE_NUMBER(struct id_range, outside) },
	{ SHAPE_NUMBER(struct id_range, count) },
	{ 0 },
};

static const struct shape namespace_set_shape[] = {
	{ SHAPE_STRUCTS(struct namespace_set, of, namespace_shape) },
	{ SHAPE_LIST(struct namespace_set, uid_map.ranges, uid_map.count, range_shape) },
	{ SHAPE_LIST(struct namespace_set, gid_map.ranges, gid_map.count, range_shape) },
	{ SHAPE_BELOW(struct namespace_set, setgroups, SETGROUPS_DENIED + 1) },
	{ 0 },
};

static const struct shape place_shape[] = {
	{ SHAPE_OPTIONAL_TEXT(struct place, path) },
	{ SHAPE_OPTIONAL_TEXT(struct place, resolved) },
	{ SHAPE_NUMBER(struct place, errnum) },
	{ SHAPE_NUMBER(struct place, mount_id) },
	{ SHAPE_NUMBER(struct place, mode) },
	{ SHAPE_NUMBER(struct place, dev) },
	{ SHAPE_NUMBER(struct place, inode) },
	{ SHAPE_NUMBER(struct place, rdev) },
	{ 0 },
};

static const struct shape device_shape[] = {
	{ SHAPE_TEXT(struct device_node, path) },
	{ SHAPE_BOOL(struct device_node, block) },
	{ SHAPE_NUMBER(struct device_node, major) },
	{ SHAPE_NUMBER(struct device_node, minor) },
	{ 0 },
};

/* The mount table travels as its text. */
static const struct shape view_shape[] = {
	{ SHAPE_OPTIONAL_TEXT(struct view, mountinfo) },
	{ SHAPE_STRUCT(struct view, root, place_shape) },
	{ SHAPE_LIST(struct view, places, place_count, place_shape) },
	{ SHAPE_LIST(struct view, devices, device_count, device_shape) },
	{ SHAPE_NUMBER(struct view, devices_errnum) },
	{ 0 },
};

static const struct shape limit_shape[] = {
	{ SHAPE_NUMBER(struct effective_limit, value) },
	{ SHAPE_NUMBER(struct effective_limit, used) },
	{ SHAPE_OPTIONAL_TEXT(struct effective_limit, file) },
	{ SHAPE_OPTIONAL_TEXT(struct effective_limit, unreadable) },
	{ SHAPE_BOOL(struct effective_limit, hidden_above) },
	{ 0 },
};

static const struct shape rlimit_shape[] = {
	{ SHAPE_NUMBER(struct rlimit, rlim_cur) },
	{ SHAPE_NUMBER(struct rlimit, rlim_max) },
	{ 0 },
};

static const struct shape limit_set_shape[] = {
	{ SHAPE_STRUCTS(struct limit_set, cgroup, limit_shape) },
	{ SHAPE_STRUCTS(struct limit_set, rlimits.of, rlimit_shape) },
	{ SHAPE_BOOL(struct limit_set, rlimits_known) },
	{ 0 },
};

static const struct shape snapshot_shape[] = {
	{ SHAPE_LIST(struct snapshot, processes, process_count, process_shape) },
	{ SHAPE_STRUCT(struct snapshot, parent, process_shape) },
	{ SHAPE_STRUCT(struct snapshot, outside, process_shape) },
	{ SHAPE_STRUCT(struct snapshot, viewer, process_shape) },
	{ SHAPE_LIST(struct snapshot, namespaces, namespace_count, namespace_set_shape) },
	{ SHAPE_LIST(struct snapshot, views, view_count, view_shape) },
	{ SHAPE_LIST(struct snapshot, filters, filter_count, filter_shape) },
	{ SHAPE_LIST(struct snapshot, limits, limit_count, limit_set_shape) },
	{ 0 },
};

void process_free(struct process *process)
{
	shape_free(process_shape, process);
	*process = (struct process){ 0 };
}

void snapshot_free(struct snapshot *snapshot)
{
	for (size_t i = 0; i < snapshot->view_count; i++)
		mount_table_free(&snapshot->views[i].mounts);
	shape_free(snapshot_shape, snapshot);
	*snapshot = (struct snapshot){ 0 };
}

json_t *snapshot_to_json(const struct snapshot *snapshot)
{
	json_t *document = shape_to_json(snapshot_shape, snapshot);

	json_put(document, "version", json_integer(SNAPSHOT_VERSION));
	return document;
}

static bool refers_within(const struct snapshot *snapshot, const struct process *process)
{
	return process->namespaces < snapshot->namespace_count &&
	       process->view < snapshot->view_count && process->filter < snapshot->filter_count &&
	       process->limits < snapshot->limit_count;
}

static int check(struct snapshot *snapshot, struct error *err)
{
	if (!snapshot->process_count)
		return error_set(err, 0, "no processes");
	if (!refers_within(snapshot, &snapshot->parent) ||
	    !refers_within(snapshot, &snapshot->outside) ||
	    !refers_within(snapshot, &snapshot->viewer))
		return error_set(err, 0, "an index is out of range");
	for (size_t i = 0; i < snapshot->process_count; i++) {
		const struct process *process = &snapshot->processes[i];

		if (!refers_within(snapshot, process))
			return error_set(err, 0, "an index is out of range");
		if (i ? !process->depth || process->depth > process[-1].depth + 1 : process->depth)
			return error_set(err, 0, "the processes are not a tree");
	}
	for (size_t i = 0; i < snapshot->view_count; i++) {
		struct view *view = &snapshot->views[i];

		if (view->mountinfo && mount_table_parse(view->mountinfo, &view->mounts, err) < 0)
			return -1;
	}
	return 0;
}

int snapshot_from_json(const json_t *document, struct snapshot *out, struct error *err)
{
	*out = (struct snapshot){ 0 };
	if (json_get_int(document, "version") != SNAPSHOT_VERSION)
		return error_set(err, 0, "not a snapshot of version %d", SNAPSHOT_VERSION);
	if (shape_from_json(snapshot_shape, document, out, err) == 0 && check(out, err) == 0)
		return 0;
	snapshot_free(out);
	return error_wrap(err, "snapshot");
}
