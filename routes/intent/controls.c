// SPDX-License-Identifier: 0BSD
/* The names of isolation levels, grants and controls, and what waiving each control costs. */
#include "routes/intent/intent.h"

static const struct {
	const char *name, *cost;
} controls[CONTROL_COUNT] = {
	[CONTROL_USER_NAMESPACE] = { "user-namespace",
				     "Its ids, and any capability that it keeps, are real on the host, and only root can empty its bounding set." },
	[CONTROL_MOUNT_NAMESPACE] = { "mount-namespace",
				      "Only Landlock guards files: it can see what exists anywhere, change the modes and times of its user's files, and read the host's /proc. /tmp is closed to it; HOME and TMPDIR name a private folder." },
	[CONTROL_PID_NAMESPACE] = { "pid-namespace",
				    "It sees the host's processes and can renice or limit its user's. Before Landlock ABI 6 it can signal them too, and so outlive heptad." },
	[CONTROL_NET_NAMESPACE] = { "net-namespace",
				    "It has no loopback of its own. Only the filter keeps it off the network, by refusing every socket." },
	[CONTROL_IPC_NAMESPACE] = { "ipc-namespace",
				    "Only the filter keeps it from the host's System V IPC and message queues, by refusing them all." },
	[CONTROL_UTS_NAMESPACE] = { "uts-namespace", "It shares the host's name." },
	[CONTROL_CGROUP_NAMESPACE] = { "cgroup-namespace", "It sees the host's cgroup paths." },
	[CONTROL_PROC] = { "proc",
			   "It sees the host's /proc, read-only, with every process's command line." },
	[CONTROL_ROOT_FILES] = { "root-files",
				 "When root launches it, it owns root's files: it can read any that are in view, such as /etc/shadow." },
	[CONTROL_BOUNDING_SET] = { "bounding-set",
				   "Only no_new_privs keeps a program that it runs from gaining capabilities." },
	[CONTROL_LANDLOCK] = { "landlock",
			       "Only mounts guard files: a directory descriptor that reaches it, or one of the host's abstract sockets under net host, leads outside." },
	[CONTROL_SECCOMP] = { "seccomp",
			      "It can make any system call, and reach much more of the kernel through user namespaces of its own." },
	[CONTROL_TCP_PORTS] = { "tcp-ports", "It can bind and connect to any TCP port." },
	[CONTROL_MEMORY] = { "memory", "Its memory is not limited." },
	[CONTROL_PIDS] = { "pids", "The number of its processes is not limited." },
	[CONTROL_CPU] = { "cpu", "Its CPU time is not limited." },
	[CONTROL_IO] = { "io", "Its disk traffic is not limited." },
	[CONTROL_EXFILTRATION] = { "exfiltration",
				   "Untrusted input can steer it into sending private data over the network." },
	[CONTROL_VM_JAIL] = { "vm-jail",
			      "QEMU runs outside the namespaces route, so a guest that breaks QEMU meets only what confinement could be had." },
};

const char *control_name(enum control control)
{
	return controls[control].name;
}

const char *control_cost(enum control control)
{
	return controls[control].cost;
}

const char *isolation_name(enum isolation isolation)
{
	static const char *const names[] = { "none", "shared-kernel", "application-kernel",
					     "guest-kernel" };

	return names[isolation];
}

const char *grant_key(enum grant_kind kind)
{
	static const char *const names[] = { "ro", "rw", "tmp", "overlay", "device" };

	return names[kind];
}
