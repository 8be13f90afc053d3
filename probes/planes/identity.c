// SPDX-License-Identifier: 0BSD
/* The identity plane: who we are, and what that lets us do where we stand. */
#include <inttypes.h>
#include <string.h>
#include <sys/capability.h>
#include <sys/prctl.h>

#include "base/alloc.h"
#include "base/strbuf.h"
#include "base/text.h"
#include "probes/planes/trial.h"
#include "probes/state/idmap.h"
#include "probes/state/namespaces.h"
#include "probes/state/status.h"

static void read_ids(struct trial *trial)
{
	uid_t real, effective, saved;
	bool user = text_equal(trial->probe->subject, "uid");

	if (!TRY(trial, (user ? getresuid : getresgid)(&real, &effective, &saved), "getres%s()",
		 trial->probe->subject))
		return;
	if (real == effective && saved == effective)
		trial_value(trial, "%u", effective);
	else
		trial_value(trial, "%u (real %u, saved %u)", effective, real, saved);
}

static void read_map(struct trial *trial)
{
	auto_idmap struct idmap map = { 0 };
	struct error err;

	trial_begin(trial, "/proc/self/%s", trial->probe->subject);
	if (trial_self(trial) < 0)
		return;
	if (idmap_read(trial->self, trial->probe->subject, &map, &err) < 0) {
		trial_unread(trial, err.errnum);
		return;
	}
	auto_free char *text = idmap_format(&map);
	trial_value(trial, "%s", text);
}

static int holds_capability(cap_t held, enum cap_set set, int cap)
{
	static const cap_flag_t flags[] = {
		[CAPS_INHERITABLE] = CAP_INHERITABLE,
		[CAPS_PERMITTED] = CAP_PERMITTED,
		[CAPS_EFFECTIVE] = CAP_EFFECTIVE,
	};
	cap_flag_value_t value = CAP_CLEAR;

	if (set == CAPS_BOUNDING)
		return cap_get_bound(cap);
	if (set == CAPS_AMBIENT)
		return cap_get_ambient(cap);
	return cap_get_flag(held, cap, flags[set], &value) < 0 ? -1 : value == CAP_SET;
}

/* The mask comes first, so that the value stays exact when the names do not fit. */
static void describe_capabilities(struct trial *trial, uint64_t mask, uint64_t all)
{
	bool most = __builtin_popcountll(mask) > __builtin_popcountll(all) / 2;
	auto_free char *names = capability_list(most ? all & ~mask : mask);

	for (char *prefix = names; (prefix = strstr(prefix, "CAP_"));)
		memmove(prefix, prefix + 4, strlen(prefix + 4) + 1);
	if (mask == 0 || mask == all)
		trial_value(trial, "%s", mask ? "all" : "none");
	else
		trial_value(trial, "%#" PRIx64 " %s%s", mask, most ? "all but " : "", names);
}

static void read_capabilities(struct trial *trial)
{
	enum cap_set set = trial->probe->number;
	uint64_t mask = 0, all = 0;

	trial_begin(trial, "the %s capabilities", cap_set_name(set));
	cap_t held = cap_get_proc();
	int has = held ? 0 : -1;

	for (int cap = 0; has >= 0 && cap < cap_max_bits() && cap < 64; cap++) {
		has = holds_capability(held, set, cap);
		mask |= (uint64_t)(has > 0) << cap;
		all |= 1ULL << cap;
	}
	if (has < 0)
		trial_conclude(trial, RESULT_UNKNOWN, "the kernel does not say");
	else
		describe_capabilities(trial, mask, all);
	cap_free(held);
}

static void read_prctl(struct trial *trial)
{
	trial_begin(trial, "prctl(%s)", trial->probe->subject);
	int value = prctl((int)trial->probe->number, 0, 0, 0, 0);

	if (value < 0)
		trial_unread(trial, errno);
	else
		trial_value(trial, "%d", value);
}

static void describe_owner(struct trial *trial, enum namespace_kind kind)
{
	struct namespace_id id = namespace_read(trial->self, kind);

	if (!id.inode)
		trial_unread(trial, id.errnum);
	else if (id.owner && id.owner == namespace_inode(trial->self, NAMESPACE_USER))
		trial_value(trial, "our user namespace");
	else if (id.owner)
		trial_value(trial, "an inner user namespace");
	else if (id.owner_errnum == EPERM)
		trial_value(trial, "an outer user namespace");
	else
		trial_unread(trial, id.owner_errnum);
}

static void read_owner(struct trial *trial)
{
	enum namespace_kind kind = trial->probe->number;

	trial_begin(trial, "ioctl(/proc/self/ns/%s, NS_GET_USERNS)", namespace_kinds[kind].name);
	if (trial_self(trial) >= 0)
		describe_owner(trial, kind);
}

static void read_user_namespace(struct trial *trial)
{
	trial_begin(trial, "/proc/self/ns/user");
	if (trial_self(trial) < 0)
		return;

	struct namespace_id id = namespace_read(trial->self, NAMESPACE_USER);
	if (!id.inode)
		trial_unread(trial, id.errnum);
	else if (id.inode == INITIAL_USER_NAMESPACE)
		trial_value(trial, "initial");
	else if (id.owner_errnum == ENOTTY) /* gVisor, whose numbers are made up */
		trial_conclude(trial, RESULT_UNKNOWN, "the kernel does not say");
	else
		trial_value(trial, "not initial");
}

/* A procfs belongs to the owner of the PID namespace that it shows. */
static void read_proc_owner(struct trial *trial)
{
	auto_status struct status status = { 0 };
	struct error err;

	trial_begin(trial, "the owner of /proc");
	if (trial_self(trial) < 0)
		return;
	if (status_read(trial->self, &status, &err) < 0)
		trial_unread(trial, err.errnum);
	else if (status.ns_pid_count > 1)
		trial_value(trial, "that of an outer PID namespace");
	else
		describe_owner(trial, NAMESPACE_PID);
}

static void read_proc_covers(struct trial *trial)
{
	auto_strbuf struct strbuf covers = { 0 };

	trial_begin(trial, "mounts below /proc");
	const struct mount_table *table = trial_mounts(trial);
	if (!table)
		return;
	for (size_t i = 0; i < table->count; i++)
		if (text_starts(table->mounts[i].point, "/proc/"))
			strbuf_join(&covers, " ", table->mounts[i].point + strlen("/proc/"));
	trial_value(trial, "%s", covers.len ? covers.data : "none");
}

#define CAPS_ROW(name, set)                                                                        \
	{                                                                                          \
		"identity.caps." name, "Which capabilities are in the " name " set?",              \
			read_capabilities, .number = (set)                                         \
	}
#define OWNER_ROW(name, prose, kind)                                                               \
	{                                                                                          \
		"identity." name ".owner", "Which user namespace owns our " prose " namespace?",   \
			read_owner, .number = (kind)                                               \
	}

static const struct probe state_probes[] = {
	{ "identity.uid", "Which user are we?", read_ids, .subject = "uid" },
	{ "identity.gid", "Which group are we?", read_ids, .subject = "gid" },
	{ "identity.uid_map", "Which uids are mapped?", read_map, .subject = "uid_map" },
	{ "identity.gid_map", "Which gids are mapped?", read_map, .subject = "gid_map" },
	{ "identity.setgroups.switch", "Does this user namespace permit setgroups?", read_setting,
	  .subject = "/proc/self/setgroups" },
	CAPS_ROW("effective", CAPS_EFFECTIVE),
	CAPS_ROW("permitted", CAPS_PERMITTED),
	CAPS_ROW("inheritable", CAPS_INHERITABLE),
	CAPS_ROW("bounding", CAPS_BOUNDING),
	CAPS_ROW("ambient", CAPS_AMBIENT),
	{ "identity.securebits", "Which securebits are set?", read_prctl,
	  .subject = "PR_GET_SECUREBITS", .number = PR_GET_SECUREBITS },
	{ "identity.no_new_privs", "Does exec ignore setuid bits and file capabilities?",
	  read_prctl, .subject = "PR_GET_NO_NEW_PRIVS", .number = PR_GET_NO_NEW_PRIVS },
	{ "identity.userns.current", "Are we in the initial user namespace?",
	  .run = read_user_namespace },
	OWNER_ROW("mntns", "mount", NAMESPACE_MOUNT),
	OWNER_ROW("pidns", "PID", NAMESPACE_PID),
	OWNER_ROW("netns", "network", NAMESPACE_NET),
	OWNER_ROW("ipcns", "IPC", NAMESPACE_IPC),
	OWNER_ROW("utsns", "UTS", NAMESPACE_UTS),
	OWNER_ROW("cgroupns", "cgroup", NAMESPACE_CGROUP),
	OWNER_ROW("timens", "time", NAMESPACE_TIME),
	{ "identity.proc.owner", "Which user namespace owns the procfs in view?",
	  .run = read_proc_owner },
	{ "identity.proc.covered", "Which parts of /proc are covered by other mounts?",
	  .run = read_proc_covers },
	SYSCTL_ROW("identity.sysctl.max_user_namespaces", "user/max_user_namespaces",
		   "How many user namespaces may one user have?"),
	SYSCTL_ROW("identity.sysctl.max_mnt_namespaces", "user/max_mnt_namespaces",
		   "How many mount namespaces may one user have?"),
	SYSCTL_ROW("identity.sysctl.unprivileged_userns_clone", "kernel/unprivileged_userns_clone",
		   "Does Debian's switch permit unprivileged user namespaces?"),
	SYSCTL_ROW("identity.sysctl.apparmor_restrict_unprivileged_userns",
		   "kernel/apparmor_restrict_unprivileged_userns",
		   "Does AppArmor restrict unprivileged user namespaces?"),
};

const struct probe_group identity_state_group = { PLANE_IDENTITY, GROUP_READS,
						  PROBE_ROWS(state_probes) };

/* The kernel checks privilege and asks the security modules before it sees that two kinds of
 * propagation contradict each other, so nothing can change. */
static void try_mount_here(struct trial *trial)
{
	trial_begin(trial, "mount(\"/\", MS_SHARED|MS_PRIVATE)");
	TRY_CALL(trial, SYS_mount, POINTER("none"), POINTER("/"), POINTER("none"),
		 MS_SHARED | MS_PRIVATE);
	trial_expect(trial, EINVAL);
}

static void try_hostname_here(struct trial *trial)
{
	trial_begin(trial, "sethostname(NULL, -1)");
	TRY_CALL(trial, SYS_sethostname, 0, -1);
	trial_expect(trial, EINVAL);
}

static void try_set_clock(struct trial *trial)
{
	trial_begin(trial, "settimeofday(NULL, NULL)");
	TRY_CALL(trial, SYS_settimeofday, 0, 0);
}

static void try_setgroups(struct trial *trial)
{
	trial_begin(trial, "setgroups(-1, NULL)");
	TRY_CALL(trial, SYS_setgroups, -1, 0);
	trial_expect(trial, EINVAL);
}

/* Only the saved id changes, which no check looks at, and it is put back. */
static void try_setuid(struct trial *trial)
{
	uid_t own = geteuid(), other = own == 1 || getuid() == 1 ? 2 : 1;

	trial_begin(trial, "setresuid(-1, -1, %u)", other);
	if (TRY_CALL(trial, SYS_setresuid, -1, -1, other) == 0)
		syscall(SYS_setresuid, -1, -1, own);
}

static const struct probe power_probes[] = {
	{ "identity.mount.here", "May we change mounts in the namespace that we are in?",
	  .run = try_mount_here },
	{ "identity.hostname.here", "May we set the host name where we are?",
	  .run = try_hostname_here },
	{ "identity.clock.set", "May we set the clock?", .run = try_set_clock },
	{ "identity.setgroups", "May we change our groups?", .run = try_setgroups },
	{ "identity.setuid", "May we become another user?", .run = try_setuid },
};

const struct probe_group identity_power_group = { PLANE_IDENTITY, GROUP_HARMLESS,
						  PROBE_ROWS(power_probes) };
