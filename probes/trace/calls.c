// SPDX-License-Identifier: 0BSD
/* The shapes of system calls, and attempts read through them. */
#include "probes/trace/calls.h"

#include <arpa/inet.h>
#include <fcntl.h>
#include <stddef.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mount.h>
#include <sys/un.h>

#include "base/text.h"

/* Sorted by name, for bsearch(). */
static const struct call_shape shapes[] = {
	{ "accept", "f", EFFECT_OTHER, false },
	{ "accept4", "f", EFFECT_OTHER, false },
	{ "access", "pM", EFFECT_ACCESS, false },
	{ "acct", "p", EFFECT_OTHER, false },
	{ "add_key", "n", EFFECT_OTHER, false },
	{ "adjtimex", "*", EFFECT_OTHER, false },
	{ "bind", "fa", EFFECT_BIND, false },
	{ "bpf", "i", EFFECT_OTHER, false },
	{ "capset", "-*", EFFECT_OTHER, false },
	{ "chdir", "p", EFFECT_ENTER, false },
	{ "chmod", "pM", EFFECT_ALTER, false },
	{ "chown", "pii", EFFECT_ALTER, false },
	{ "chown32", "pii", EFFECT_ALTER, false },
	{ "chroot", "p", EFFECT_ENTER, false },
	{ "clock_adjtime", "i*", EFFECT_OTHER, false },
	{ "clock_settime", "i", EFFECT_OTHER, false },
	{ "clone", "F", EFFECT_FORK, false },
	{ "clone3", "*", EFFECT_FORK, false },
	{ "close", "f", EFFECT_OTHER, false },
	{ "connect", "fa", EFFECT_CONNECT, false },
	{ "copy_file_range", "--f-i", EFFECT_WRITE, false },
	{ "creat", "pM", EFFECT_OPEN, false },
	{ "dup", "f", EFFECT_OTHER, false },
	{ "dup2", "ii", EFFECT_OTHER, false },
	{ "dup3", "ii", EFFECT_OTHER, false },
	{ "execve", "p", EFFECT_EXEC, false },
	{ "execveat", "dp--F", EFFECT_EXEC, false },
	{ "exit", "i", EFFECT_OTHER, false },
	{ "exit_group", "i", EFFECT_OTHER, false },
	{ "faccessat", "dpM", EFFECT_ACCESS, false },
	{ "faccessat2", "dpMF", EFFECT_ACCESS, false },
	{ "fallocate", "fxii", EFFECT_WRITE, false },
	{ "fchdir", "f", EFFECT_ENTER, false },
	{ "fchmod", "fM", EFFECT_ALTER, false },
	{ "fchmodat", "dpM", EFFECT_ALTER, false },
	{ "fchmodat2", "dpMF", EFFECT_ALTER, false },
	{ "fchown", "fii", EFFECT_ALTER, false },
	{ "fchown32", "fii", EFFECT_ALTER, false },
	{ "fchownat", "dpiiF", EFFECT_ALTER, false },
	{ "fcntl", "fii", EFFECT_OTHER, false },
	{ "fcntl64", "fii", EFFECT_OTHER, false },
	{ "fdatasync", "f", EFFECT_WRITE, false },
	{ "fgetxattr", "fn", EFFECT_LOOK, false },
	{ "file_getattr", "dp--F", EFFECT_LOOK, false },
	{ "file_setattr", "dp--F", EFFECT_ALTER, false },
	{ "flistxattr", "f", EFFECT_LOOK, false },
	{ "flock", "fi", EFFECT_OTHER, false },
	{ "fork", "", EFFECT_FORK, false },
	{ "fremovexattr", "fn", EFFECT_ALTER, false },
	{ "fsconfig", "-ins", EFFECT_MOUNT, false },
	{ "fsetxattr", "fn", EFFECT_ALTER, false },
	{ "fsmount", "-xx", EFFECT_MOUNT, false },
	{ "fsopen", "n", EFFECT_MOUNT, false },
	{ "fspick", "dp", EFFECT_MOUNT, false },
	{ "fstat", "f", EFFECT_OTHER, false },
	{ "fstatat64", "dp-F", EFFECT_LOOK, false },
	{ "fsync", "f", EFFECT_WRITE, false },
	{ "ftruncate", "fi", EFFECT_WRITE, false },
	{ "ftruncate64", "fi", EFFECT_WRITE, false },
	{ "futimesat", "dp", EFFECT_ALTER, false },
	{ "getdents", "f", EFFECT_OTHER, false },
	{ "getdents64", "f", EFFECT_OTHER, false },
	{ "getsockopt", "fii", EFFECT_OTHER, false },
	{ "getxattr", "pn", EFFECT_LOOK, false },
	{ "getxattrat", "dpFn", EFFECT_LOOK, false },
	{ "inotify_add_watch", "-px", EFFECT_LOOK, false },
	{ "ioctl", "fx*", EFFECT_OTHER, false },
	{ "iopl", "i", EFFECT_OTHER, false },
	{ "ioprio_set", "iix", EFFECT_OTHER, false },
	{ "keyctl", "i", EFFECT_OTHER, false },
	{ "kill", "ii", EFFECT_OTHER, false },
	{ "lchown", "pii", EFFECT_ALTER, true },
	{ "lchown32", "pii", EFFECT_ALTER, true },
	{ "lgetxattr", "pn", EFFECT_LOOK, true },
	{ "link", "pq", EFFECT_LINK, true },
	{ "linkat", "dpdqF", EFFECT_LINK, true },
	{ "listen", "fi", EFFECT_OTHER, false },
	{ "listxattr", "p", EFFECT_LOOK, false },
	{ "listxattrat", "dpF", EFFECT_LOOK, false },
	{ "llistxattr", "p", EFFECT_LOOK, true },
	{ "lremovexattr", "pn", EFFECT_ALTER, true },
	{ "lsetxattr", "pn", EFFECT_ALTER, true },
	{ "lstat", "p", EFFECT_LOOK, true },
	{ "lstat64", "p", EFFECT_LOOK, true },
	{ "memfd_create", "nx", EFFECT_OTHER, false },
	{ "mkdir", "pM", EFFECT_CREATE, true },
	{ "mkdirat", "dpM", EFFECT_CREATE, true },
	{ "mknod", "pMx", EFFECT_CREATE, true },
	{ "mknodat", "dpMx", EFFECT_CREATE, true },
	{ "mlock", "-i", EFFECT_OTHER, false },
	{ "mlock2", "-i", EFFECT_OTHER, false },
	{ "mlockall", "x", EFFECT_OTHER, false },
	{ "mmap", "-ixFf", EFFECT_MAP, false },
	{ "mmap2", "-ixFf", EFFECT_MAP, false },
	{ "mount", "qpnFs", EFFECT_MOUNT, false },
	{ "mount_setattr", "dpx*", EFFECT_MOUNT, false },
	{ "move_mount", "dqdpx", EFFECT_MOUNT, false },
	{ "mprotect", "xix", EFFECT_MAP, false },
	{ "mq_open", "nx-*", EFFECT_OTHER, false },
	{ "mq_unlink", "n", EFFECT_OTHER, false },
	{ "mremap", "-ii", EFFECT_MAP, false },
	{ "msgget", "xx", EFFECT_OTHER, false },
	{ "msgsnd", "i-i", EFFECT_OTHER, false },
	{ "name_to_handle_at", "dp", EFFECT_LOOK, true },
	{ "newfstatat", "dp-F", EFFECT_LOOK, false },
	{ "open", "pFM", EFFECT_OPEN, false },
	{ "open_by_handle_at", "--F", EFFECT_OTHER, false },
	{ "open_tree", "dpF", EFFECT_MOUNT, false },
	{ "open_tree_attr", "dpF", EFFECT_MOUNT, false },
	{ "openat", "dpFM", EFFECT_OPEN, false },
	{ "openat2", "dp*", EFFECT_OPEN, false },
	{ "perf_event_open", "-ii", EFFECT_OTHER, false },
	{ "personality", "x", EFFECT_OTHER, false },
	{ "pidfd_open", "i", EFFECT_OTHER, false },
	{ "pivot_root", "pq", EFFECT_MOUNT, false },
	{ "pkey_mprotect", "xix", EFFECT_MAP, false },
	{ "prctl", "ixx", EFFECT_OTHER, false },
	{ "pread64", "f-i", EFFECT_RECEIVE, false },
	{ "prlimit64", "ii*", EFFECT_OTHER, false },
	{ "process_vm_readv", "i", EFFECT_OTHER, false },
	{ "process_vm_writev", "i", EFFECT_OTHER, false },
	{ "ptrace", "xi", EFFECT_OTHER, false },
	{ "pwrite64", "f-ii", EFFECT_WRITE, false },
	{ "pwritev", "f", EFFECT_WRITE, false },
	{ "pwritev2", "f", EFFECT_WRITE, false },
	{ "read", "f", EFFECT_RECEIVE, false },
	{ "readlink", "p", EFFECT_LOOK, true },
	{ "readlinkat", "dp", EFFECT_LOOK, true },
	{ "readv", "f", EFFECT_RECEIVE, false },
	{ "reboot", "--x", EFFECT_OTHER, false },
	{ "recvfrom", "f", EFFECT_RECEIVE, false },
	{ "recvmmsg", "f", EFFECT_RECEIVE, false },
	{ "recvmsg", "f", EFFECT_RECEIVE, false },
	{ "removexattr", "pn", EFFECT_ALTER, false },
	{ "removexattrat", "dpFn", EFFECT_ALTER, false },
	{ "rename", "pq", EFFECT_RENAME, true },
	{ "renameat", "dpdq", EFFECT_RENAME, true },
	{ "renameat2", "dpdqF", EFFECT_RENAME, true },
	{ "rmdir", "p", EFFECT_REMOVE, true },
	{ "rt_sigaction", "i", EFFECT_OTHER, false },
	{ "sched_setattr", "i*", EFFECT_OTHER, false },
	{ "sched_setscheduler", "ii*", EFFECT_OTHER, false },
	{ "seccomp", "ix", EFFECT_OTHER, false },
	{ "semget", "xix", EFFECT_OTHER, false },
	{ "sendfile", "f--i", EFFECT_WRITE, false },
	{ "sendfile64", "f--i", EFFECT_WRITE, false },
	{ "sendmmsg", "fm", EFFECT_SEND, false },
	{ "sendmsg", "fm", EFFECT_SEND, false },
	{ "sendto", "f-i-a", EFFECT_SEND, false },
	{ "setgid", "i", EFFECT_OTHER, false },
	{ "setgroups", "i*", EFFECT_OTHER, false },
	{ "setns", "fF", EFFECT_OTHER, false },
	{ "setpriority", "iii", EFFECT_OTHER, false },
	{ "setregid", "ii", EFFECT_OTHER, false },
	{ "setresgid", "iii", EFFECT_OTHER, false },
	{ "setresuid", "iii", EFFECT_OTHER, false },
	{ "setreuid", "ii", EFFECT_OTHER, false },
	{ "setrlimit", "i*", EFFECT_OTHER, false },
	{ "setsockopt", "fii", EFFECT_OTHER, false },
	{ "setuid", "i", EFFECT_OTHER, false },
	{ "setxattr", "pn", EFFECT_ALTER, false },
	{ "setxattrat", "dpFn", EFFECT_ALTER, false },
	{ "shmget", "xix", EFFECT_OTHER, false },
	{ "socket", "iii", EFFECT_OTHER, false },
	{ "socketpair", "iii", EFFECT_OTHER, false },
	{ "splice", "--f-i", EFFECT_WRITE, false },
	{ "stat", "p", EFFECT_LOOK, false },
	{ "stat64", "p", EFFECT_LOOK, false },
	{ "statfs", "p", EFFECT_LOOK, false },
	{ "statfs64", "p", EFFECT_LOOK, false },
	{ "statx", "dpF", EFFECT_LOOK, false },
	{ "swapoff", "p", EFFECT_OTHER, false },
	{ "swapon", "p", EFFECT_OTHER, false },
	{ "symlink", "sp", EFFECT_CREATE, true },
	{ "symlinkat", "sdp", EFFECT_CREATE, true },
	{ "syslog", "i", EFFECT_OTHER, false },
	{ "tgkill", "iii", EFFECT_OTHER, false },
	{ "tkill", "ii", EFFECT_OTHER, false },
	{ "truncate", "pi", EFFECT_TRUNCATE, false },
	{ "truncate64", "pi", EFFECT_TRUNCATE, false },
	{ "umount", "p", EFFECT_MOUNT, false },
	{ "umount2", "pF", EFFECT_MOUNT, false },
	{ "unlink", "p", EFFECT_REMOVE, true },
	{ "unlinkat", "dpF", EFFECT_REMOVE, true },
	{ "unshare", "F", EFFECT_OTHER, false },
	{ "userfaultfd", "x", EFFECT_OTHER, false },
	{ "utime", "p", EFFECT_ALTER, false },
	{ "utimensat", "dp-F", EFFECT_ALTER, false },
	{ "utimensat_time64", "dp-F", EFFECT_ALTER, false },
	{ "utimes", "p", EFFECT_ALTER, false },
	{ "vfork", "", EFFECT_FORK, false },
	{ "wait4", "i", EFFECT_OTHER, false },
	{ "write", "f-i", EFFECT_WRITE, false },
	{ "writev", "f", EFFECT_WRITE, false },
};

static int compare_name(const void *name, const void *shape)
{
	return strcmp(name, ((const struct call_shape *)shape)->name);
}

const struct call_shape *call_shape(const char *name)
{
	static const struct call_shape other = { "", "", EFFECT_OTHER, false };
	const struct call_shape *shape =
		bsearch(name, shapes, ARRAY_LEN(shapes), sizeof(shapes[0]), compare_name);

	return shape ? shape : &other;
}

uint64_t attempt_argument(const struct attempt *attempt, char letter, uint64_t otherwise)
{
	const char *letters = call_shape(attempt->call)->arguments;
	const char *at = strchr(letters, letter);

	return at ? attempt->args[at - letters] : otherwise;
}

bool attempt_is(const struct attempt *attempt, const char *calls)
{
	return text_among(attempt->call, calls);
}

uint64_t attempt_flags(const struct attempt *attempt)
{
	if (attempt_is(attempt, "creat"))
		return O_WRONLY | O_CREAT | O_TRUNC;
	if (attempt_is(attempt, "openat2 clone3"))
		return attempt->pointed[0];

	uint64_t flags = (uint32_t)attempt_argument(attempt, 'F', 0);
	if (attempt_is(attempt, "mount") && (flags & MS_MGC_MSK) == MS_MGC_VAL)
		flags &= ~MS_MGC_MSK;
	return flags;
}

int attempt_directory(const struct attempt *attempt, char letter)
{
	const char *letters = call_shape(attempt->call)->arguments;
	const char *at = strchr(letters, letter);

	return at && at > letters && at[-1] == 'd' ? (int)attempt->args[at - letters - 1]
						   : AT_FDCWD;
}

bool attempt_follows(const struct attempt *attempt)
{
	const struct call_shape *shape = call_shape(attempt->call);
	uint64_t flags = attempt_flags(attempt);

	if (shape->effect == EFFECT_OPEN)
		return !(flags & O_NOFOLLOW) && (flags & (O_CREAT | O_EXCL)) != (O_CREAT | O_EXCL);
	if (shape->effect == EFFECT_LINK)
		return flags & AT_SYMLINK_FOLLOW;
	return !shape->no_follow && !(shape->arguments[0] == 'd' && flags & AT_SYMLINK_NOFOLLOW);
}

struct address_text attempt_address(const struct attempt *attempt)
{
	const struct sockaddr_in *v4 = (const void *)&attempt->address;
	const struct sockaddr_in6 *v6 = (const void *)&attempt->address;
	const struct sockaddr_un *local = (const void *)&attempt->address;
	const size_t path_at = offsetof(struct sockaddr_un, sun_path);
	struct address_text out = { .port = -1 };
	int family = attempt->address_len ? attempt->address.ss_family : AF_UNSPEC;

	if (family == AF_INET || family == AF_INET6) {
		inet_ntop(family, family == AF_INET ? (const void *)&v4->sin_addr : &v6->sin6_addr,
			  out.host, sizeof(out.host));
		out.port = ntohs(v4->sin_port);
	} else if (family == AF_UNIX && attempt->address_len > path_at &&
		   attempt->address_len <= sizeof(*local)) {
		memcpy(out.host, local->sun_path, attempt->address_len - path_at);
		if (!out.host[0])
			out.host[0] = '@';
	}
	return out;
}
