// SPDX-License-Identifier: 0BSD
/* Which capabilities an attempt needs: capabilities(7) as a table. */
#include "probes/discriminators/need.h"

#include <fcntl.h>
#include <linux/capability.h>
#include <linux/fs.h>
#include <linux/if_tun.h>
#include <linux/netlink.h>
#include <linux/sockios.h>
#include <netinet/in.h>
#include <sched.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/sysmacros.h>

#include "base/file.h"
#include "base/text.h"

#define ARG(n) (scene->attempt.args[n])
#define CHOWNS "chown chown32 lchown fchown fchownat"
#define SETUIDS "setuid setreuid setresuid"
#define SETGIDS "setgid setregid setresgid"
#define XATTRS "setxattr lsetxattr fsetxattr removexattr lremovexattr fremovexattr"
#define OPENS "open openat openat2"
#define NETLINKS "sendmsg sendto recvmsg recvfrom"

enum { IPTABLES_OPTIONS = 64, IOPRIO_REALTIME = 1, PROGRAM_LIMIT = 16 << 20 };

/* The numbers that the call's shape marks 'i', in order: for these calls, ids. */
static size_t ids_of(const struct scene *scene, uint32_t out[static 3])
{
	const char *letters = call_shape(scene->attempt.call)->arguments;
	size_t count = 0;

	for (size_t i = 0; letters[i] && count < 3; i++)
		if (letters[i] == 'i')
			out[count++] = ARG(i);
	return count;
}

uint32_t need_unmapped_id(const struct scene *scene, bool *is_gid)
{
	uint32_t ids[3] = { 0 };
	size_t count = scene_is(scene, CHOWNS " " SETUIDS " " SETGIDS) ? ids_of(scene, ids) : 0;

	if (scene_is(scene, "setgroups")) {
		count = ARG(0) < 3 ? ARG(0) : 3;
		memcpy(ids, scene->attempt.pointed, sizeof(ids));
	}
	for (size_t i = 0; i < count; i++) {
		*is_gid = scene_is(scene, CHOWNS) ? i == 1 : !scene_is(scene, SETUIDS);
		if (ids[i] != UINT32_MAX &&
		    !idmap_to_outside(*is_gid ? &scene->actor.gids : &scene->actor.uids, ids[i],
				      NULL))
			return ids[i];
	}
	return UINT32_MAX;
}

static bool takes_new_id(const struct scene *scene)
{
	const struct actor *actor = &scene->actor;
	bool gids = scene_is(scene, SETGIDS);
	const uint32_t *held = gids ? actor->status.gid : actor->status.uid;
	uint32_t ids[3] = { 0 };

	for (size_t i = ids_of(scene, ids); i-- > 0;) {
		bool known = ids[i] == UINT32_MAX;

		for (int kind = ID_REAL; kind <= ID_SAVED; kind++)
			known |= actor_inner_id(actor, gids ? &actor->gids : &actor->uids,
						held[kind]) == ids[i];
		if (!known)
			return true;
	}
	return scene->reported;
}

static bool gives_file_away(const struct scene *scene)
{
	const struct actor *actor = &scene->actor;
	const struct node *file = &scene->place.object;
	uint32_t ids[3] = { 0 }, gid;

	ids_of(scene, ids);
	if (!file->exists || scene->reported)
		return scene->attempt.errnum == EPERM;
	if (file->uid != actor->status.uid[ID_FILESYSTEM])
		return ids[0] != UINT32_MAX || ids[1] != UINT32_MAX;
	gid = ids[1];
	if (!actor->shares[NAMESPACE_USER])
		idmap_to_outside(&actor->gids, ids[1], &gid);
	return (ids[0] != UINT32_MAX && ids[0] != actor_inner_id(actor, &actor->uids, file->uid)) ||
	       (ids[1] != UINT32_MAX && gid != file->gid && !actor_in_group(actor, gid));
}

static bool makes_namespace(const struct scene *scene)
{
	uint64_t flags = scene_new_namespaces(scene);

	return flags && !(flags & CLONE_NEWUSER);
}

static bool mounts_type(const struct scene *scene, const char *types)
{
	return scene_mounts_anew(scene) && scene->attempt.name &&
	       text_among(scene->attempt.name, types);
}

static bool mounts_proc(const struct scene *scene)
{
	return mounts_type(scene, "proc");
}

static bool mounts_sysfs(const struct scene *scene)
{
	return mounts_type(scene, "sysfs");
}

static bool mounts_mqueue(const struct scene *scene)
{
	return mounts_type(scene, "mqueue");
}

static bool mounts_cgroup(const struct scene *scene)
{
	return mounts_type(scene, "cgroup cgroup2");
}

static bool remounts_filesystem(const struct scene *scene)
{
	return (scene->flags & (MS_REMOUNT | MS_BIND)) == MS_REMOUNT;
}

static bool joins_mounts(const struct scene *scene)
{
	return scene->flags & CLONE_NEWNS ||
	       (scene->place.path && text_starts(scene->place.path, "mnt:"));
}

static bool joins_other_than_user(const struct scene *scene)
{
	return !(scene->flags & CLONE_NEWUSER) &&
	       !(scene->place.path && text_starts(scene->place.path, "user:"));
}

/* Character device 0:0 is the overlay whiteout, which anyone may make. */
static bool makes_device(const struct scene *scene)
{
	mode_t mode = attempt_argument(&scene->attempt, 'M', 0);

	return S_ISBLK(mode) ||
	       (S_ISCHR(mode) && (scene->reported || attempt_argument(&scene->attempt, 'x', 0)));
}

static bool opens_raw_socket(const struct scene *scene)
{
	return ARG(0) == AF_PACKET ||
	       ((ARG(0) == AF_INET || ARG(0) == AF_INET6) && (ARG(1) & 0xf) == SOCK_RAW);
}

static bool binds_low_port(const struct scene *scene)
{
	return scene->address.port > 0 &&
	       scene->address.port <
		       actor_sysctl(&scene->actor, "net.ipv4.ip_unprivileged_port_start", 1024);
}

static bool netlink_for_audit(const struct scene *scene)
{
	return scene->attempt.netlink && text_equal(scene->attempt.name, "audit");
}

static bool netlink_for_network(const struct scene *scene)
{
	return scene->attempt.netlink && !netlink_for_audit(scene);
}

static bool configures_network(const struct scene *scene)
{
	return (ARG(1) >= SIOCADDRT && ARG(1) <= SIOCDEVPRIVATE) || (uint32_t)ARG(1) == TUNSETIFF;
}

/* Opening /dev/net/tun takes nothing, but a program that holds the request will go on to make it.
 */
static bool will_create_tunnel(const struct scene *scene)
{
	const uint32_t request = TUNSETIFF;
	auto_strbuf struct strbuf program = { 0 };

	return scene->place.path && text_ends(scene->place.path, "/net/tun") &&
	       file_read(scene->actor.dir, "exe", PROGRAM_LIMIT, &program, NULL) == 0 &&
	       !scene->reported && memmem(program.data, program.len, &request, sizeof(request));
}

static bool uses_privileged_option(const struct scene *scene)
{
	if (ARG(1) == SOL_SOCKET)
		return ARG(2) != SO_BINDTODEVICE;
	return ARG(2) == IP_TRANSPARENT || ARG(2) >= IPTABLES_OPTIONS || ARG(1) == IPPROTO_TCP;
}

static bool binds_to_device(const struct scene *scene)
{
	return ARG(1) == SOL_SOCKET && ARG(2) == SO_BINDTODEVICE;
}

static bool sets_immutable(const struct scene *scene)
{
	return (uint32_t)ARG(1) == FS_IOC_SETFLAGS || (uint32_t)ARG(1) == FS_IOC_FSSETXATTR;
}

static bool administers_device(const struct scene *scene)
{
	return !configures_network(scene) && !sets_immutable(scene) &&
	       (uint32_t)ARG(1) != TIOCSPGRP;
}

static bool sets_file_caps(const struct scene *scene)
{
	return text_equal(scene->attempt.name, "security.capability");
}

static bool sets_trusted_attribute(const struct scene *scene)
{
	return scene->attempt.name && text_starts(scene->attempt.name, "trusted.");
}

static bool sets_security_attribute(const struct scene *scene)
{
	return scene->attempt.name && text_starts(scene->attempt.name, "security.") &&
	       !sets_file_caps(scene);
}

static bool touches(const struct scene *scene, const char *tail)
{
	return scene->place.path && text_ends(scene->place.path, tail);
}

static bool lowers_oom_score(const struct scene *scene)
{
	return touches(scene, "/oom_score_adj") || touches(scene, "/oom_adj");
}

static bool reads_kernel_log(const struct scene *scene)
{
	return scene_is(scene, "syslog") || touches(scene, "/kmsg");
}

static bool reads_kernel_memory(const struct scene *scene)
{
	return touches(scene, "/dev/mem") || touches(scene, "/dev/port") ||
	       touches(scene, "/proc/kcore");
}

static bool changes_bounding_set(const struct scene *scene)
{
	return ARG(0) == PR_CAPBSET_DROP || ARG(0) == PR_SET_SECUREBITS;
}

static bool changes_memory_map(const struct scene *scene)
{
	return ARG(0) == PR_SET_MM || ARG(0) == PR_SET_IO_FLUSHER;
}

static bool confines_without_promise(const struct scene *scene)
{
	return (!scene_is(scene, "prctl") || ARG(0) == PR_SET_SECCOMP) &&
	       scene->actor.status.no_new_privs == 0;
}

static bool sets_clock(const struct scene *scene)
{
	return (uint32_t)scene->attempt.pointed[0] || scene->reported;
}

static bool asks_realtime_io(const struct scene *scene)
{
	return ARG(2) >> 13 == IOPRIO_REALTIME;
}

static bool takes_lease(const struct scene *scene)
{
	return ARG(1) == F_SETLEASE;
}

static bool raises_limit(const struct scene *scene)
{
	return need_raised_limit(scene) >= 0;
}

static bool asks_realtime(const struct scene *scene)
{
	return need_realtime_priority(scene) > scene->actor.limits.of[RLIMIT_RTPRIO].rlim_cur;
}

static const struct need needs[] = {
	{ "mount umount2 pivot_root move_mount fsopen fsmount fspick mount_setattr", NULL,
	  CAP_SYS_ADMIN, OVER_MOUNTS, EPERM, ALWAYS, "changing mounts" },
	{ "open_tree", NULL, CAP_SYS_ADMIN, OVER_MOUNTS, EPERM, USUALLY, "copying a mount" },
	{ "mount fsconfig fsopen", mounts_proc, CAP_SYS_ADMIN, OVER_PIDS, EPERM, ALWAYS,
	  "mounting proc" },
	{ "mount fsconfig fsopen", mounts_sysfs, CAP_SYS_ADMIN, OVER_NETWORK, EPERM, ALWAYS,
	  "mounting sysfs" },
	{ "mount fsconfig fsopen", mounts_mqueue, CAP_SYS_ADMIN, OVER_IPC, EPERM, ALWAYS,
	  "mounting mqueue" },
	{ "mount fsconfig fsopen", mounts_cgroup, CAP_SYS_ADMIN, OVER_CGROUPS, EPERM, ALWAYS,
	  "mounting cgroups" },
	{ "mount", remounts_filesystem, CAP_SYS_ADMIN, OVER_OBJECT, EPERM, USUALLY,
	  "reconfiguring a filesystem" },
	{ "chroot", NULL, CAP_SYS_CHROOT, OVER_OWN, EPERM, ALWAYS, "chroot" },
	{ "unshare clone clone3", makes_namespace, CAP_SYS_ADMIN, OVER_OWN, EPERM, ALWAYS,
	  "a new namespace without a new user namespace" },
	{ "setns", joins_other_than_user, CAP_SYS_ADMIN, OVER_OBJECT, EPERM, ALWAYS,
	  "joining a namespace" },
	{ "setns", joins_mounts, CAP_SYS_CHROOT, OVER_OWN, EPERM, ALWAYS,
	  "joining a mount namespace" },
	{ "sethostname setdomainname", NULL, CAP_SYS_ADMIN, OVER_HOSTNAME, EPERM, ALWAYS,
	  "naming the host" },
	{ "mknod mknodat", makes_device, CAP_MKNOD, OVER_MACHINE, EPERM, ALWAYS,
	  "making a device node" },
	{ CHOWNS, gives_file_away, CAP_CHOWN, OVER_OWN, EPERM, ALWAYS, "changing a file's owner" },
	{ SETUIDS, takes_new_id, CAP_SETUID, OVER_OWN, EPERM, ALWAYS, "taking another uid" },
	{ SETGIDS, takes_new_id, CAP_SETGID, OVER_OWN, EPERM, ALWAYS, "taking another gid" },
	{ "setgroups", NULL, CAP_SETGID, OVER_OWN, EPERM, ALWAYS, "setting groups" },
	{ "prctl", changes_bounding_set, CAP_SETPCAP, OVER_OWN, EPERM, ALWAYS,
	  "changing the bounding set or securebits" },
	{ "prctl", changes_memory_map, CAP_SYS_RESOURCE, OVER_MACHINE, EPERM, USUALLY,
	  "this prctl" },
	{ "seccomp prctl", confines_without_promise, CAP_SYS_ADMIN, OVER_OWN, EACCES, USUALLY,
	  "a filter without no_new_privs" },
	{ "landlock_restrict_self", confines_without_promise, CAP_SYS_ADMIN, OVER_OWN, EPERM,
	  USUALLY, "Landlock without no_new_privs" },
	{ "kill tgkill tkill pidfd_send_signal rt_sigqueueinfo", NULL, CAP_KILL, OVER_OBJECT, EPERM,
	  USUALLY, "signalling another user's process" },
	{ "socket", opens_raw_socket, CAP_NET_RAW, OVER_NETWORK, EPERM, ALWAYS, "a raw socket" },
	{ "bind", binds_low_port, CAP_NET_BIND_SERVICE, OVER_NETWORK, EACCES, OR_LIMIT,
	  "a privileged port" },
	{ NETLINKS, netlink_for_network, CAP_NET_ADMIN, OVER_NETWORK, EPERM, USUALLY,
	  "configuring the network" },
	{ NETLINKS, netlink_for_audit, CAP_AUDIT_WRITE, OVER_MACHINE, EPERM, USUALLY,
	  "writing to the audit log" },
	{ "ioctl", configures_network, CAP_NET_ADMIN, OVER_NETWORK, EPERM, USUALLY,
	  "configuring an interface" },
	{ OPENS, will_create_tunnel, CAP_NET_ADMIN, OVER_NETWORK, EBADFD, ALWAYS,
	  "the tunnel that this program goes on to create" },
	{ "setsockopt getsockopt", uses_privileged_option, CAP_NET_ADMIN, OVER_NETWORK, EPERM,
	  USUALLY, "this socket option" },
	{ "setsockopt", binds_to_device, CAP_NET_RAW, OVER_NETWORK, EPERM, USUALLY,
	  "moving a socket to another device" },
	{ "ioctl", sets_immutable, CAP_LINUX_IMMUTABLE, OVER_MACHINE, EPERM, USUALLY,
	  "changing the immutable or append-only attribute" },
	{ "ioctl", administers_device, CAP_SYS_ADMIN, OVER_MACHINE, EPERM, OR_LIMIT,
	  "an administrative ioctl" },
	{ XATTRS, sets_file_caps, CAP_SETFCAP, OVER_OWN, EPERM, ALWAYS,
	  "setting file capabilities" },
	{ XATTRS, sets_trusted_attribute, CAP_SYS_ADMIN, OVER_MACHINE, EPERM, ALWAYS,
	  "a trusted.* attribute" },
	{ XATTRS, sets_security_attribute, CAP_SYS_ADMIN, OVER_OBJECT, EPERM, USUALLY,
	  "a security.* attribute" },
	{ "fcntl", takes_lease, CAP_LEASE, OVER_MACHINE, EACCES, USUALLY,
	  "a lease on another user's file" },
	{ "open_by_handle_at", NULL, CAP_DAC_READ_SEARCH, OVER_MACHINE, EPERM, USUALLY,
	  "opening a file by handle" },
	{ "write", lowers_oom_score, CAP_SYS_RESOURCE, OVER_MACHINE, EACCES, USUALLY,
	  "lowering the OOM score" },
	{ "prlimit64 setrlimit", raises_limit, CAP_SYS_RESOURCE, OVER_MACHINE, EPERM, OR_LIMIT,
	  "raising a hard limit" },
	{ "setpriority", NULL, CAP_SYS_NICE, OVER_MACHINE, EACCES, OR_LIMIT, "raising a priority" },
	{ "sched_setscheduler sched_setattr", asks_realtime, CAP_SYS_NICE, OVER_MACHINE, EPERM,
	  OR_LIMIT, "real-time scheduling" },
	{ "setpriority sched_setaffinity migrate_pages move_pages mbind", NULL, CAP_SYS_NICE,
	  OVER_OBJECT, EPERM, USUALLY, "scheduling another user's process" },
	{ "ioprio_set", asks_realtime_io, CAP_SYS_NICE, OVER_MACHINE, EPERM, USUALLY,
	  "real-time I/O priority" },
	{ "mlock mlock2 mlockall", NULL, CAP_IPC_LOCK, OVER_MACHINE, ENOMEM, OR_LIMIT,
	  "locking memory past RLIMIT_MEMLOCK" },
	{ "mlock mlock2 mlockall", NULL, CAP_IPC_LOCK, OVER_MACHINE, EPERM, OR_LIMIT,
	  "locking memory past RLIMIT_MEMLOCK" },
	{ "shmget shmat msgget semget semop semtimedop msgsnd msgrcv", NULL, CAP_IPC_OWNER,
	  OVER_IPC, EACCES, USUALLY, "another user's IPC object" },
	{ "settimeofday clock_settime", NULL, CAP_SYS_TIME, OVER_MACHINE, EPERM, ALWAYS,
	  "setting the clock" },
	{ "adjtimex clock_adjtime", sets_clock, CAP_SYS_TIME, OVER_MACHINE, EPERM, USUALLY,
	  "adjusting the clock" },
	{ "timerfd_create timer_create clock_nanosleep", NULL, CAP_WAKE_ALARM, OVER_MACHINE, EPERM,
	  USUALLY, "an alarm clock" },
	{ "syslog " OPENS, reads_kernel_log, CAP_SYSLOG, OVER_MACHINE, EPERM, OR_LIMIT,
	  "reading the kernel log" },
	{ OPENS, reads_kernel_memory, CAP_SYS_RAWIO, OVER_MACHINE, EPERM, ALWAYS,
	  "reading kernel memory" },
	{ "iopl ioperm", NULL, CAP_SYS_RAWIO, OVER_MACHINE, EPERM, USUALLY, "port I/O" },
	{ "swapon swapoff", NULL, CAP_SYS_ADMIN, OVER_MACHINE, EPERM, ALWAYS, "changing swap" },
	{ "quotactl quotactl_fd fanotify_init fanotify_mark", NULL, CAP_SYS_ADMIN, OVER_MACHINE,
	  EPERM, USUALLY, "this call" },
	{ "acct", NULL, CAP_SYS_PACCT, OVER_MACHINE, EPERM, ALWAYS, "process accounting" },
	{ "reboot", NULL, CAP_SYS_BOOT, OVER_PIDS, EPERM, ALWAYS, "rebooting" },
	{ "kexec_load kexec_file_load", NULL, CAP_SYS_BOOT, OVER_MACHINE, EPERM, ALWAYS,
	  "loading a kernel" },
	{ "init_module finit_module delete_module", NULL, CAP_SYS_MODULE, OVER_MACHINE, EPERM,
	  ALWAYS, "changing kernel modules" },
	{ "vhangup", NULL, CAP_SYS_TTY_CONFIG, OVER_MACHINE, EPERM, ALWAYS,
	  "hanging up a terminal" },
	{ "bpf", NULL, CAP_BPF, OVER_MACHINE, EPERM, OR_LIMIT, "BPF" },
	{ "perf_event_open", NULL, CAP_PERFMON, OVER_MACHINE, EACCES, OR_LIMIT,
	  "this performance event" },
	{ "userfaultfd", NULL, CAP_SYS_PTRACE, OVER_MACHINE, EPERM, OR_LIMIT, "userfaultfd" },
};

const struct need *need_next(const struct scene *scene, const struct need *previous)
{
	for (const struct need *need = previous ? previous + 1 : needs;
	     need < needs + ARRAY_LEN(needs); need++)
		if (scene_is(scene, need->calls) &&
		    (need->firmness == ALWAYS || need->errnum == scene->attempt.errnum) &&
		    (!need->applies || need->applies(scene)))
			return need;
	return NULL;
}

uint64_t need_beyond_reach(const struct scene *scene)
{
	const uint64_t *caps = scene->actor.status.caps;
	const uint64_t *asked = scene->attempt.pointed;

	if (scene->effect == EFFECT_EXEC && scene->privilege.caps_effective &&
	    !scene->privilege.nosuid)
		return scene->privilege.caps & ~caps[CAPS_BOUNDING];
	if (scene_is(scene, "prctl") && ARG(0) == PR_CAP_AMBIENT &&
	    ARG(1) == PR_CAP_AMBIENT_RAISE && ARG(2) < 64)
		return 1ULL << ARG(2) & ~(caps[CAPS_PERMITTED] & caps[CAPS_INHERITABLE]);
	/* capset's first words are the effective, permitted and inheritable sets of capabilities 0
	 * to 31. */
	if (scene_is(scene, "capset"))
		return (asked[0] >> 32 & ~caps[CAPS_PERMITTED]) |
		       ((uint32_t)asked[1] & ~caps[CAPS_INHERITABLE] &
			~caps[actor_has(&scene->actor, CAP_SETPCAP) ? CAPS_BOUNDING
								    : CAPS_PERMITTED]);
	return 0;
}

unsigned need_realtime_priority(const struct scene *scene)
{
	bool plain = scene_is(scene, "sched_setscheduler");
	uint32_t policy = plain ? ARG(1) & ~SCHED_RESET_ON_FORK : scene->attempt.pointed[0] >> 32;
	uint32_t priority = plain ? scene->attempt.pointed[0] : 0;

	if (!plain && !scene_is(scene, "sched_setattr"))
		return 0;
	return policy != SCHED_FIFO && policy != SCHED_RR && policy != SCHED_DEADLINE ? 0
	       : priority							      ? priority
										      : 1;
}

int need_raised_limit(const struct scene *scene)
{
	const uint64_t *asked = scene->attempt.pointed;
	uint32_t resource = scene_is(scene, "prlimit64") ? ARG(1) : ARG(0);

	if (!scene_is(scene, "prlimit64 setrlimit") || resource >= RLIM_NLIMITS)
		return -1;

	rlim_t hard = scene->actor.limits.of[resource].rlim_max;
	return asked[0] > hard || asked[1] > hard || (scene->reported && hard != RLIM_INFINITY)
		       ? (int)resource
		       : -1;
}
