// SPDX-License-Identifier: 0BSD
/* What an intent promises about ids, paths and the environment. */
#include "routes/intent/meaning.h"

#include <linux/capability.h>
#include <string.h>

#include "base/alloc.h"
#include "base/text.h"

const char *const meaning_system_folders[] = { "/usr",	  "/etc",	"/opt",	  "/bin",
					       "/sbin",	  "/lib",	"/lib32", "/lib64",
					       "/libx32", "/nix/store", NULL };
const char *const meaning_devices[] = { "/dev/null",	"/dev/zero", "/dev/full", "/dev/random",
					"/dev/urandom", "/dev/tty",  NULL };
const char *const meaning_private_folders[] = { "/tmp", "/dev/shm", MEANING_HOME, NULL };
const char *const meaning_proc_read_only[] = { "/proc/sys", "/proc/sysrq-trigger", "/proc/irq",
					       "/proc/bus", NULL };

struct identity meaning_identity(const struct intent *intent, const struct caller *caller)
{
	struct identity id = { caller->uid, caller->uid, caller->gid, caller->gid, false };
	bool isolated = intent->isolation != ISOLATION_NONE;
	bool mapped = isolated && !intent_waives(intent, CONTROL_USER_NAMESPACE);

	if (intent->has_user && (!mapped || (caller->is_root && intent->uid != 0))) {
		id.host_uid = intent->uid;
		id.host_gid = intent->gid;
	}
	if (isolated && caller->is_root && id.host_uid == 0 &&
	    meaning_wants(intent, CONTROL_ROOT_FILES)) {
		id.host_uid = id.host_gid = MEANING_NOBODY;
		id.stands_in = true;
	}
	id.uid = id.host_uid;
	id.gid = id.host_gid;
	/* mount(8) turns away anybody but uid 0 without asking the kernel. */
	if (mapped && (intent->has_user || intent->allow_mount)) {
		id.uid = intent->has_user ? intent->uid : 0;
		id.gid = intent->has_user ? intent->gid : 0;
	}
	return id;
}

uint64_t meaning_caps(const struct intent *intent)
{
	return intent->caps | (intent->allow_mount ? 1ULL << CAP_SYS_ADMIN : 0);
}

bool meaning_wants(const struct intent *intent, enum control control)
{
	if (intent->isolation == ISOLATION_NONE || intent_waives(intent, control))
		return false;
	/* Under another kernel, that kernel is the boundary. */
	if (intent->isolation > ISOLATION_SHARED_KERNEL &&
	    (control <= CONTROL_PROC || control == CONTROL_LANDLOCK || control == CONTROL_SECCOMP))
		return false;
	switch (control) {
	case CONTROL_NET_NAMESPACE:
		return !intent->host_network;
	case CONTROL_PROC:
		return !intent_waives(intent, CONTROL_MOUNT_NAMESPACE) &&
		       !intent_waives(intent, CONTROL_PID_NAMESPACE);
	case CONTROL_BOUNDING_SET:
		return !intent_waives(intent, CONTROL_USER_NAMESPACE);
	case CONTROL_LANDLOCK:
		return !intent->allow_mount;
	case CONTROL_TCP_PORTS:
		return intent->tcp_rules;
	case CONTROL_MEMORY:
		return intent->memory_bytes;
	case CONTROL_PIDS:
		return intent->pids;
	case CONTROL_CPU:
		return intent->cpu_millis;
	case CONTROL_IO:
		return intent->io_bytes_per_s;
	case CONTROL_VM_JAIL:
		return intent->isolation == ISOLATION_GUEST_KERNEL;
	default:
		return true;
	}
}

bool meaning_reaches_network(const struct intent *intent)
{
	bool filtered = meaning_wants(intent, CONTROL_SECCOMP);

	for (size_t i = 0; i < intent->allow_calls.count; i++)
		filtered &= !text_among(intent->allow_calls.items[i],
					"socket socketcall socketpair connect io_uring_setup "
					"pidfd_getfd ptrace process_vm_writev");
	return intent->host_network || intent->isolation == ISOLATION_NONE ||
	       (intent_waives(intent, CONTROL_NET_NAMESPACE) && !filtered);
}

/* Port rules do not close the way out: UDP, and so DNS, stays open. */
bool meaning_can_exfiltrate(const struct intent *intent)
{
	return intent->private_paths.count && intent->untrusted_input &&
	       meaning_reaches_network(intent);
}

const struct grant *meaning_grant(const struct intent *intent, const char *path)
{
	const struct grant *inner = NULL;

	for (size_t i = 0; i < intent->grant_count; i++) {
		const struct grant *grant = &intent->grants[i];

		if (text_path_within(path, grant->path) &&
		    (!inner || strlen(grant->path) > strlen(inner->path)))
			inner = grant;
	}
	return inner;
}

/* Whether one of the folders holds the path, and is not itself at or above the grant. */
static bool held_by(const char *const *folders, const char *path, const struct grant *grant)
{
	for (; *folders; folders++)
		if (text_path_within(path, *folders) &&
		    !(grant && text_path_within(grant->path, *folders)))
			return true;
	return false;
}

enum path_access meaning_path(const struct intent *intent, const char *path)
{
	static const char *const terminals[] = { "/dev/pts", "/dev/ptmx", "/dev/console", NULL };
	static const char *const proc[] = { "/proc", NULL }, *const dev[] = { "/dev", NULL };
	static const enum path_access by_grant[] = { PATH_READ, PATH_WRITE, PATH_PRIVATE,
						     PATH_PRIVATE, PATH_DEVICE };
	const struct grant *grant = meaning_grant(intent, path);

	if (intent->isolation == ISOLATION_NONE)
		return PATH_WRITE;
	if (held_by(meaning_devices, path, grant) || held_by(terminals, path, grant))
		return PATH_DEVICE;
	if (held_by(meaning_private_folders, path, grant))
		return PATH_PRIVATE;
	if (held_by(proc, path, NULL))
		return meaning_wants(intent, CONTROL_PROC) &&
				       !held_by(meaning_proc_read_only, path, NULL)
			       ? PATH_PRIVATE
			       : PATH_READ;
	if (held_by(dev, path, grant))
		return text_equal(path, "/dev") ? PATH_READ : PATH_HIDDEN;
	if (grant)
		return by_grant[grant->kind];
	return intent->root || text_equal(path, "/") || held_by(meaning_system_folders, path, NULL)
		       ? PATH_READ
		       : PATH_HIDDEN;
}

/* Whether the host's folder of this name is what the workload finds there. */
static bool shows_host_folder(const struct intent *intent, const char *path)
{
	const struct grant *grant = meaning_grant(intent, path);

	if (intent->isolation == ISOLATION_NONE)
		return !intent->root;
	if (grant)
		return grant->kind != GRANT_TMP && !held_by(meaning_private_folders, path, grant);
	return !intent->root && held_by(meaning_system_folders, path, NULL);
}

static const char *home_of(const struct intent *intent)
{
	return intent->isolation == ISOLATION_NONE ? "/" : MEANING_HOME;
}

const char *meaning_workdir(const struct intent *intent, const char *cwd)
{
	if (intent->workdir)
		return intent->workdir;
	return cwd && shows_host_folder(intent, cwd) ? cwd : home_of(intent);
}

/* The NAME=VALUE entry for the name that `name` begins with. */
static const char *find_variable(char *const *env, const char *name)
{
	size_t len = strcspn(name, "=");

	for (; env && *env; env++)
		if (strncmp(*env, name, len) == 0 && (*env)[len] == '=')
			return *env;
	return NULL;
}

/* The caller's folders that are in view, so that a granted toolchain is found, then the usual. */
static char *search_path(const struct intent *intent, char *const *caller_env)
{
	auto_strlist struct strlist theirs = { 0 }, usual = { 0 }, kept = { 0 };

	strlist_split(&theirs, (find_variable(caller_env, "PATH") ?: "PATH=") + 5, ":");
	strlist_split(&usual, MEANING_PATH, ":");
	for (size_t i = 0; i < theirs.count; i++)
		if (*theirs.items[i] == '/' && shows_host_folder(intent, theirs.items[i]))
			strlist_add_once(&kept, theirs.items[i]);
	for (size_t i = 0; i < usual.count; i++)
		strlist_add_once(&kept, usual.items[i]);
	return strlist_join(&kept, ":");
}

static void add_variable(struct strlist *out, const char *entry, char *const *caller_env)
{
	if (!strchr(entry, '='))
		entry = find_variable(caller_env, entry);
	if (entry && !find_variable(out->items, entry))
		strlist_add(out, entry);
}

void meaning_environment(const struct intent *intent, char *const *caller_env, struct strlist *out)
{
	auto_free char *folders = search_path(intent, caller_env);
	auto_free char *path = xasprintf("PATH=%s", folders);
	auto_free char *home = xasprintf("HOME=%s", home_of(intent));
	const char *const defaults[] = { path, home, "TERM", "LANG" };

	for (size_t i = 0; i < intent->env.count; i++)
		add_variable(out, intent->env.items[i], caller_env);
	for (size_t i = 0; i < ARRAY_LEN(defaults); i++)
		add_variable(out, defaults[i], caller_env);
}
