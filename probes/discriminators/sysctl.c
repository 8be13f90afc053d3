// SPDX-License-Identifier: 0BSD
/* Kernel tunables: ceilings on what may be asked, counts that run out, and switches. */
#include <fcntl.h>
#include <inttypes.h>
#include <linux/capability.h>
#include <netinet/in.h>
#include <stdio.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <sys/sysmacros.h>

#include "base/file.h"
#include "base/names.h"
#include "base/text.h"
#include "probes/discriminators/discriminator.h"
#include "probes/discriminators/need.h"

#define ARG(n) (scene->attempt.args[n])

/* A ceiling is compared with what was asked. For a count that cannot be read, the errno has to
 * stand in. A switch binds when it is not `open`. */
enum kind { CEILING, COUNT, SWITCH };

struct tunable {
	const char *calls;
	int errnum;
	enum kind kind;
	/* Of several names, the one with the lowest value binds. */
	const char *names;
	/* For a ceiling, how much was asked; otherwise whether the row applies. NULL for always. */
	uint64_t (*asked)(const struct scene *scene);
	int64_t open;
};

static uint64_t second_argument(const struct scene *scene)
{
	return ARG(1);
}

static uint64_t third_argument(const struct scene *scene)
{
	return ARG(2);
}

static uint64_t pages_asked(const struct scene *scene)
{
	return ARG(1) / getpagesize();
}

static uint64_t queue_length(const struct scene *scene)
{
	return scene->attempt.pointed[1];
}

static uint64_t pipe_size(const struct scene *scene)
{
	return ARG(1) == F_SETPIPE_SZ ? ARG(2) : 0;
}

static uint64_t open_files_asked(const struct scene *scene)
{
	return (scene_is(scene, "prlimit64") ? ARG(1) : ARG(0)) == RLIMIT_NOFILE
		       ? scene->attempt.pointed[1]
		       : 0;
}

static uint64_t mappings(const struct scene *scene)
{
	auto_strbuf struct strbuf maps = { 0 };
	uint64_t count = 1;

	file_read(scene->actor.dir, "maps", 256 * MIB, &maps, NULL);
	for (size_t i = 0; i < maps.len; i++)
		count += maps.data[i] == '\n';
	return count;
}

static uint64_t uses_ipv6(const struct scene *scene)
{
	return scene->attempt.address_len ? scene->attempt.address.ss_family == AF_INET6
					  : scene->reported || scene->attempt.netlink;
}

static uint64_t wants_any_port(const struct scene *scene)
{
	return scene->effect == EFFECT_CONNECT ? scene->net.known && !scene->net.route.errnum
					       : scene->address.port == 0;
}

static uint64_t joins_group(const struct scene *scene)
{
	return ARG(1) == IPPROTO_IP && (ARG(2) == IP_ADD_MEMBERSHIP || ARG(2) == MCAST_JOIN_GROUP);
}

static uint64_t opens_pty(const struct scene *scene)
{
	return scene->place.object.rdev == makedev(5, 2);
}

static uint64_t types_into_terminal(const struct scene *scene)
{
	return ARG(1) == TIOCSTI;
}

static uint64_t lacks(const struct scene *scene, int cap)
{
	return !scene->actor.initial_userns ||
	       !(actor_has(&scene->actor, cap) || actor_has(&scene->actor, CAP_SYS_ADMIN));
}

static uint64_t reads_log_unprivileged(const struct scene *scene)
{
	return (scene_is(scene, "syslog") || scene->place.object.rdev == makedev(1, 11)) &&
	       lacks(scene, CAP_SYSLOG);
}

static uint64_t lacks_bpf(const struct scene *scene)
{
	return lacks(scene, CAP_BPF);
}

static uint64_t lacks_perfmon(const struct scene *scene)
{
	return lacks(scene, CAP_PERFMON);
}

static uint64_t lacks_ptrace(const struct scene *scene)
{
	return lacks(scene, CAP_SYS_PTRACE);
}

static uint64_t maps_fixed(const struct scene *scene)
{
	return scene->flags & (MAP_FIXED | MAP_FIXED_NOREPLACE) && ARG(0) < 64 * KIB;
}

static uint64_t uses_memfd(const struct scene *scene)
{
	return scene_is(scene, "memfd_create") ||
	       (scene->place.path && (strstr(scene->place.path, "memfd:") || scene->place.process));
}

static uint64_t links_others_file(const struct scene *scene)
{
	const struct node *file = &scene->place.object;

	return file->exists && !S_ISDIR(file->mode) &&
	       file->uid != scene->actor.status.uid[ID_FILESYSTEM] &&
	       !(actor_has(&scene->actor, CAP_FOWNER) && node_is_mapped(&scene->actor, file)) &&
	       (!S_ISREG(file->mode) || file->mode & S_ISUID ||
		!node_allows(&scene->actor, file, R_OK | W_OK));
}

static uint64_t follows_others_link(const struct scene *scene)
{
	return scene->place.guarded_link != NULL;
}

static bool recreates_in_sticky(const struct scene *scene)
{
	const struct node *file = &scene->place.object, *folder = &scene->place.parent;

	return scene->flags & O_CREAT && folder->mode & S_ISVTX &&
	       folder->mode & (S_IWOTH | S_IWGRP) && file->uid != folder->uid &&
	       file->uid != scene->actor.status.uid[ID_FILESYSTEM];
}

static uint64_t recreates_file(const struct scene *scene)
{
	return S_ISREG(scene->place.object.mode) && recreates_in_sticky(scene);
}

static uint64_t recreates_fifo(const struct scene *scene)
{
	return S_ISFIFO(scene->place.object.mode) && recreates_in_sticky(scene);
}

#define OPENS "open openat openat2"
#define MAPS "mmap mmap2 mremap mprotect munmap"

/* An empty list of calls means any call. */
static const struct tunable tunables[] = {
	{ "shmget", EINVAL, CEILING, "kernel.shmmax", second_argument, 0 },
	{ "shmget", ENOSPC, CEILING, "kernel.shmall", pages_asked, 0 },
	{ "shmget", ENOSPC, COUNT, "kernel.shmmni kernel.shmall", NULL, 0 },
	{ "msgget", ENOSPC, COUNT, "kernel.msgmni", NULL, 0 },
	{ "msgsnd", EINVAL, CEILING, "kernel.msgmax", third_argument, 0 },
	{ "semget", EINVAL, CEILING, "kernel.sem", second_argument, 0 },
	{ "semget", ENOSPC, COUNT, "kernel.sem", NULL, 0 },
	{ "semop semtimedop", E2BIG, COUNT, "kernel.sem", NULL, 0 },
	{ "mq_open", EINVAL, CEILING, "fs.mqueue.msg_max", queue_length, 0 },
	{ "mq_open", EINVAL, COUNT, "fs.mqueue.msgsize_max", NULL, 0 },
	{ "mq_open", ENOSPC, COUNT, "fs.mqueue.queues_max", NULL, 0 },
	{ "inotify_init inotify_init1", EMFILE, COUNT,
	  "fs.inotify.max_user_instances user.max_inotify_instances", NULL, 0 },
	{ "inotify_add_watch", ENOSPC, COUNT,
	  "fs.inotify.max_user_watches user.max_inotify_watches", NULL, 0 },
	{ "fanotify_init", EMFILE, COUNT, "fs.fanotify.max_user_groups user.max_fanotify_groups",
	  NULL, 0 },
	{ "fanotify_mark", ENOSPC, COUNT, "fs.fanotify.max_user_marks user.max_fanotify_marks",
	  NULL, 0 },
	{ "epoll_ctl", ENOSPC, COUNT, "fs.epoll.max_user_watches", NULL, 0 },
	{ "io_setup", EAGAIN, COUNT, "fs.aio-max-nr", NULL, 0 },
	{ "add_key keyctl request_key", EDQUOT, COUNT, "kernel.keys.maxkeys", NULL, 0 },
	{ "mount move_mount", ENOSPC, COUNT, "fs.mount-max", NULL, 0 },
	{ OPENS, ENOSPC, COUNT, "kernel.pty.max", opens_pty, 0 },
	{ "", ENFILE, COUNT, "fs.file-max", NULL, 0 },
	{ "fcntl", EPERM, CEILING, "fs.pipe-max-size", pipe_size, 0 },
	{ "prlimit64 setrlimit", EPERM, CEILING, "fs.nr_open", open_files_asked, 0 },
	{ MAPS, ENOMEM, CEILING, "vm.max_map_count", mappings, 0 },
	{ "connect", EADDRNOTAVAIL, COUNT, "net.ipv4.ip_local_port_range", wants_any_port, 0 },
	{ "bind", EADDRINUSE, COUNT, "net.ipv4.ip_local_port_range", wants_any_port, 0 },
	{ "setsockopt", ENOBUFS, COUNT, "net.ipv4.igmp_max_memberships", joins_group, 0 },
	{ "setsockopt", ENOMEM, COUNT, "net.core.optmem_max", NULL, 0 },
	{ "bind connect sendto sendmsg", EADDRNOTAVAIL, SWITCH, "net.ipv6.conf.lo.disable_ipv6",
	  uses_ipv6, 0 },
	{ "connect sendto sendmsg", ENETUNREACH, SWITCH, "net.ipv6.conf.all.disable_ipv6",
	  uses_ipv6, 0 },
	{ "recvmsg recvfrom sendmsg", EACCES, SWITCH, "net.ipv6.conf.all.disable_ipv6", uses_ipv6,
	  0 },
	{ "syslog " OPENS, EPERM, SWITCH, "kernel.dmesg_restrict", reads_log_unprivileged, 0 },
	{ "bpf", EPERM, SWITCH, "kernel.unprivileged_bpf_disabled", lacks_bpf, 0 },
	{ "perf_event_open", EACCES, SWITCH, "kernel.perf_event_paranoid", lacks_perfmon, -1 },
	{ "userfaultfd", EPERM, SWITCH, "vm.unprivileged_userfaultfd", lacks_ptrace, 1 },
	{ "io_uring_setup", EPERM, SWITCH, "kernel.io_uring_disabled", NULL, 0 },
	{ "init_module finit_module delete_module", EPERM, SWITCH, "kernel.modules_disabled", NULL,
	  0 },
	{ "ioctl", EIO, SWITCH, "dev.tty.legacy_tiocsti", types_into_terminal, 1 },
	{ "mmap mmap2", EPERM, SWITCH, "vm.mmap_min_addr", maps_fixed, 0 },
	{ "memfd_create execve execveat", EACCES, SWITCH, "vm.memfd_noexec", uses_memfd, 0 },
	{ "link linkat", EPERM, SWITCH, "fs.protected_hardlinks", links_others_file, 0 },
	{ "", EACCES, SWITCH, "fs.protected_symlinks", follows_others_link, 0 },
	{ OPENS, EACCES, SWITCH, "fs.protected_regular", recreates_file, 0 },
	{ OPENS, EACCES, SWITCH, "fs.protected_fifos", recreates_fifo, 0 },
};

static void judge(const struct scene *scene, const struct tunable *row, struct verdict *out)
{
	uint64_t asked = row->asked ? row->asked(scene) : 1;
	auto_strlist struct strlist names = { 0 };
	const char *name = NULL;
	int64_t value = INT64_MAX;
	char text[SYSCTL_TEXT];

	strlist_split(&names, row->names, " ");
	for (size_t i = 0; i < names.count && (asked || row->kind == CEILING); i++) {
		if (actor_sysctl_text(&scene->actor, names.items[i], text) &&
		    (!name || strtoll(text, NULL, 10) < value)) {
			name = names.items[i];
			value = strtoll(text, NULL, 10);
		}
	}
	if (!name)
		return;

	enum wall wall = WALL_DEDUCED;
	if (row->kind == CEILING)
		wall = asked > (uint64_t)value	   ? WALL_MEASURED
		       : scene->reported && !asked ? WALL_SUSPECTED
						   : WALL_ABSENT;
	else if (row->kind == SWITCH)
		wall = value == row->open	? WALL_ABSENT
		       : need_next(scene, NULL) ? WALL_INDICATED
						: WALL_DEDUCED;
	if (wall <= out->wall)
		return;
	actor_sysctl_text(&scene->actor, name, text);
	for (char *tab = text; (tab = strchr(tab, '\t'));)
		*tab = ' ';
	verdict_set(out, wall, row->errnum, "%s = %s", name, text);
	verdict_sysctl(out, name, value,
		       row->kind == SWITCH ? row->open
					   : MAX(MIN(value, INT32_MAX / 2) * 2 + 128,
						 (int64_t)MIN(asked, INT64_MAX)));
	verdict_detail(out, DETAIL_VALUE, "%s", text);
	if (strchr(text, ' '))
		free(take_ptr(&out->details.of[DETAIL_WANT]));
	if (row->kind == CEILING && asked) {
		strlist_addf(&out->evidence, "the call asked for %" PRIu64, asked);
		verdict_detail(out, DETAIL_USE, "%" PRIu64, asked);
	} else if (row->kind == COUNT) {
		strlist_addf(&out->evidence, "%s gets %s when that is used up", scene->attempt.call,
			     errno_name(row->errnum));
	}
}

static void ping_group_range(const struct scene *scene, struct verdict *out)
{
	static const char name[] = "net.ipv4.ping_group_range";
	const struct status *status = &scene->actor.status;
	char text[SYSCTL_TEXT];
	unsigned low, high;

	if (!actor_sysctl_text(&scene->actor, name, text) ||
	    sscanf(text, "%u %u", &low, &high) != 2)
		return;

	bool inside = status->gid[ID_EFFECTIVE] >= low && status->gid[ID_EFFECTIVE] <= high;
	for (size_t i = 0; i < status->group_count; i++)
		inside |= status->groups[i] >= low && status->groups[i] <= high;
	verdict_set(out, inside ? WALL_ABSENT : WALL_MEASURED, EACCES,
		    "%s = %u %u, and %s of the process's groups is in it", name, low, high,
		    inside ? "one" : "none");
	verdict_sysctl(out, name, low, 0);
	verdict_detail(out, DETAIL_VALUE, "%u %u", low, high);
	verdict_detail(out, DETAIL_WANT, "%u %u", status->gid[ID_EFFECTIVE],
		       status->gid[ID_EFFECTIVE]);
}

static void sysctl_limit(const struct scene *scene, struct verdict *out)
{
	if (scene_is(scene, "socket") && (ARG(1) & 0xf) == SOCK_DGRAM &&
	    (ARG(2) == IPPROTO_ICMP || ARG(2) == IPPROTO_ICMPV6))
		ping_group_range(scene, out);
	for (const struct tunable *row = tunables; row < tunables + ARRAY_LEN(tunables); row++)
		if (row->errnum == scene->attempt.errnum &&
		    (!*row->calls || scene_is(scene, row->calls)))
			judge(scene, row, out);
}

const struct discriminator sysctl_discriminators[] = {
	{ .name = "sysctl-limit", .ask = sysctl_limit },
	{ 0 },
};
