// SPDX-License-Identifier: 0BSD
/* Where a process's cgroups are, in v1, v2 or a mixture, and what they limit. */
#include "probes/state/cgroups.h"

#include <dirent.h>
#include <stdio.h>
#include <string.h>

#include "base/alloc.h"
#include "base/file.h"
#include "base/size.h"
#include "base/text.h"
#include "probes/state/status.h"

/* File names by cgroup version. */
static const struct {
	const char *controller, *limit[2], *used[2];
} resources[CGROUP_RESOURCES] = {
	[CGROUP_MEMORY] = { "memory",
			    { "memory.limit_in_bytes", "memory.max" },
			    { "memory.usage_in_bytes", "memory.current" } },
	[CGROUP_PIDS] = { "pids", { "pids.max", "pids.max" }, { "pids.current", "pids.current" } },
	[CGROUP_CPU] = { "cpu", { "cpu.cfs_quota_us", "cpu.max" }, { NULL, NULL } },
};

/* v1 spells "no limit" as the largest count of pages that a long can hold. */
#define V1_UNLIMITED (1ULL << 62)

const char *cgroup_resource_name(enum cgroup_resource resource)
{
	return resources[resource].controller;
}

bool cgroup_parse(const char *membership, const char *controller, struct cgroup *out)
{
	auto_free char *copy = xstrdup(membership);

	out->version = 0;
	for (char *rest = copy, *line; out->version != 1 && (line = strsep(&rest, "\n"));) {
		strsep(&line, ":");
		const char *controllers = strsep(&line, ":");

		if (!line || *line != '/' ||
		    (*controllers && !(controller && mount_option(controllers, controller))))
			continue;
		out->version = *controllers ? 1 : 2;
		text_copy(out->path, sizeof(out->path), line);
	}
	return out->version != 0;
}

static bool holds_us(const char *dir)
{
	auto_free char *path = xasprintf("%s/cgroup.procs", dir);
	auto_free char *line = xasprintf("\n%d\n", getpid());
	auto_strbuf struct strbuf pids = { 0 };

	strbuf_puts(&pids, "\n");
	return file_read(AT_FDCWD, path, 16 * MIB, &pids, NULL) == 0 && strstr(pids.data, line);
}

/* Finds the folder `depth` levels below `dir` that has our own cgroup at `own_path` below it. */
static char *find_namespace_root(const char *dir, size_t depth, const char *own_path)
{
	if (!depth) {
		auto_free char *own = xasprintf("%s%s", dir, own_path);

		return holds_us(own) ? xstrdup(dir) : NULL;
	}

	DIR *listing = opendir(dir);
	char *found = NULL;
	if (!listing)
		return NULL;
	for (const struct dirent *entry; !found && (entry = readdir(listing));) {
		if (entry->d_type != DT_DIR || text_equal(entry->d_name, ".") ||
		    text_equal(entry->d_name, ".."))
			continue;
		auto_free char *below = xasprintf("%s/%s", dir, entry->d_name);
		found = find_namespace_root(below, depth - 1, own_path);
	}
	closedir(listing);
	return found;
}

/* A mount made outside our cgroup namespace has a root such as "/../..": it says how far below the
 * mount point our namespace begins, but not under which names. */
static char *through_outer_mount(const struct mount *mount, const char *controller,
				 const char *path)
{
	auto_strbuf struct strbuf membership = { 0 };
	const char *root = mount->root;
	struct cgroup own;
	size_t depth = 0;

	for (; text_path_within(root, "/.."); root += 3)
		depth++;
	if (!depth || *root ||
	    file_read(AT_FDCWD, "/proc/self/cgroup", MIB, &membership, NULL) < 0 ||
	    !cgroup_parse(membership.data, controller, &own))
		return NULL;
	auto_free char *top = find_namespace_root(mount->point, depth, own.path);
	auto_free char *dir = top ? xasprintf("%s%s", top, path) : NULL;
	return dir ? realpath(dir, NULL) : NULL;
}

static char *through_mount(const struct mount *mount, const char *controller, const char *path)
{
	const char *below = path + (text_equal(mount->root, "/") ? 0 : strlen(mount->root));

	if (!text_path_within(path, mount->root))
		return through_outer_mount(mount, controller, path);
	if (text_path_within(below, "/.."))
		return NULL;
	return xasprintf("%s%s", mount->point, text_equal(below, "/") ? "" : below);
}

/* Only the true root lacks cgroup.type (v2), or has release_agent (v1). */
static bool is_hierarchy_root(const char *dir, int version)
{
	auto_free char *path =
		xasprintf("%s/%s", dir, version == 1 ? "release_agent" : "cgroup.type");

	return (access(path, F_OK) == 0) == (version == 1);
}

int cgroup_locate(const char *membership, const struct mount_table *ours, const char *controller,
		  struct cgroup *out, struct error *err)
{
	const char *name = controller ? controller : "v2";
	size_t most_levels = 0;

	if (!cgroup_parse(membership, controller, out))
		return error_set(err, ENOENT, "no %s cgroup", name);
	*out->dir = '\0';
	for (size_t i = 0; i < ours->count; i++) {
		const struct mount *mount = &ours->mounts[i];

		if (!text_equal(mount->fstype, out->version == 1 ? "cgroup" : "cgroup2") ||
		    (out->version == 1 && !mount_option(mount->super_options, name)))
			continue;
		auto_free char *dir = through_mount(mount, controller, out->path);
		if (!dir || mount_by_path(ours, dir) != mount)
			continue;
		/* Of several mounts, the one that shows the most ancestors. */
		size_t levels = 1 + strlen(dir) - strlen(mount->point);
		if (levels <= most_levels || strlen(dir) >= sizeof(out->dir))
			continue;
		most_levels = levels;
		text_copy(out->dir, sizeof(out->dir), dir);
		out->top = strlen(mount->point);
		out->hidden_above = !is_hierarchy_root(mount->point, out->version);
	}
	if (!*out->dir)
		return error_set(err, ENOENT, "no mount here shows the %s cgroup %s", name,
				 out->path);
	return 0;
}

int cgroup_find(int pid_dir, const char *controller, struct cgroup *out, struct error *err)
{
	auto_strbuf struct strbuf membership = { 0 };
	auto_mount_table struct mount_table ours = { 0 };
	auto_close int self = pid_dir_open(0, err);

	if (self < 0 || file_read(pid_dir, "cgroup", MIB, &membership, err) < 0 ||
	    mount_table_read(self, &ours, err) < 0)
		return -1;
	return cgroup_locate(membership.data, &ours, controller, out, err);
}

bool cgroup_ascend(struct cgroup *cgroup)
{
	char *slash = strrchr(cgroup->dir, '/');

	if (!slash || (size_t)(slash - cgroup->dir) < cgroup->top)
		return false;
	*slash = '\0';
	return true;
}

/* `limit` is the text of cpu.max ("QUOTA PERIOD") or of cpu.cfs_quota_us. */
static uint64_t cpu_share(int dir, const char *limit, uint64_t quota)
{
	const char *space = strchr(limit, ' ');
	uint64_t period = 0;

	if (space)
		text_to_u64(space + 1, &period);
	else
		file_read_u64(dir, "cpu.cfs_period_us", &period);
	return period ? quota * 1000 / period : CGROUP_UNLIMITED;
}

int cgroup_limit_here(const struct cgroup *cgroup, enum cgroup_resource resource,
		      struct cgroup_limit *out, struct error *err)
{
	const char *file = resources[resource].limit[cgroup->version - 1];
	const char *used = resources[resource].used[cgroup->version - 1];
	auto_close int dir = open(cgroup->dir, O_PATH | O_DIRECTORY | O_CLOEXEC);
	char text[64];

	*out = (struct cgroup_limit){ CGROUP_UNLIMITED, .hidden_above = cgroup->hidden_above };
	if (dir < 0)
		return error_set(err, errno, "%s", cgroup->dir);
	if (file_read_line(dir, file, text, sizeof(text)) < 0)
		return errno == ENOENT ? 0 : error_set(err, errno, "%s/%s", cgroup->dir, file);
	if (used)
		file_read_u64(dir, used, &out->used);

	uint64_t value = strtoull(text, NULL, 10);
	if (text_starts(text, "max") || value >= V1_UNLIMITED)
		return 0;
	out->value = resource == CGROUP_CPU ? cpu_share(dir, text, value) : value;
	snprintf(out->file, sizeof(out->file), "%.4000s/%s", cgroup->dir, file);
	return 0;
}

int cgroup_limit_tightest(const struct cgroup *cgroup, enum cgroup_resource resource,
			  struct cgroup_limit *out, struct error *err)
{
	struct cgroup level = *cgroup;
	struct cgroup_limit above;

	if (cgroup_limit_here(&level, resource, out, err) < 0)
		return -1;
	while (cgroup_ascend(&level)) {
		if (cgroup_limit_here(&level, resource, &above, err) < 0)
			return -1;
		if (above.value < out->value)
			*out = above;
	}
	return 0;
}

int cgroup_limit_read(int pid_dir, enum cgroup_resource resource, struct cgroup_limit *out,
		      struct error *err)
{
	struct cgroup cgroup;

	if (cgroup_find(pid_dir, resources[resource].controller, &cgroup, err) < 0)
		return -1;
	return cgroup_limit_tightest(&cgroup, resource, out, err);
}

char *cgroup_limit_format(enum cgroup_resource resource, uint64_t value)
{
	if (value == CGROUP_UNLIMITED)
		return xasprintf("unlimited");
	if (resource == CGROUP_MEMORY)
		return xasprintf("%s", size_format(value).text);
	if (resource == CGROUP_CPU)
		return xasprintf("%g CPU%s", (double)value / 1000, value == 1000 ? "" : "s");
	return xasprintf("%llu", (unsigned long long)value);
}
