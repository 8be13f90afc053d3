// SPDX-License-Identifier: 0BSD
/* Reads one task into a snapshot. What tasks have in common is read in full only the first time. */
#include "probes/state/capture.h"

#include <linux/kcmp.h>
#include <string.h>
#include <sys/syscall.h>

#include "base/alloc.h"
#include "base/file.h"
#include "base/text.h"
#include "probes/state/processes.h"

/* A task that is exiting has lost its namespaces and descriptors, and would look confined. */
static bool is_alive(int dir, struct process_stat *out)
{
	return process_stat_read(dir, "stat", out) && !out->exiting;
}

/* Whether what was just read from the task may be handed to other tasks too. */
static bool may_share(int dir)
{
	struct process_stat stat;

	return is_alive(dir, &stat);
}

static void read_inodes(int dir, uint64_t inodes[NAMESPACE_KINDS])
{
	for (int kind = 0; kind < NAMESPACE_KINDS; kind++)
		inodes[kind] = namespace_inode(dir, kind);
}

static void add_file(struct strbuf *key, int dir, const char *path)
{
	file_read(dir, path, MOUNTINFO_LIMIT, key, NULL);
	strbuf_add(key, "", 1);
}

static size_t capture_namespaces(struct capture *capture, int dir)
{
	struct snapshot *snapshot = capture->snapshot;
	auto_strbuf struct strbuf key = { 0 };
	uint64_t inodes[NAMESPACE_KINDS];
	size_t at = snapshot->namespace_count;

	read_inodes(dir, inodes);
	strbuf_add(&key, inodes, sizeof(inodes));
	/* Anyone may read the maps, even of a process whose namespaces they may not. */
	if (!inodes[NAMESPACE_USER]) {
		add_file(&key, dir, "uid_map");
		add_file(&key, dir, "gid_map");
	}
	if (index_find(&capture->namespaces, key.data, key.len, &at))
		return at;

	struct namespace_set *set = ARRAY_PUSH(snapshot->namespaces, snapshot->namespace_count);
	bool unchanged = true;
	idmap_read(dir, "uid_map", &set->uid_map, NULL);
	idmap_read(dir, "gid_map", &set->gid_map, NULL);
	set->setgroups = setgroups_read(dir);
	for (int kind = 0; kind < NAMESPACE_KINDS; kind++) {
		set->of[kind] = namespace_read(dir, kind);
		unchanged &= set->of[kind].inode == inodes[kind];
	}
	if (unchanged && may_share(dir))
		index_add(&capture->namespaces, key.data, key.len, at);
	return at;
}

static bool same_place(const struct place *a, const struct place *b)
{
	return a->mount_id == b->mount_id && a->dev == b->dev && a->inode == b->inode;
}

static size_t capture_view(struct capture *capture, int dir)
{
	struct snapshot *snapshot = capture->snapshot;
	auto_strbuf struct strbuf key = { 0 };
	struct place root = view_root(dir);
	/* A mount belongs to one namespace, so its id stands for that too. */
	uint64_t identity[] = { root.mount_id, root.dev, root.inode };
	size_t at = snapshot->view_count;

	strbuf_add(&key, identity, sizeof(identity));
	if (root.mount_id < 0)
		add_file(&key, dir, "mountinfo");
	if (index_find(&capture->views, key.data, key.len, &at))
		return at;

	struct view *view = ARRAY_PUSH(snapshot->views, snapshot->view_count);
	view->root = root;
	view_read(dir, capture->request->paths, view);
	root = view_root(dir);
	if (same_place(&root, &view->root) && may_share(dir))
		index_add(&capture->views, key.data, key.len, at);
	return at;
}

static void read_limit(const struct capture *capture, const char *membership,
		       enum cgroup_resource resource, struct effective_limit *out)
{
	struct cgroup_limit limit;
	struct cgroup cgroup;
	struct error err;

	if (cgroup_locate(membership, &capture->viewer_mounts, cgroup_resource_name(resource),
			  &cgroup, &err) < 0 ||
	    cgroup_limit_tightest(&cgroup, resource, &limit, &err) < 0) {
		out->unreadable = xstrdup(err.text);
		return;
	}
	*out = (struct effective_limit){ limit.value, limit.used,
					 xstrdup(*limit.file ? limit.file : NULL),
					 .hidden_above = limit.hidden_above };
}

static size_t capture_limits(struct capture *capture, int dir, const char *membership)
{
	struct snapshot *snapshot = capture->snapshot;
	auto_strbuf struct strbuf key = { 0 };
	size_t at = snapshot->limit_count;
	char rlimits[4096];

	file_read_line(dir, "limits", rlimits, sizeof(rlimits));
	strbuf_puts(&key, rlimits);
	strbuf_puts(&key, membership);
	if (index_find(&capture->limits, key.data, key.len, &at))
		return at;

	struct limit_set *set = ARRAY_PUSH(snapshot->limits, snapshot->limit_count);
	set->rlimits_known = rlimits_parse(rlimits, &set->rlimits, NULL) == 0;
	for (int resource = 0; resource < CGROUP_RESOURCES; resource++)
		read_limit(capture, membership, resource, &set->cgroup[resource]);
	index_add(&capture->limits, key.data, key.len, at);
	return at;
}

/* Calls that take a pid need this /proc to be our own namespace's; and a filter of ours might
 * answer such unusual calls by killing. */
static bool may_call_on_pids(const struct capture *capture)
{
	const struct status *viewer = &capture->snapshot->viewer.status;

	return viewer->seccomp_mode == 0 && viewer->ns_pid_count == 1;
}

static bool same_v1_cgroup(const char *ours, const char *theirs, const char *controller)
{
	struct cgroup a, b;

	return !cgroup_parse(ours, controller, &a) || a.version != 1 ||
	       (cgroup_parse(theirs, controller, &b) && text_equal(a.path, b.path));
}

static void explain_sockets(struct capture *capture, int dir, const char *membership,
			    struct process *process)
{
	const struct snapshot *snapshot = capture->snapshot;
	const struct process *owners[] = { process, &snapshot->outside, &snapshot->viewer };
	const int dirs[] = { dir, capture->outside_dir, capture->viewer_dir };
	struct socket_holder holder = { .pid = process->status.tgid };
	bool any = false;

	for (size_t i = 0; i < process->descriptors.count; i++)
		any |= process->descriptors.items[i].kind == DESCRIPTOR_SOCKET &&
		       !process->descriptors.items[i].copied;
	if (!any)
		return;
	for (size_t i = 0; i < ARRAY_LEN(dirs); i++)
		if (dirs[i] >= 0 && owners[i]->status.pid)
			holder.windows[holder.window_count++] = (struct network_window){
				dirs[i],
				snapshot->namespaces[owners[i]->namespaces].of[NAMESPACE_NET].inode
			};
	holder.may_borrow = !capture->request->no_attach && may_call_on_pids(capture) &&
			    same_v1_cgroup(capture->viewer_cgroups, membership, "net_cls") &&
			    same_v1_cgroup(capture->viewer_cgroups, membership, "net_prio");
	sockets_explain(&capture->sockets, &holder, &process->descriptors);
}

static char *read_label(struct capture *capture, int dir)
{
	char label[512];

	if (capture->no_labels)
		return NULL;
	if (file_read_line(dir, "attr/current", label, sizeof(label)) < 0) {
		capture->no_labels = errno == EINVAL;
		return NULL;
	}
	/* "kernel" is what SELinux calls everything until a policy is loaded. */
	return xstrdup(*label && !text_equal(label, "kernel") ? label : NULL);
}

static bool reaches_outside(const struct descriptor_list *list)
{
	for (size_t i = 0; i < list->count; i++)
		if (list->items[i].reach == REACH_OUTSIDE &&
		    list->items[i].number > STDERR_FILENO && *list->items[i].target == '/' &&
		    !list->items[i].copied)
			return true;
	return false;
}

/* A mount made after the view was read is not in it, and a file there would seem to lie outside. */
static void recheck_reach(int dir, const struct view *view, struct descriptor_list *list)
{
	auto_mount_table struct mount_table now = { 0 };

	if (mount_table_read(dir, &now, NULL) < 0)
		return;
	for (struct descriptor *fd = list->items; fd && fd < list->items + list->count; fd++)
		if (fd->reach == REACH_OUTSIDE && *fd->target == '/' &&
		    !mount_by_id(&view->mounts, fd->mount_id) && mount_by_id(&now, fd->mount_id))
			fd->reach = REACH_INSIDE;
}

static void capture_descriptors(const struct capture *capture, int dir, struct process *out)
{
	const struct snapshot *snapshot = capture->snapshot;
	const struct process *last =
		snapshot->process_count ? &snapshot->processes[snapshot->process_count - 1] : NULL;
	struct descriptor_source source = {
		dir, out->status.pid, &snapshot->views[out->view], out->status.ns_pid_count, NULL, 0
	};

	if (last && last->view == out->view && last->namespaces == out->namespaces &&
	    may_call_on_pids(capture)) {
		source.sibling = &last->descriptors;
		source.sibling_pid = last->status.pid;
	}
	descriptors_read(&source, &out->descriptors);
	if (reaches_outside(&out->descriptors))
		recheck_reach(dir, source.view, &out->descriptors);
}

bool capture_task(struct capture *capture, int dir, struct process *out)
{
	auto_strbuf struct strbuf membership = { 0 };
	struct process_stat stat;

	*out = (struct process){ 0 };
	if (status_read(dir, &out->status, NULL) < 0)
		return false;
	file_read(dir, "cgroup", MIB, &membership, NULL);
	if (!capture->viewer_cgroups)
		capture->viewer_cgroups = xstrdup(strbuf_text(&membership));
	out->command = process_command(dir, out->status.name);
	out->program = file_read_link(dir, "exe");
	out->label = read_label(capture, dir);
	out->namespaces = capture_namespaces(capture, dir);
	out->view = capture_view(capture, dir);
	out->limits = capture_limits(capture, dir, strbuf_text(&membership));

	capture_descriptors(capture, dir, out);
	explain_sockets(capture, dir, strbuf_text(&membership), out);

	if (!is_alive(dir, &stat)) {
		process_free(out);
		return false;
	}
	out->start_time = stat.start_time;
	out->session = stat.session;
	out->terminal = stat.terminal;
	return true;
}

static bool same_credentials(const struct status *a, const struct status *b)
{
	return memcmp(a->uid, b->uid, sizeof(a->uid)) == 0 &&
	       memcmp(a->gid, b->gid, sizeof(a->gid)) == 0 &&
	       memcmp(a->caps, b->caps, sizeof(a->caps)) == 0 && a->group_count == b->group_count &&
	       (!a->group_count ||
		memcmp(a->groups, b->groups, a->group_count * sizeof(*a->groups)) == 0) &&
	       a->no_new_privs == b->no_new_privs && a->seccomp_mode == b->seccomp_mode &&
	       a->seccomp_filters == b->seccomp_filters;
}

bool capture_thread_differs(struct capture *capture, int dir, const struct process *process)
{
	auto_status struct status status = { 0 };
	auto_strbuf struct strbuf membership = { 0 };
	auto_free char *label = read_label(capture, dir);

	if (status_read(dir, &status, NULL) < 0)
		return false;
	file_read(dir, "cgroup", MIB, &membership, NULL);
	return !same_credentials(&status, &process->status) ||
	       ((label || process->label) && !text_equal(label, process->label)) ||
	       capture_namespaces(capture, dir) != process->namespaces ||
	       capture_view(capture, dir) != process->view ||
	       capture_limits(capture, dir, strbuf_text(&membership)) != process->limits ||
	       (may_call_on_pids(capture) &&
		syscall(SYS_kcmp, status.pid, process->status.pid, KCMP_FILES, 0, 0) > 0);
}

void capture_free(struct capture *capture)
{
	index_free(&capture->namespaces);
	index_free(&capture->views);
	index_free(&capture->limits);
	socket_tables_free(&capture->sockets);
	fd_close(&capture->viewer_dir);
	fd_close(&capture->outside_dir);
	mount_table_free(&capture->viewer_mounts);
	free(capture->viewer_cgroups);
}
