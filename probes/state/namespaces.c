// SPDX-License-Identifier: 0BSD
/* The kinds of namespace, and which ones a process is in. */
#include "probes/state/namespaces.h"

#include <fcntl.h>
#include <linux/nsfs.h>
#include <sched.h>
#include <stdio.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/stat.h>

#include "base/cleanup.h"
#include "base/spared.h"

#define FLAG(flag) flag, #flag

const struct namespace_info namespace_kinds[NAMESPACE_KINDS] = {
	[NAMESPACE_USER] = { "user", "user", FLAG(CLONE_NEWUSER) },
	[NAMESPACE_MOUNT] = { "mnt", "mount", FLAG(CLONE_NEWNS) },
	[NAMESPACE_PID] = { "pid", "pid", FLAG(CLONE_NEWPID) },
	[NAMESPACE_NET] = { "net", "network", FLAG(CLONE_NEWNET) },
	[NAMESPACE_IPC] = { "ipc", "ipc", FLAG(CLONE_NEWIPC) },
	[NAMESPACE_UTS] = { "uts", "uts", FLAG(CLONE_NEWUTS) },
	[NAMESPACE_CGROUP] = { "cgroup", "cgroup", FLAG(CLONE_NEWCGROUP) },
	[NAMESPACE_TIME] = { "time", "time", FLAG(CLONE_NEWTIME) },
};

enum namespace_kind namespace_from_name(const char *name)
{
	enum namespace_kind kind = 0;

	while (kind < NAMESPACE_KINDS && strcasecmp(name, namespace_kinds[kind].name) != 0 &&
	       strcasecmp(name, namespace_kinds[kind].long_name) != 0)
		kind++;
	return kind;
}

uint64_t namespace_inode(int pid_dir, enum namespace_kind kind)
{
	char path[16] = "ns/", link[48];
	ssize_t len = spared_readlinkat(pid_dir, strncat(path, namespace_kinds[kind].name, 8), link,
					sizeof(link) - 1);

	if (len < 0)
		return 0;
	link[len] = '\0';
	const char *bracket = strchr(link, '[');
	errno = EINVAL;
	return bracket ? strtoull(bracket + 1, NULL, 10) : 0;
}

struct namespace_id namespace_read(int pid_dir, enum namespace_kind kind)
{
	struct namespace_id id = { 0 };
	struct stat info;
	char path[16];

	snprintf(path, sizeof(path), "ns/%s", namespace_kinds[kind].name);
	auto_close int fd = openat(pid_dir, path, O_RDONLY | O_CLOEXEC);
	if (fd < 0 || fstat(fd, &info) < 0) {
		id.errnum = id.owner_errnum = errno;
		return id;
	}
	id.inode = info.st_ino;

	auto_close int owner = ioctl(fd, NS_GET_USERNS);
	if (owner < 0 || fstat(owner, &info) < 0)
		id.owner_errnum = errno;
	else
		id.owner = info.st_ino;
	return id;
}
