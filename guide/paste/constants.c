// SPDX-License-Identifier: 0BSD
/* The constants that bear on a diagnosis, and the expressions that strace makes of them. */
#include "guide/paste/constants.h"

#include <ctype.h>
#include <fcntl.h>
#include <linux/fs.h>
#include <linux/if_tun.h>
#include <linux/netlink.h>
#include <linux/sched.h>
#include <netinet/in.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/ipc.h>
#include <sys/mman.h>
#include <sys/mount.h>
#include <sys/personality.h>
#include <sys/prctl.h>
#include <sys/ptrace.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>
#include <unistd.h>

#include "base/macros.h"
#include "base/text.h"

// clang-format off
#define NAMED(constant) { #constant, (uint64_t)(constant) }

static const struct {
	const char *name;
	uint64_t value;
} constants[] = {
	NAMED(AT_FDCWD), NAMED(AT_EACCESS), NAMED(AT_EMPTY_PATH), NAMED(AT_REMOVEDIR),
	NAMED(AT_SYMLINK_FOLLOW), NAMED(AT_SYMLINK_NOFOLLOW),
	NAMED(O_WRONLY), NAMED(O_RDWR), NAMED(O_APPEND), NAMED(O_CLOEXEC), NAMED(O_CREAT),
	NAMED(O_DIRECT), NAMED(O_DIRECTORY), NAMED(O_EXCL), NAMED(O_NOATIME), NAMED(O_NOCTTY),
	NAMED(O_NOFOLLOW), NAMED(O_NONBLOCK), NAMED(O_PATH), NAMED(O_TMPFILE), NAMED(O_TRUNC),
	NAMED(R_OK), NAMED(W_OK), NAMED(X_OK),
	NAMED(S_IFBLK), NAMED(S_IFCHR), NAMED(S_IFIFO), NAMED(S_IFREG), NAMED(S_IFSOCK),
	NAMED(F_SETPIPE_SZ),
	NAMED(CLONE_CHILD_CLEARTID), NAMED(CLONE_CHILD_SETTID), NAMED(CLONE_FILES),
	NAMED(CLONE_FS), NAMED(CLONE_NEWCGROUP), NAMED(CLONE_NEWIPC), NAMED(CLONE_NEWNET),
	NAMED(CLONE_NEWNS), NAMED(CLONE_NEWPID), NAMED(CLONE_NEWTIME), NAMED(CLONE_NEWUSER),
	NAMED(CLONE_NEWUTS), NAMED(CLONE_PARENT), NAMED(CLONE_PARENT_SETTID), NAMED(CLONE_PIDFD),
	NAMED(CLONE_SETTLS), NAMED(CLONE_SIGHAND), NAMED(CLONE_SYSVSEM), NAMED(CLONE_THREAD),
	NAMED(CLONE_VFORK), NAMED(CLONE_VM), NAMED(SIGCHLD), NAMED(SIGKILL), NAMED(SIGTERM),
	NAMED(MS_BIND), NAMED(MS_MOVE), NAMED(MS_NOATIME), NAMED(MS_NODEV), NAMED(MS_NOEXEC),
	NAMED(MS_NOSUID), NAMED(MS_PRIVATE), NAMED(MS_RDONLY), NAMED(MS_REC), NAMED(MS_RELATIME),
	NAMED(MS_REMOUNT), NAMED(MS_SHARED), NAMED(MS_SILENT), NAMED(MS_SLAVE),
	NAMED(MS_UNBINDABLE), NAMED(MNT_DETACH), NAMED(MNT_FORCE),
	NAMED(PROT_READ), NAMED(PROT_WRITE), NAMED(PROT_EXEC), NAMED(MAP_ANONYMOUS),
	NAMED(MAP_FIXED), NAMED(MAP_HUGETLB), NAMED(MAP_LOCKED), NAMED(MAP_NORESERVE),
	NAMED(MAP_PRIVATE), NAMED(MAP_SHARED), NAMED(MAP_STACK), NAMED(MCL_CURRENT),
	NAMED(MCL_FUTURE), NAMED(IPC_CREAT),
	NAMED(AF_UNIX), NAMED(AF_INET), NAMED(AF_INET6), NAMED(AF_NETLINK), NAMED(AF_PACKET),
	NAMED(AF_VSOCK), NAMED(AF_ALG), NAMED(AF_BLUETOOTH), NAMED(SOCK_STREAM),
	NAMED(SOCK_DGRAM), NAMED(SOCK_RAW), NAMED(SOCK_SEQPACKET), NAMED(SOCK_CLOEXEC),
	NAMED(SOCK_NONBLOCK), NAMED(IPPROTO_ICMP), NAMED(IPPROTO_ICMPV6), NAMED(IPPROTO_TCP),
	NAMED(IPPROTO_UDP), NAMED(IPPROTO_RAW), NAMED(NETLINK_AUDIT), NAMED(NETLINK_NETFILTER),
	NAMED(SOL_SOCKET),
	NAMED(IP_ADD_MEMBERSHIP), NAMED(SO_BINDTODEVICE), NAMED(SO_MARK), NAMED(SO_RCVBUFFORCE),
	NAMED(SO_SNDBUFFORCE),
	NAMED(RLIMIT_AS), NAMED(RLIMIT_CORE), NAMED(RLIMIT_DATA), NAMED(RLIMIT_FSIZE),
	NAMED(RLIMIT_MEMLOCK), NAMED(RLIMIT_NOFILE), NAMED(RLIMIT_NPROC), NAMED(RLIMIT_STACK),
	NAMED(RLIM64_INFINITY), NAMED(SCHED_FIFO), NAMED(SCHED_RR), NAMED(SCHED_DEADLINE),
	NAMED(PTRACE_ATTACH), NAMED(PTRACE_SEIZE), NAMED(PR_CAPBSET_DROP), NAMED(PR_CAP_AMBIENT),
	NAMED(PR_SET_SECCOMP), NAMED(PR_SET_SECUREBITS),
	NAMED(FS_IOC_GETFLAGS), NAMED(FS_IOC_SETFLAGS), NAMED(FS_APPEND_FL),
	NAMED(FS_IMMUTABLE_FL), NAMED(FICLONE), NAMED(TUNSETIFF), NAMED(TIOCSCTTY),
	NAMED(TIOCSTI), NAMED(TCGETS), NAMED(SIOCSIFADDR), NAMED(SIOCSIFFLAGS), NAMED(SIOCADDRT),
	NAMED(ADDR_NO_RANDOMIZE),
};
// clang-format on

static uint64_t term_value(const char *text, size_t len)
{
	if (*text == '-')
		return strtoll(text, NULL, 0);
	if (isdigit((unsigned char)*text))
		return strtoull(text, NULL, 0);
	for (size_t i = 0; i < ARRAY_LEN(constants); i++)
		if (strlen(constants[i].name) == len && strncmp(text, constants[i].name, len) == 0)
			return constants[i].value;
	return 0;
}

uint64_t constants_evaluate(const char *text)
{
	uint64_t value = 0;

	if (text_starts(text, "makedev(") && strchr(text, ','))
		return makedev(strtoul(strchr(text, '(') + 1, NULL, 0),
			       strtoul(strchr(text, ',') + 1, NULL, 0));
	for (char operation = '|'; operation == '|' || operation == '*'; operation = *text++) {
		size_t len = strcspn(text, "|*,<)]} ");
		uint64_t term = term_value(text, len);

		value = operation == '|' ? value | term : value * term;
		text += len;
	}
	return value;
}
