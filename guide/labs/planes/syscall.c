// SPDX-License-Identifier: 0BSD
/* Labs of the syscall plane. */
#include <seccomp.h>
#include <sys/mman.h>
#include <sys/stat.h>

#include "guide/labs/stage.h"

/* The repair keeps a filter, so that only the one rule makes the difference. */
static void filter_unless_repaired(struct stage *stage, struct stage_rule rule)
{
	if (!stage->walled)
		rule.call = SYS_reboot;
	stage_filter(stage, rule);
}

static long filter_refuses(struct stage *stage)
{
	filter_unless_repaired(
		stage, (struct stage_rule){ .call = SYS_mkdirat, .action = SCMP_ACT_ERRNO(EPERM) });
	return mkdirat(AT_FDCWD, "folder", 0700);
}

static long filter_in_disguise(struct stage *stage)
{
	stage_file(stage, "data", 0600, "");
	filter_unless_repaired(
		stage, (struct stage_rule){ .call = SYS_openat, .action = SCMP_ACT_ERRNO(EACCES) });
	return open("data", O_RDONLY);
}

static long old_kernel(struct stage *stage)
{
	filter_unless_repaired(stage, (struct stage_rule){ .call = SYS_memfd_create,
							   .action = SCMP_ACT_ERRNO(ENOSYS) });
	return memfd_create("data", 0);
}

static long filter_kills(struct stage *stage)
{
	stage_file(stage, "data", 0600, "");
	filter_unless_repaired(stage, (struct stage_rule){ .call = SYS_fchmodat,
							   .action = SCMP_ACT_KILL_PROCESS });
	return syscall(SYS_fchmodat, AT_FDCWD, "data", 0400);
}

static long filter_on_argument(struct stage *stage)
{
	filter_unless_repaired(stage, (struct stage_rule){ SYS_socket, SCMP_ACT_ERRNO(EAFNOSUPPORT),
							   0, UINT32_MAX, AF_INET });
	STEP(stage, "making a Unix socket", socket(AF_UNIX, SOCK_STREAM, 0));
	return socket(AF_INET, SOCK_STREAM, 0);
}

const struct lab syscall_labs[] = {
	{
		.name = "filter-refuses",
		.title = "Make a folder in your own folder",
		.setup =
			"The child owns its folder, and may write there. It loads a filter that treats mkdirat as Docker's profile treats a call that it does not list.",
		.operation = "mkdirat(AT_FDCWD, \"folder\", 0700)",
		.outcome = "EPERM",
		.decoys = "EACCES ENOSYS SIGSYS",
		.cause = "seccomp-errno",
		.repair = "Start again under a filter that allows mkdirat.",
		.moral =
			"The kernel never looked at the folder, so no chmod or sudo can help. A filter cannot be removed: the process has to be started again.",
		.play = filter_refuses,
	},
	{
		.name = "filter-in-disguise",
		.title = "A filter that passes for a file's mode",
		.setup =
			"The child makes a file that it may read. Then it loads a filter that answers openat with errno 13.",
		.operation = "open(\"data\", O_RDONLY)",
		.outcome = "EACCES",
		.decoys = "ENOSYS EPERM",
		.cause = "seccomp-errno",
		.repair = "Start again under a filter that allows openat.",
		.moral =
			"A filter can give any errno, so an errno alone never names a wall. The labs mode-bits and landlock-read fail in just the same way.",
		.play = filter_in_disguise,
	},
	{
		.name = "old-kernel",
		.title = "A filter that passes for an old kernel",
		.setup =
			"The child loads a filter that answers memfd_create in the way that makes a library fall back to an older call.",
		.operation = "memfd_create(\"data\", 0)",
		.outcome = "ENOSYS",
		.decoys = "EINVAL EPERM",
		.cause = "seccomp-errno",
		.repair = "Start again under a filter that allows memfd_create.",
		.moral =
			"\"Function not implemented\" does not prove that the kernel lacks the call. Upgrading it would have changed nothing.",
		.play = old_kernel,
	},
	{
		.name = "filter-kills",
		.title = "A call that never returns",
		.setup =
			"The child loads a filter that treats fchmodat as systemd's SystemCallFilter= does by default, and changes the mode of its own file.",
		.operation = "fchmodat(AT_FDCWD, \"data\", 0400)",
		.outcome = "SIGSYS",
		.decoys = "ENOSYS EPERM SIGKILL",
		.cause = "seccomp-kill",
		.repair = "Start again under a filter that allows fchmodat.",
		.moral =
			"The program gets no errno and prints no message. All that is left is \"Bad system call\", or status 159.",
		.play = filter_kills,
	},
	{
		.name = "filter-on-argument",
		.title = "One call, two answers",
		.setup =
			"The child loads a filter like that of RestrictAddressFamilies=~AF_INET. It makes a Unix socket, which works, and then a TCP one.",
		.operation = "socket(AF_INET, SOCK_STREAM, 0)",
		.outcome = "EAFNOSUPPORT",
		.decoys = "EACCES ENETDOWN",
		.cause = "seccomp-errno",
		.repair = "Start again under a filter that allows AF_INET.",
		.moral =
			"A filter sees plain arguments, so a call that worked once proves nothing about the next. Test with the very arguments that failed.",
		.play = filter_on_argument,
	},
	{ 0 },
};
