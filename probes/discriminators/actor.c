// SPDX-License-Identifier: 0BSD
/* The process that failed, as it was at that moment. */
#include "probes/discriminators/actor.h"

#include <linux/capability.h>
#include <linux/nsfs.h>
#include <sched.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/syscall.h>

#include "base/alloc.h"
#include "base/child.h"
#include "base/file.h"
#include "base/spared.h"
#include "base/text.h"
#include "probes/environment.h"

enum { ENTER_TIMEOUT_MS = 3000, MOST_GROUPS = 256 };

/* Without /proc there is only ourselves to ask. */
static void read_own_status(struct status *out)
{
	struct __user_cap_header_struct header = { _LINUX_CAPABILITY_VERSION_3, 0 };
	struct __user_cap_data_struct caps[2] = { 0 };

	*out = (struct status){
		.name = "heptad",
		.pid = getpid(),
		.tgid = getpid(),
		.uid = { getuid(), geteuid(), geteuid(), geteuid() },
		.gid = { getgid(), getegid(), getegid(), getegid() },
		.groups = xcalloc(MOST_GROUPS, sizeof(gid_t)),
		.no_new_privs = prctl(PR_GET_NO_NEW_PRIVS, 0, 0, 0, 0),
		.seccomp_mode = STATUS_UNKNOWN,
		.seccomp_filters = STATUS_UNKNOWN,
		.threads = STATUS_UNKNOWN,
	};
	int count = getgroups(MOST_GROUPS, out->groups);
	out->group_count = count > 0 ? count : 0;
	syscall(SYS_capget, &header, caps);
	out->caps[CAPS_EFFECTIVE] = (uint64_t)caps[1].effective << 32 | caps[0].effective;
	out->caps[CAPS_PERMITTED] = (uint64_t)caps[1].permitted << 32 | caps[0].permitted;
	for (int cap = 0; cap <= CAP_LAST_CAP; cap++)
		if (prctl(PR_CAPBSET_READ, cap, 0, 0, 0) > 0)
			out->caps[CAPS_BOUNDING] |= 1ULL << cap;
}

static bool is_gvisor(void)
{
	struct environment environment;

	environment_detect(0, &environment);
	return environment.layers[ENVIRONMENT_GVISOR].found;
}

/* Without the owner, where a filter kills for the ioctl that gives it. */
static struct namespace_id read_namespace(int pid_dir, enum namespace_kind kind)
{
	if (spared_ioctl(NS_GET_USERNS))
		return namespace_read(pid_dir, kind);
	return (struct namespace_id){ .inode = namespace_inode(pid_dir, kind),
				      .owner_errnum = ENOSYS };
}

static void read_namespaces(struct actor *actor)
{
	auto_close int ours = pid_dir_open(0, NULL);

	for (enum namespace_kind kind = 0; kind < NAMESPACE_KINDS; kind++) {
		actor->namespaces[kind] = read_namespace(actor->dir, kind);
		if (!actor->namespaces[kind].inode)
			actor->namespaces[kind] = read_namespace(ours, kind);

		uint64_t own = namespace_inode(ours, kind);
		actor->shares[kind] = actor->namespaces[kind].inode ==
				      (own ? own : read_namespace(ours, kind).inode);
	}
	if (idmap_read(actor->dir, "uid_map", &actor->uids, NULL) < 0)
		idmap_parse("0 0 4294967295\n", &actor->uids, NULL);
	if (idmap_read(actor->dir, "gid_map", &actor->gids, NULL) < 0)
		idmap_parse("0 0 4294967295\n", &actor->gids, NULL);

	/* gVisor numbers namespaces its own way; Linux never goes below 0xE0000000. */
	uint64_t userns = actor->namespaces[NAMESPACE_USER].inode;
	actor->initial_userns = userns == INITIAL_USER_NAMESPACE ||
				(userns < 0xE0000000 && idmap_is_identity(&actor->uids));
	actor->in_gvisor = userns < 0xE0000000 && is_gvisor();
	/* Whose its namespaces are, or where its links lead, may then be out of sight. */
	actor->borrowed |= (!actor->initial_userns && !spared_ioctl(NS_GET_USERNS)) ||
			   (userns && !namespace_inode(ours, NAMESPACE_USER));
}

void actor_read(int dir, struct actor *out)
{
	*out = (struct actor){ .dir = dir, .root = openat(dir, "root", O_PATH | O_CLOEXEC) };
	if (out->root < 0) {
		out->root = open("/", O_PATH | O_CLOEXEC);
		out->borrowed = true;
	}
	if (status_read(dir, &out->status, NULL) < 0) {
		read_own_status(&out->status);
		out->borrowed = true;
	}
	/* gVisor has no such file, but answers prlimit. */
	if (rlimits_read(dir, &out->limits, NULL) < 0)
		for (int resource = 0; resource < RLIM_NLIMITS; resource++)
			if (prlimit(out->status.tgid, resource, NULL, &out->limits.of[resource]) <
			    0)
				getrlimit(resource, &out->limits.of[resource]);
	read_namespaces(out);
	mount_table_read(dir, &out->mounts, NULL);
}

void actor_detach(struct actor *actor)
{
	fd_close(&actor->dir);
	fd_close(&actor->root);
	mount_table_free(&actor->mounts);
}

void actor_free(struct actor *actor)
{
	actor_detach(actor);
	status_free(&actor->status);
	idmap_free(&actor->uids);
	idmap_free(&actor->gids);
}

bool actor_has(const struct actor *actor, int cap)
{
	return status_has_cap(&actor->status, CAPS_EFFECTIVE, cap);
}

bool actor_in_group(const struct actor *actor, uint32_t gid)
{
	for (size_t i = 0; i < actor->status.group_count; i++)
		if (actor->status.groups[i] == gid)
			return true;
	return actor->status.gid[ID_FILESYSTEM] == gid;
}

uint32_t actor_inner_id(const struct actor *actor, const struct idmap *map, uint32_t id)
{
	uint32_t inner = id;

	/* Seen from inside, every unmapped id is the overflow id, and all others are mapped. */
	if (actor->shares[NAMESPACE_USER])
		return id != OVERFLOW_ID || idmap_to_outside(map, id, NULL) ? id : UINT32_MAX;
	return idmap_to_inside(map, id, &inner) ? inner : UINT32_MAX;
}

bool actor_maps(const struct actor *actor, const struct idmap *map, uint32_t id)
{
	return actor_inner_id(actor, map, id) != UINT32_MAX;
}

bool actor_is_root(const struct actor *actor)
{
	return actor_inner_id(actor, &actor->uids, actor->status.uid[ID_EFFECTIVE]) == 0;
}

bool actor_is_guest_in(const struct actor *actor, enum namespace_kind kind)
{
	const struct namespace_id *object = &actor->namespaces[kind];

	if (actor->initial_userns || kind == NAMESPACE_USER)
		return false;
	if (!object->owner)
		return object->owner_errnum == EPERM;
	return object->owner != actor->namespaces[NAMESPACE_USER].inode;
}

bool actor_mounts_unprivileged(const struct actor *actor)
{
	return !actor->initial_userns && !actor_is_guest_in(actor, NAMESPACE_MOUNT);
}

char *actor_describe(const struct actor *actor)
{
	const struct status *status = &actor->status;
	int caps = __builtin_popcountll(status->caps[CAPS_EFFECTIVE]);
	uint32_t uid = actor_inner_id(actor, &actor->uids, status->uid[ID_EFFECTIVE]);
	struct strbuf out = { 0 };

	if (status->tgid == getpid())
		strbuf_puts(&out, "heptad itself");
	else
		strbuf_printf(&out, "%s (pid %d)", status->name, status->tgid);
	strbuf_printf(&out, uid == UINT32_MAX ? ", an unmapped uid" : ", uid %u", uid);
	strbuf_puts(&out, actor->initial_userns ? "" : " in a user namespace");
	strbuf_printf(&out, caps ? ", %d capabilit%s" : ", no capabilities", caps,
		      caps == 1 ? "y" : "ies");
	if (status->seccomp_filters > 0)
		strbuf_printf(&out, ", %d seccomp filter%s", status->seccomp_filters,
			      status->seccomp_filters == 1 ? "" : "s");
	return strbuf_take(&out);
}

struct visit {
	const struct actor *actor;
	enum namespace_kind kind;
	void (*job)(const void *context, void *result);
	const void *context;
};

static int open_namespace(const struct actor *actor, enum namespace_kind kind)
{
	auto_free char *path = xasprintf("ns/%s", namespace_kinds[kind].name);

	return openat(actor->dir, path, O_RDONLY | O_CLOEXEC);
}

static void enter_and_run(const void *context, void *result)
{
	const struct visit *visit = context;
	int target = open_namespace(visit->actor, visit->kind);

	/* Whoever made a user namespace may enter it, and then has the right to enter the rest. */
	if (setns(target, 0) < 0 &&
	    (setns(open_namespace(visit->actor, NAMESPACE_USER), 0) < 0 || setns(target, 0) < 0))
		_exit(1);
	visit->job(visit->context, result);
}

bool actor_within(const struct actor *actor, enum namespace_kind kind,
		  void (*job)(const void *context, void *result), const void *context, void *result,
		  size_t size)
{
	struct visit visit = { actor, kind, job, context };
	struct child_end end;

	if (actor->shares[kind]) {
		job(context, result);
		return true;
	}
	return child_call(enter_and_run, &visit, result, size, ENTER_TIMEOUT_MS, &end, NULL) == 0 &&
	       end.status == 0;
}

char *sysctl_path(const char *name)
{
	char *path = xasprintf("/proc/sys/%s", name);

	for (char *dot = path; (dot = strchr(dot, '.'));)
		*dot = '/';
	return path;
}

static void read_sysctl(const void *path, void *text)
{
	file_read_line(AT_FDCWD, path, text, SYSCTL_TEXT);
}

bool actor_sysctl_text(const struct actor *actor, const char *name, char out[static SYSCTL_TEXT])
{
	static const struct {
		const char *prefix;
		enum namespace_kind kind;
	} namespaced[] = {
		{ "net.", NAMESPACE_NET },	 { "user.", NAMESPACE_USER },
		{ "kernel.shm", NAMESPACE_IPC }, { "kernel.msg", NAMESPACE_IPC },
		{ "kernel.sem", NAMESPACE_IPC }, { "fs.mqueue.", NAMESPACE_IPC },
	};
	auto_free char *path = sysctl_path(name);

	out[0] = '\0';
	for (size_t i = 0; i < ARRAY_LEN(namespaced); i++)
		if (text_starts(name, namespaced[i].prefix))
			return actor_within(actor, namespaced[i].kind, read_sysctl, path, out,
					    SYSCTL_TEXT) &&
			       out[0];
	read_sysctl(path, out);
	return out[0];
}

int64_t actor_sysctl(const struct actor *actor, const char *name, int64_t otherwise)
{
	char text[SYSCTL_TEXT];

	return actor_sysctl_text(actor, name, text) ? strtoll(text, NULL, 10) : otherwise;
}
