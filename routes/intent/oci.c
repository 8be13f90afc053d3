// SPDX-License-Identifier: 0BSD
/* Intended state from an OCI runtime config.json, whose types oci_read() has checked. */
#include <dirent.h>
#include <fcntl.h>
#include <string.h>

#include "base/alloc.h"
#include "base/text.h"
#include "routes/intent/import.h"
#include "routes/intent/oci_read.h"

enum { MOST_MOUNTS = 4096, DEFAULT_CPU_PERIOD_US = 100000 };

/* The member, unless it is null or empty. */
static json_t *member(const json_t *object, const char *key)
{
	json_t *value = json_object_get(object, key);
	bool empty = json_is_null(value) || (json_is_array(value) && !json_array_size(value)) ||
		     (json_is_object(value) && !json_object_size(value)) ||
		     (json_is_string(value) && !json_string_length(value));

	return empty ? NULL : value;
}

/* Lists every member that is neither modelled nor irrelevant to confinement. */
static void list_unchecked(json_t *object, const char *prefix, const char *handled,
			   struct intended *out)
{
	const char *key;
	json_t *value;

	json_object_foreach(object, key, value)
		if (member(object, key) && !json_is_false(value) && !text_among(key, handled))
			strlist_addf(&out->unchecked, "%s%s", prefix, key);
}

static void import_user(const json_t *process, struct intended_identity *out)
{
	const json_t *user = json_object_get(process, "user"), *group;
	const json_t *label = member(process, "apparmorProfile") ?: member(process, "selinuxLabel");
	size_t i;

	out->has_uid = out->has_gid = out->has_groups = true;
	out->uid = json_get_int(user, "uid");
	out->gid = json_get_int(user, "gid");
	json_array_foreach(json_object_get(user, "additionalGids"), i, group)
		*ARRAY_PUSH(out->groups, out->group_count) = json_integer_value(group);
	out->no_new_privs = json_get_bool(process, "noNewPrivileges");
	out->label = xstrdup(json_string_value(label));
}

static void import_capabilities(const json_t *sets, struct intended *out)
{
	/* With no sets at all, runtimes drop everything. */
	for (int set = 0; set < CAP_SETS; set++) {
		const json_t *name;
		size_t i;

		/* exec recomputes the other sets, and leaves an ordinary user's empty. */
		out->cap_wishes[set] = set == CAPS_BOUNDING ? WISH_EXACTLY : WISH_AT_MOST;
		json_array_foreach(json_object_get(sets, cap_set_name(set)), i, name) {
			int cap = capability_from_name(json_string_value(name));

			if (cap >= 0 && cap < 63)
				out->caps[set] |= 1ULL << cap;
			else
				strlist_addf(&out->unchecked, "capability %s",
					     json_string_value(name));
		}
	}
}

static void import_process(json_t *process, struct intended *out)
{
	const json_t *limit;
	size_t i;

	import_user(process, &out->identity);
	import_capabilities(json_object_get(process, "capabilities"), out);
	json_array_foreach(json_object_get(process, "rlimits"), i, limit) {
		int resource = rlimit_from_name(json_get_text(limit, "type"));

		if (resource < 0) {
			strlist_addf(&out->unchecked, "rlimit %s", json_get_text(limit, "type"));
			continue;
		}
		out->has_rlimit[resource] = true;
		out->hard_rlimits[resource] = json_get_int(limit, "hard");
	}
	list_unchecked(
		process, "process.",
		"user capabilities rlimits noNewPrivileges apparmorProfile selinuxLabel args "
		"cwd terminal consoleSize",
		out);
}

static void import_map(const json_t *ranges, struct idmap *out)
{
	const json_t *range;
	size_t i;

	json_array_foreach(ranges, i, range)
		*ARRAY_PUSH(out->ranges, out->count) =
			(struct id_range){ json_get_int(range, "containerID"),
					   json_get_int(range, "hostID"),
					   json_get_int(range, "size") };
}

static void import_namespaces(const json_t *namespaces, struct intended *out)
{
	const json_t *entry;
	size_t i;

	for (int kind = 0; kind < NAMESPACE_KINDS; kind++)
		out->namespaces[kind] = SEPARATION_SHARED;
	json_array_foreach(namespaces, i, entry) {
		enum namespace_kind kind = namespace_from_name(json_get_text(entry, "type"));
		const char *path = json_string_value(member(entry, "path"));
		struct place joined = { 0 };

		if (kind == NAMESPACE_KINDS)
			continue;
		out->namespaces[kind] = path ? SEPARATION_UNSTATED : SEPARATION_OWN;
		if (path && place_stat(AT_FDCWD, path, &joined) == 0)
			out->joined[kind] = joined.inode;
		else if (path)
			strlist_addf(&out->unchecked, "joining %s", path);
	}
}

static void import_resources(json_t *resources, struct intended *out)
{
	json_t *memory = member(resources, "memory"), *cpu = member(resources, "cpu");
	json_int_t bytes = json_get_int(memory, "limit"), quota = json_get_int(cpu, "quota");
	json_int_t period = json_get_int(cpu, "period"),
		   pids = json_get_int(member(resources, "pids"), "limit");

	out->limits[CGROUP_MEMORY] = bytes > 0 ? bytes : 0;
	out->limits[CGROUP_PIDS] = pids > 0 ? pids : 0;
	if (quota > 0)
		out->limits[CGROUP_CPU] =
			(uint64_t)quota * 1000 / (period > 0 ? period : DEFAULT_CPU_PERIOD_US);
	list_unchecked(resources, "linux.resources.", "memory cpu pids", out);
	list_unchecked(memory, "linux.resources.memory.", "limit", out);
	list_unchecked(cpu, "linux.resources.cpu.", "quota period", out);
}

/* Options apply in order, and an "r" before one makes it recursive. */
static void apply_option(const char *option, struct intended_mount *mount)
{
	static const struct {
		const char *set, *clear;
		unsigned long flag;
	} guards[] = {
		{ "nosuid rnosuid", "suid rsuid", MS_NOSUID },
		{ "nodev rnodev", "dev rdev", MS_NODEV },
		{ "noexec rnoexec", "exec rexec", MS_NOEXEC },
	};

	for (size_t i = 0; i < ARRAY_LEN(guards); i++) {
		if (text_among(option, guards[i].set))
			mount->flags |= guards[i].flag;
		if (text_among(option, guards[i].clear))
			mount->flags &= ~guards[i].flag;
	}
	if (text_among(option, "ro rro rw rrw"))
		mount->access = text_ends(option, "o") ? MOUNT_READ_ONLY : MOUNT_WRITABLE;
	mount->submounts |= text_equal(option, "rbind");
	mount->may_propagate |= text_among(option, "shared rshared");
}

/* What was mounted below the newest rule's path is covered by it. */
static void drop_covered(struct intended *out)
{
	const char *path = out->mounts[out->mount_count - 1].path;

	for (size_t i = 0; i + 1 < out->mount_count; i++)
		out->mounts[i].permits_only |= text_path_within(out->mounts[i].path, path);
}

/* An absolute path, or NULL. The bundle is the folder of the file, if it was read from one. */
static char *in_bundle(const char *file, const char *path)
{
	auto_free char *config = realpath(file, NULL);

	if (!path || *path == '/')
		return xstrdup(path);
	if (!config)
		return NULL;
	*strrchr(config, '/') = '\0';
	auto_free char *joined = xasprintf("%s/%s", config, path);
	return realpath(joined, NULL);
}

static bool has_entries(const char *folder)
{
	DIR *listing = folder ? opendir(folder) : NULL;
	int count = 0;

	if (!listing)
		return false;
	while (count <= 2 && readdir(listing))
		count++;
	closedir(listing);
	return count > 2;
}

static void import_root(const json_t *root, const char *file, struct intended *out)
{
	struct intended_mount *mount = intended_add_mount(
		out, "/", json_get_bool(root, "readonly") ? MOUNT_READ_ONLY : MOUNT_WRITABLE);
	const char *path = json_get_text(root, "path");
	auto_free char *source = in_bundle(file, path);

	/* An empty one is mounted on only in the runtime's own namespace. */
	if (has_entries(source))
		intended_mount_bind(mount, source);
	else if (path)
		strlist_add(&out->unchecked, "root.path");
	mount->source_guessed = path && *path != '/';
}

static void import_bind(const char *written, const char *file, struct intended_mount *mount,
			struct intended *out)
{
	auto_free char *source = in_bundle(file, written);

	intended_mount_bind(mount, source);
	intended_bind_devices(out, mount->source, mount->path);
	mount->source_guessed = written && *written != '/';
	if (!source)
		strlist_addf(&out->unchecked, "the source of %s", mount->path);
}

/* A namespace of its own has a proc or mqueue of its own. */
static bool is_private(const char *type, const struct intended *intended)
{
	return text_among(type, "tmpfs devpts") ||
	       (text_equal(type, "proc") &&
		intended->namespaces[NAMESPACE_PID] == SEPARATION_OWN) ||
	       (text_equal(type, "mqueue") &&
		intended->namespaces[NAMESPACE_IPC] == SEPARATION_OWN);
}

static void import_device(const json_t *entry, struct intended *out)
{
	struct intended_device *device = intended_add_device(out, json_get_text(entry, "path"));

	device->numbered = json_is_integer(json_object_get(entry, "major"));
	device->block = text_equal(json_get_text(entry, "type"), "b");
	device->major = json_get_int(entry, "major");
	device->minor = json_get_int(entry, "minor");
	intended_add_mount(out, device->path, MOUNT_ANY)->permits_only = true;
}

static void import_mount(const json_t *entry, const char *file, struct intended *out)
{
	struct intended_mount *mount =
		intended_add_mount(out, json_get_text(entry, "destination"), MOUNT_WRITABLE);
	const char *type = json_string_value(member(entry, "type"));
	auto_strlist struct strlist options = { 0 };

	json_get_texts(entry, "options", &options);
	for (size_t i = 0; i < options.count; i++) {
		apply_option(options.items[i], mount);
		if (strchr(options.items[i], '='))
			strlist_add_once(&out->unchecked, "mount options with a value");
	}
	if (text_equal(type, "bind") || strlist_has(&options, "bind") ||
	    strlist_has(&options, "rbind")) {
		import_bind(json_get_text(entry, "source"), file, mount, out);
	} else if (type && text_among(type, "cgroup cgroup2")) {
		mount->submounts = mount->of_cgroups = true;
	} else if (type) {
		mount->fstype = xstrdup(type);
		mount->private = is_private(type, out);
	}
	drop_covered(out);
}

static void import_mounts(const json_t *config, const json_t *host, const char *file,
			  struct intended *out)
{
	static const char *const nodes[] = { "/dev/null",   "/dev/zero",    "/dev/full",
					     "/dev/random", "/dev/urandom", "/dev/tty",
					     "/dev/console" };
	const char *propagation = json_get_text(host, "rootfsPropagation");
	const json_t *entry;
	size_t i;

	import_root(json_object_get(config, "root"), file, out);
	json_array_foreach(json_object_get(config, "mounts"), i, entry)
		import_mount(entry, file, out);
	/* In a user namespace a runtime cannot make nodes, and binds the host's. */
	for (i = 0; i < ARRAY_LEN(nodes); i++)
		intended_add_mount(out, nodes[i], MOUNT_ANY)->permits_only = true;
	json_array_foreach(json_object_get(host, "devices"), i, entry)
		import_device(entry, out);
	json_array_foreach(json_object_get(host, "readonlyPaths"), i, entry) {
		struct intended_mount *mount =
			intended_add_mount(out, json_string_value(entry), MOUNT_READ_ONLY);

		mount->optional = mount->submounts = true;
	}
	json_array_foreach(json_object_get(host, "maskedPaths"), i, entry)
		intended_add_mount(out, json_string_value(entry), MOUNT_MASKED)->optional = true;
	for (i = 0; propagation && text_ends(propagation, "shared") && i < out->mount_count; i++)
		out->mounts[i].may_propagate = true;
	out->minimal_devices = true;
}

int import_oci(const char *text, const char *name, struct intended *out, struct error *err)
{
	auto_json json_t *config = oci_read(text, name, err);
	json_t *host = member(config, "linux");

	if (!config)
		return -1;
	if (json_array_size(member(config, "mounts")) +
		    json_array_size(member(host, "maskedPaths")) +
		    json_array_size(member(host, "readonlyPaths")) +
		    json_array_size(member(host, "devices")) >
	    MOST_MOUNTS)
		return error_set(err, 0, "%s: more than %d mounts and paths", name, MOST_MOUNTS);
	if (member(config, "process"))
		import_process(member(config, "process"), out);
	import_namespaces(member(host, "namespaces"), out);
	import_map(member(host, "uidMappings"), &out->identity.uid_map);
	import_map(member(host, "gidMappings"), &out->identity.gid_map);
	import_resources(member(host, "resources"), out);
	import_mounts(config, host, name, out);
	out->own_session = true;
	list_unchecked(config, "",
		       "ociVersion process root mounts linux hostname domainname annotations", out);
	list_unchecked(host, "linux.",
		       "namespaces uidMappings gidMappings resources devices seccomp maskedPaths "
		       "readonlyPaths rootfsPropagation cgroupsPath",
		       out);
	if (member(host, "seccomp") && import_oci_seccomp(member(host, "seccomp"), out, err) < 0)
		return error_wrap(err, "%s: linux.seccomp", name);
	return 0;
}
