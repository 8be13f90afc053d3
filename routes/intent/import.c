// SPDX-License-Identifier: 0BSD
/* Tells the kinds of file apart, and spells out what heptad's own intent promises. */
#include "routes/intent/import.h"

#include <sched.h>
#include <signal.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/socket.h>
#include <sys/stat.h>

#include "base/alloc.h"
#include "base/text.h"

enum import_format import_format_of(const char *text)
{
	text += strspn(text, " \t\n");
	if (*text == '{' || strstr(text, "\"ociVersion\""))
		return IMPORT_OCI;
	for (const char *line = text; *line; line += strspn(line, " \t\n")) {
		if (strncasecmp(line, "[Service]", 9) == 0 || strncasecmp(line, "[Unit]", 6) == 0)
			return IMPORT_SYSTEMD;
		line = strchrnul(line, '\n');
	}
	return IMPORT_INTENT;
}

static void import_credentials(const struct intent *intent, const struct caller *caller,
			       struct intended *out)
{
	struct identity id = meaning_identity(intent, caller);

	out->identity = (struct intended_identity){
		.has_uid = true,
		.has_gid = true,
		.uid = id.uid,
		.gid = id.gid,
		/* Only root can shed its groups. */
		.has_groups = caller->is_root && id.host_uid != 0,
		.not_root = intent->isolation == ISOLATION_SHARED_KERNEL && id.host_uid != 0,
		.no_new_privs = intent->isolation != ISOLATION_NONE,
	};
	for (int set = 0; intent->isolation != ISOLATION_NONE && set < CAP_SETS; set++) {
		out->caps[set] = meaning_caps(intent);
		if (set != CAPS_BOUNDING || meaning_wants(intent, CONTROL_BOUNDING_SET))
			out->cap_wishes[set] = set == CAPS_PERMITTED ? WISH_EXACTLY : WISH_AT_MOST;
	}
}

static void import_namespaces(const struct intent *intent, struct intended *out)
{
	static const enum control controls[] = {
		[NAMESPACE_USER] = CONTROL_USER_NAMESPACE,
		[NAMESPACE_MOUNT] = CONTROL_MOUNT_NAMESPACE,
		[NAMESPACE_PID] = CONTROL_PID_NAMESPACE,
		[NAMESPACE_NET] = CONTROL_NET_NAMESPACE,
		[NAMESPACE_IPC] = CONTROL_IPC_NAMESPACE,
		[NAMESPACE_UTS] = CONTROL_UTS_NAMESPACE,
		[NAMESPACE_CGROUP] = CONTROL_CGROUP_NAMESPACE,
	};

	for (size_t kind = 0; kind < ARRAY_LEN(controls); kind++)
		if (meaning_wants(intent, controls[kind]))
			out->namespaces[kind] = SEPARATION_OWN;
	if (intent->host_network && intent->isolation <= ISOLATION_SHARED_KERNEL)
		out->namespaces[NAMESPACE_NET] = SEPARATION_SHARED;
}

/* What the guards are for, said apart from the launcher's table so that a slip there shows. */
static const struct forbidden_use forbidden[] = {
	{ "clone", "CLONE_NEWUSER", { CLONE_NEWUSER | SIGCHLD } },
	{ "unshare", "CLONE_NEWUSER", { CLONE_NEWUSER } },
	{ "ioctl", "TIOCSTI", { 0, TIOCSTI } },
	{ "ioctl", "TIOCSTI with high bits set", { 0, 1ULL << 32 | TIOCSTI } },
	{ "ioctl", "TIOCLINUX", { 0, TIOCLINUX } },
	{ "socket", "AF_VSOCK", { AF_VSOCK, SOCK_STREAM } },
	{ "socket", "AF_ALG", { AF_ALG, SOCK_SEQPACKET } },
	{ "socketpair", "SOCK_DGRAM", { AF_UNIX, SOCK_DGRAM } },
	{ "sendmsg", "MSG_FASTOPEN", { 0, 0, MSG_FASTOPEN } },
	{ "sendto sendmmsg", "MSG_FASTOPEN", { 0, 0, 0, MSG_FASTOPEN } },
	{ "chmod fchmod creat mknod", "S_ISUID", { 0, S_ISUID } },
	{ "fchmodat open mknodat", "S_ISUID", { 0, 0, S_ISUID } },
	{ "openat", "S_ISUID", { 0, 0, 0, S_ISUID } },
	{ 0 },
};

static void import_calls(const struct intent *intent, const struct caller *caller,
			 struct intended_filter *out)
{
	static const enum call_rule rules[] = {
		[CALL_UNKNOWN] = RULE_DENIED,
		[CALL_DENIED] = RULE_DENIED,
		[CALL_GUARDED] = RULE_GUARDED,
		[CALL_ALLOWED] = RULE_ALLOWED,
	};
	char name[32];

	out->required = true;
	out->forbidden = forbidden;
	for (int abi = 0; abi < ABI_COUNT; abi++) {
		for (int number = 0; number < ARCH_CALL_LIMIT; number++) {
			arch_call_name(abi_arch(abi), number, name);
			out->rules[abi][number] = rules[meaning_call(intent, caller, name)];
		}
	}
}

static struct intended_mount *add_shown(struct intended *out, const char *path,
					enum mount_access access, const char *source)
{
	struct intended_mount *mount = intended_add_mount(out, path, access);

	mount->submounts = mount->may_be_split = true;
	intended_mount_bind(mount, source);
	return mount;
}

static void add_node(struct intended *out, const char *path)
{
	intended_add_mount(out, path, MOUNT_ANY)->permits_only = true;
}

static void import_scaffold(const struct intent *intent, bool guest, struct intended *out)
{
	if (intent->root)
		add_shown(out, "/", MOUNT_READ_ONLY, guest ? NULL : intent->root);
	else
		intended_add_private(out, "/", "tmpfs")->access = MOUNT_READ_ONLY;
	for (const char *const *path = meaning_system_folders; !intent->root && *path; path++)
		add_shown(out, *path, MOUNT_READ_ONLY, guest ? NULL : *path)->optional = true;
}

static void import_kernel_folders(const struct intent *intent, bool guest, struct intended *out)
{
	intended_add_private(out, "/dev", "tmpfs")->may_be_split = true;
	intended_add_private(out, "/dev/pts", "devpts");
	add_node(out, "/dev/console");
	for (const char *const *path = meaning_devices; *path; path++)
		add_node(out, *path);
	for (const char *const *path = meaning_private_folders; *path; path++)
		intended_add_private(out, *path, "tmpfs");
	if (guest) {
		add_shown(out, "/proc", MOUNT_ANY, NULL);
		add_shown(out, "/sys", MOUNT_ANY, NULL);
	} else if (!meaning_wants(intent, CONTROL_PROC)) {
		add_shown(out, "/proc", MOUNT_READ_ONLY, NULL)->optional = true;
	} else {
		intended_add_private(out, "/proc", "proc");
		for (const char *const *path = meaning_proc_read_only; *path; path++) {
			struct intended_mount *part = add_shown(out, *path, MOUNT_READ_ONLY, NULL);

			part->optional = part->roots_own = true;
		}
	}
}

static void import_grant(const struct grant *grant, bool guest, struct intended *out)
{
	const char *source = guest ? NULL : grant->path;

	switch (grant->kind) {
	case GRANT_RO:
		add_shown(out, grant->path, MOUNT_READ_ONLY, source);
		break;
	case GRANT_RW:
		add_shown(out, grant->path, MOUNT_WRITABLE, source);
		break;
	case GRANT_TMP:
		intended_add_private(out, grant->path, "tmpfs")->access = MOUNT_WRITABLE;
		break;
	case GRANT_OVERLAY:
		intended_add_private(out, grant->path, "overlay")->access = MOUNT_WRITABLE;
		break;
	case GRANT_DEVICE:
		add_shown(out, grant->path, MOUNT_ANY, NULL);
		intended_add_device(out, grant->path);
		break;
	}
}

static void import_paths(const struct intent *intent, struct intended *out)
{
	bool guest = intent->isolation == ISOLATION_GUEST_KERNEL;

	if (intent->isolation == ISOLATION_NONE) {
		add_shown(out, "/", MOUNT_ANY, intent->root);
		return;
	}
	if (!guest && !meaning_wants(intent, CONTROL_MOUNT_NAMESPACE)) {
		if (meaning_wants(intent, CONTROL_LANDLOCK))
			out->paths_unknown =
				"Only Landlock guards its paths, and Landlock's rules cannot be read back.";
		return;
	}
	out->minimal_devices = true;
	out->may_mount = intent->allow_mount;
	import_scaffold(intent, guest, out);
	import_kernel_folders(intent, guest, out);
	for (size_t i = 0; i < intent->grant_count; i++)
		import_grant(&intent->grants[i], guest, out);
	/* A guest shares its mounts with its init, which is inside too. */
	for (size_t i = 0; guest && i < out->mount_count; i++)
		out->mounts[i].private = false;
}

static void list_unchecked(const struct intent *intent, struct strlist *out)
{
	if (meaning_wants(intent, CONTROL_LANDLOCK))
		strlist_add(out, "Landlock");
	if (meaning_wants(intent, CONTROL_TCP_PORTS))
		strlist_add(out, "TCP port rules");
	if (meaning_wants(intent, CONTROL_IO))
		strlist_add(out, "the I/O limit");
	if (meaning_wants(intent, CONTROL_MEMORY))
		strlist_add(out, "swap");
	if (intent->timeout_ms)
		strlist_add(out, "timeout");
	if (intent->max_output_bytes)
		strlist_add(out, "max-output");
	strlist_add(out, "the environment");
}

void import_intent(const struct intent *intent, const struct caller *caller, struct intended *out)
{
	import_credentials(intent, caller, out);
	import_namespaces(intent, out);
	import_paths(intent, out);
	if (meaning_wants(intent, CONTROL_SECCOMP))
		import_calls(intent, caller, &out->filter);
	for (size_t i = 0; i < intent->keep_fds.count; i++)
		*ARRAY_PUSH(out->kept_fds, out->kept_fd_count) = intent->keep_fds.items[i];
	out->own_session = intent->isolation == ISOLATION_SHARED_KERNEL;
	list_unchecked(intent, &out->unchecked);
	/* A guest's memory and CPUs are those of its machine, which no cgroup in it shows. */
	if (intent->isolation == ISOLATION_SHARED_KERNEL) {
		out->limits[CGROUP_MEMORY] =
			meaning_wants(intent, CONTROL_MEMORY) ? intent->memory_bytes : 0;
		out->limits[CGROUP_CPU] =
			meaning_wants(intent, CONTROL_CPU) ? intent->cpu_millis : 0;
	}
	out->limits[CGROUP_PIDS] = meaning_wants(intent, CONTROL_PIDS) ? intent->pids : 0;
}
