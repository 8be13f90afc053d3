// SPDX-License-Identifier: 0BSD
/* What a service's directives imply for ids, capabilities, namespaces and mounts. */
#include <linux/capability.h>
#include <signal.h>
#include <string.h>

#include "base/alloc.h"
#include "base/text.h"
#include "routes/intent/unit.h"

#define CAP(number) (1ULL << (number))

bool unit_has(const struct unit *unit, enum unit_switch which)
{
	return unit->switches[which] && !text_equal(unit->switches[which], "no");
}

/* Finds a name, or a number, in /etc/passwd or /etc/group. `ids` gets the third and fourth fields.
 * getpwnam() cannot be linked statically. */
static bool look_up(const char *table, const char *name, uint64_t ids[2])
{
	auto_free char *copy = xstrdup(table);

	for (char *rest = copy, *line; (line = strsep(&rest, "\n"));) {
		const char *fields[4];

		for (size_t i = 0; i < ARRAY_LEN(fields); i++)
			fields[i] = strsep(&line, ":") ?: "";
		if (text_equal(fields[0], name) || text_equal(fields[2], name)) {
			text_to_u64(fields[3], &ids[1]);
			return text_to_u64(fields[2], &ids[0]);
		}
	}
	return text_to_u64(name, &ids[0]);
}

/* The groups that list the user, and SupplementaryGroups=. False if one has no number here. */
static bool find_groups(const struct unit *unit, struct intended_identity *out)
{
	auto_free char *copy = xstrdup(unit->host->group);
	uint64_t ids[2];

	for (char *rest = copy, *line; (line = strsep(&rest, "\n"));) {
		const char *name = strsep(&line, ":"), *members = line ? strrchr(line, ':') : NULL;

		if (members && mount_option(members + 1, unit->user) &&
		    look_up(unit->host->group, name, ids))
			*ARRAY_PUSH(out->groups, out->group_count) = ids[0];
	}
	for (size_t i = 0; i < unit->groups.count; i++) {
		if (!look_up(unit->host->group, unit->groups.items[i], ids))
			return false;
		*ARRAY_PUSH(out->groups, out->group_count) = ids[0];
	}
	return true;
}

static void conclude_identity(const struct unit *unit)
{
	struct intended_identity *identity = &unit->out->identity;
	uint64_t user[2] = { 0, UINT64_MAX }, group[2] = { 0 };
	bool dynamic = unit_has(unit, UNIT_DYNAMIC_USER);

	identity->has_uid = unit->user && look_up(unit->host->passwd, unit->user, user);
	identity->uid = user[0];
	identity->has_gid = unit->group ? look_up(unit->host->group, unit->group, group)
					: user[1] != UINT64_MAX;
	identity->gid = unit->group ? group[0] : user[1];
	/* Members are listed by name, so a user given by number leaves them unknown. */
	identity->has_groups = identity->has_uid && identity->has_gid && unit->host->group &&
			       !text_to_u64(unit->user, &(uint64_t){ 0 }) &&
			       find_groups(unit, identity);
	if (unit->groups.count && !identity->has_groups)
		strlist_add(&unit->out->unchecked, "SupplementaryGroups=");
	identity->not_root = dynamic || (unit->user && !identity->has_uid);
	identity->no_new_privs = dynamic || unit_has(unit, UNIT_NO_NEW_PRIVILEGES);
	if (unit->user && !identity->has_uid && !dynamic)
		strlist_addf(&unit->out->unchecked, "User=%s (not in /etc/passwd)", unit->user);
	if (unit->group && !identity->has_gid && !dynamic)
		strlist_addf(&unit->out->unchecked, "Group=%s (not in /etc/group)", unit->group);
}

static void conclude_caps(const struct unit *unit)
{
	static const uint64_t dropped[UNIT_SWITCHES] = {
		[UNIT_PRIVATE_DEVICES] = CAP(CAP_MKNOD) | CAP(CAP_SYS_RAWIO),
		[UNIT_PROTECT_MODULES] = CAP(CAP_SYS_MODULE),
		[UNIT_PROTECT_LOGS] = CAP(CAP_SYSLOG),
		[UNIT_PROTECT_CLOCK] = CAP(CAP_SYS_TIME) | CAP(CAP_WAKE_ALARM),
	};
	struct intended *out = unit->out;
	uint64_t bounding =
		unit->caps_given[CAPS_BOUNDING] ? unit->caps[CAPS_BOUNDING] : UINT64_MAX;
	bool ordinary = out->identity.not_root || (out->identity.has_uid && out->identity.uid);

	for (int which = 0; which < UNIT_SWITCHES; which++)
		if (unit_has(unit, which))
			bounding &= ~dropped[which];
	for (int set = 0; set < CAP_SETS; set++) {
		bool by_ambient = set == CAPS_AMBIENT || (ordinary && set != CAPS_BOUNDING);

		out->caps[set] = by_ambient ? unit->caps[CAPS_AMBIENT] & bounding : bounding;
		out->cap_wishes[set] = out->caps[set] == UINT64_MAX ? WISH_UNSTATED : WISH_AT_MOST;
	}
}

/* Adds a rule for each of the space-separated paths. */
static void add_all(struct intended *out, const char *paths, enum mount_access access)
{
	auto_strlist struct strlist list = { 0 };

	strlist_split(&list, paths, " ");
	for (size_t i = 0; i < list.count; i++)
		intended_add_mount(out, list.items[i], access);
}

static void conclude_protections(const struct unit *unit)
{
	bool dynamic = unit_has(unit, UNIT_DYNAMIC_USER);
	const char *system = dynamic ? "strict" : unit->switches[UNIT_PROTECT_SYSTEM];
	const char *home = unit->switches[UNIT_PROTECT_HOME];
	struct intended *out = unit->out;

	if (text_equal(system, "strict")) {
		add_all(out, "/", MOUNT_READ_ONLY);
		add_all(out, "/proc /sys /dev /home /root /run/user", MOUNT_ANY);
	} else if (unit_has(unit, UNIT_PROTECT_SYSTEM)) {
		add_all(out,
			text_equal(system, "full") ? "/usr /boot /efi /etc" : "/usr /boot /efi",
			MOUNT_READ_ONLY);
	}
	if (dynamic || unit_has(unit, UNIT_PROTECT_HOME))
		add_all(out, "/home /root /run/user",
			text_equal(home, "yes") || text_equal(home, "tmpfs") ? MOUNT_MASKED
									     : MOUNT_READ_ONLY);
	if (dynamic || unit_has(unit, UNIT_PRIVATE_TMP)) {
		intended_add_private(out, "/tmp", NULL);
		intended_add_private(out, "/var/tmp", NULL);
	}
	if (unit_has(unit, UNIT_PROTECT_TUNABLES)) {
		add_all(out,
			"/proc/sys /proc/sysrq-trigger /proc/latency_stats /proc/acpi "
			"/proc/timer_stats /proc/fs /proc/irq /sys",
			MOUNT_READ_ONLY);
		add_all(out, "/sys/fs/cgroup /sys/fs/selinux /proc/sys/fs/binfmt_misc", MOUNT_ANY);
	}
	if (unit_has(unit, UNIT_PROTECT_CGROUPS) &&
	    !text_equal(unit->switches[UNIT_PROTECT_CGROUPS], "private"))
		add_all(out, "/sys/fs/cgroup", MOUNT_READ_ONLY);
	if (unit_has(unit, UNIT_PROTECT_MODULES))
		add_all(out, "/usr/lib/modules", MOUNT_MASKED);
	if (unit_has(unit, UNIT_PROTECT_LOGS))
		add_all(out, "/proc/kmsg /dev/kmsg", MOUNT_MASKED);
	if (unit_has(unit, UNIT_PRIVATE_DEVICES))
		intended_add_private(out, "/dev", "tmpfs");
	out->minimal_devices = unit_has(unit, UNIT_PRIVATE_DEVICES);
}

/* `word` is "PATH", "SOURCE:PATH:OPTIONS" for a bind, or "PATH:OPTIONS" otherwise. */
static void conclude_path(struct intended *out, enum unit_paths list, const char *word)
{
	static const struct {
		enum mount_access access;
		const char *below;
	} lists[UNIT_PATH_LISTS] = {
		[UNIT_READ_ONLY] = { MOUNT_READ_ONLY, "" },
		[UNIT_READ_WRITE] = { MOUNT_WRITABLE, "" },
		[UNIT_BIND_READ_ONLY] = { MOUNT_READ_ONLY, "" },
		[UNIT_BIND] = { MOUNT_WRITABLE, "" },
		[UNIT_TEMPORARY] = { MOUNT_ANY, "" },
		[UNIT_RUNTIME] = { MOUNT_ANY, "/run/" },
		[UNIT_STATE] = { MOUNT_ANY, "/var/lib/" },
		[UNIT_CACHE] = { MOUNT_ANY, "/var/cache/" },
		[UNIT_LOGS] = { MOUNT_ANY, "/var/log/" },
		[UNIT_CONFIGURATION] = { MOUNT_ANY, "/etc/" },
		[UNIT_INACCESSIBLE] = { MOUNT_MASKED, "" },
	};
	bool bind = list == UNIT_BIND || list == UNIT_BIND_READ_ONLY;
	bool has_options = bind || list == UNIT_TEMPORARY || *lists[list].below;
	auto_free char *copy = xstrdup(word);
	char *rest = copy, *first = strsep(&rest, has_options ? ":" : "");
	auto_free char *path =
		xasprintf("%s%s", lists[list].below, bind && rest ? strsep(&rest, ":") : first);

	if (strchr(word, '%')) {
		strlist_addf(&out->unchecked, "%s (a specifier)", word);
	} else if (list == UNIT_TEMPORARY) {
		intended_add_private(out, path, "tmpfs")->access =
			rest && mount_option(rest, "ro") ? MOUNT_READ_ONLY : MOUNT_ANY;
	} else {
		intended_mount_bind(intended_add_mount(out, path, lists[list].access),
				    bind ? first : NULL);
		intended_bind_devices(out, bind ? first : NULL, path);
	}
}

void unit_conclude(struct unit *unit)
{
	static const enum unit_switch by_kind[] = {
		[NAMESPACE_USER] = UNIT_PRIVATE_USERS, [NAMESPACE_MOUNT] = UNIT_PRIVATE_MOUNTS,
		[NAMESPACE_PID] = UNIT_PRIVATE_PIDS,   [NAMESPACE_NET] = UNIT_PRIVATE_NETWORK,
		[NAMESPACE_IPC] = UNIT_PRIVATE_IPC,    [NAMESPACE_UTS] = UNIT_PROTECT_HOSTNAME,
	};
	struct intended *out = unit->out;

	conclude_identity(unit);
	conclude_caps(unit);
	unit_conclude_calls(unit);
	conclude_protections(unit);
	for (int list = 0; list < UNIT_PATH_LISTS; list++)
		for (size_t i = 0; i < unit->paths[list].count; i++)
			conclude_path(out, list, unit->paths[list].items[i]);
	/* A service sees whatever the host mounts. Only a rule that restricts needs a namespace. */
	for (struct intended_mount *mount = out->mounts;
	     mount && mount < out->mounts + out->mount_count; mount++) {
		mount->submounts = mount->optional = mount->may_propagate = true;
		if (mount->private || mount->access == MOUNT_READ_ONLY ||
		    mount->access == MOUNT_MASKED)
			out->namespaces[NAMESPACE_MOUNT] = SEPARATION_OWN;
	}
	for (size_t kind = 0; kind < ARRAY_LEN(by_kind); kind++)
		if (unit_has(unit, by_kind[kind]))
			out->namespaces[kind] = SEPARATION_OWN;
	if (unit->joins_namespaces)
		out->namespaces[NAMESPACE_NET] = out->namespaces[NAMESPACE_IPC] =
			SEPARATION_UNSTATED;
	if (text_equal(unit->switches[UNIT_SEND_SIGKILL], "no"))
		out->stop_signal = unit->kill_signal ?: SIGTERM;
	out->given_sockets = true;
}
