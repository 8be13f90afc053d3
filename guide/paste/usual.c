// SPDX-License-Identifier: 0BSD
/* The order within a row is a judgement, not a measurement. */
#include "guide/paste/usual.h"

#include <fnmatch.h>

#include "base/names.h"
#include "base/text.h"
#include "probes/trace/calls.h"

#define ID_CALLS "chown fchown fchownat lchown setuid setgid setresuid setresgid setgroups setxattr"
#define NEW_TASKS "clone clone3 fork vfork"
#define SENDS "connect sendto sendmsg"

/* The first row that fits applies. NULL fits anything; `object` is a path or an address. */
static const struct {
	const char *errnos, *calls, *object, *ids;
} rows[] = {
	{ "ENXIO", NULL, "/dev/tty", "no-controlling-terminal" },
	{ "ENXIO ENODEV", "open openat", "*/dev/*", "device-no-driver" },
	{ "ENOENT", "open openat", "/dev/*", "device-absent" },
	{ "EACCES", "open openat", "*/dev/*", "mount-nodev file-mode" },
	{ "EPERM", "open openat", "*/dev/*", "device-cgroup" },
	{ "EACCES EPERM", NULL, "/proc/[0-9]*", "ptrace-denied" },
	{ "EPERM", "ptrace", NULL, "ptrace-denied seccomp-errno" },
	{ "EACCES", "execve", NULL, "mount-noexec file-mode" },
	{ "EPERM", "mmap", "?*", "mount-noexec" },
	{ "EPERM", "mmap mprotect personality", NULL, "seccomp-errno" },
	{ "EACCES", "bind", "[0-9:]*", "port-privileged landlock-net" },
	{ "EACCES", SENDS, "[0-9:]*", "landlock-net no-route" },
	{ "EACCES", "socket", NULL, "sysctl-limit seccomp-errno" },
	{ "EACCES", "setpriority", NULL, "cap-missing rlimit" },
	{ "EACCES", "mount", NULL, "apparmor file-mode" },
	{ "EACCES", NULL, NULL, "file-mode landlock-fs" },
	{ "ECONNREFUSED", "connect", "@*", "netns-isolated" },
	{ "EAGAIN", "connect", NULL, "dns-unconfigured" },
	{ "ENETUNREACH", NULL, NULL, "no-route loopback-down" },
	{ "EHOSTUNREACH ETIMEDOUT", SENDS, NULL, "firewall" },
	{ "EADDRNOTAVAIL", NULL, "::1", "loopback-down sysctl-limit" },
	{ "EAGAIN", NEW_TASKS, NULL, "cgroup-pids rlimit" },
	{ "ENOMEM", NEW_TASKS, NULL, "pidns-unentered" },
	{ "ENOSPC", NEW_TASKS " unshare", NULL, "namespace-limit" },
	{ "EPERM", NEW_TASKS " unshare", NULL, "seccomp-errno userns-in-chroot userns-disabled" },
	{ "EPERM", "setgroups", NULL, "setgroups-denied cap-missing" },
	{ "EINVAL", ID_CALLS, NULL, "id-unmapped" },
	{ "EINVAL", "setns unshare", NULL, "multithreaded-caller" },
	{ "EINVAL", "pivot_root", NULL, "mount-topology" },
	{ "EINVAL", "mount", NULL, "mount-locked mount-topology" },
	{ "EINVAL", "shmget semget", NULL, "sysctl-limit" },
	{ "EPERM", "open openat unlink unlinkat rename renameat2", NULL,
	  "file-mode file-immutable" },
	{ "EPERM", NULL, NULL, "cap-missing cap-foreign-userns seccomp-errno" },
	{ "ENOSYS", NULL, NULL, "seccomp-errno syscall-unimplemented" },
	{ "EROFS", NULL, NULL, "mount-readonly" },
	{ "EBUSY", NULL, "?*", "mount-busy" },
	{ "EXDEV", NULL, NULL, "mount-crossing landlock-fs" },
	{ "EOPNOTSUPP", NULL, "?*", "fs-unsupported" },
	{ "EOVERFLOW", NULL, "?*", "id-unmapped" },
	{ "ENOSPC EMFILE", "inotify_add_watch inotify_init1", NULL, "sysctl-limit" },
	{ "ENOSPC", NULL, NULL, "disk-full inodes-full" },
	{ "EMFILE EFBIG ENOMEM", NULL, NULL, "rlimit" },
};

void usual_causes(const struct attempt *attempt, struct strlist *ids)
{
	struct address_text address = attempt_address(attempt);
	const char *object = attempt->path ? attempt->path : address.host;

	for (size_t i = 0; i < ARRAY_LEN(rows); i++) {
		if (text_among(errno_name(attempt->errnum), rows[i].errnos) &&
		    (!rows[i].calls || attempt_is(attempt, rows[i].calls)) &&
		    (!rows[i].object || fnmatch(rows[i].object, object, 0) == 0)) {
			strlist_split(ids, rows[i].ids, " ");
			return;
		}
	}
}
