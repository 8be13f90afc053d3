// SPDX-License-Identifier: 0BSD
/* The steps that labs are staged with. */
#include "guide/labs/stage.h"

#include <linux/capability.h>
#include <linux/landlock.h>
#include <seccomp.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/mount.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/statvfs.h>

#include "base/child.h"
#include "base/file.h"
#include "base/text.h"

void stage_begin(struct stage *stage, const char *what)
{
	text_copy(stage->step, sizeof(stage->step), what);
}

long stage_end(struct stage *stage, long result)
{
	if (result < 0) {
		stage->errnum = errno;
		_exit(1);
	}
	stage->step[0] = '\0';
	return result;
}

long stage_set_caps(uint64_t caps)
{
	struct __user_cap_header_struct header = { .version = _LINUX_CAPABILITY_VERSION_3 };
	struct __user_cap_data_struct sets[2] = {
		{ .effective = (uint32_t)caps, .permitted = (uint32_t)caps },
		{ .effective = caps >> 32, .permitted = caps >> 32 },
	};

	return syscall(SYS_capset, &header, sets);
}

static void map_root(struct stage *stage, const char *file, unsigned id)
{
	char line[32];

	snprintf(line, sizeof(line), "0 %u 1", id);
	STEP(stage, "mapping root in the user namespace", file_write_line(AT_FDCWD, file, line));
}

void stage_enter(struct stage *stage, int namespaces)
{
	unsigned uid = geteuid(), gid = getegid();

	/* Without this, uid 0 would get every capability back from an exec. */
	STEP(stage, "setting no_new_privs", prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0));
	/* Since Linux 5.12, uid 0 needs CAP_SETFCAP to map itself. The unshare gives that up too.
	 */
	if (!namespaces || uid != 0 || stage_set_caps(CAP_BIT(CAP_SETFCAP)) < 0)
		STEP(stage, "dropping capabilities", stage_set_caps(0));
	if (!namespaces)
		return;
	STEP(stage, "creating a user namespace", unshare(CLONE_NEWUSER));
	STEP(stage, "switching setgroups off in the user namespace",
	     file_write_line(AT_FDCWD, "/proc/self/setgroups", "deny"));
	map_root(stage, "/proc/self/uid_map", uid);
	map_root(stage, "/proc/self/gid_map", gid);
	/* Mounts that a new user namespace inherits are slaves, so none of ours can propagate out.
	 */
	STEP(stage, "creating namespaces inside it", unshare(namespaces & ~CLONE_NEWUSER));
}

void stage_file(struct stage *stage, const char *path, mode_t mode, const char *content)
{
	auto_close int fd = (int)STEP(stage, "creating a file",
				      open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600));

	STEP(stage, "writing a file", file_write_all(fd, content, strlen(content)));
	STEP(stage, "setting a file's mode", fchmod(fd, mode));
}

void stage_folder(struct stage *stage, const char *path)
{
	STEP(stage, "creating a folder", mkdir(path, 0700));
}

void stage_tmpfs(struct stage *stage, const char *path, const char *options)
{
	stage_folder(stage, path);
	STEP(stage, "mounting a tmpfs", mount("lab", path, "tmpfs", 0, options));
}

void stage_remount(struct stage *stage, const char *path, unsigned long flags)
{
	/* Inherited flags are locked, and must be repeated. These ST_* equal their MS_*. */
	const unsigned long locked = ST_RDONLY | ST_NOSUID | ST_NODEV | ST_NOEXEC;
	struct statvfs now;

	STEP(stage, "reading a mount's flags", statvfs(path, &now));
	STEP(stage, "changing a mount's flags",
	     mount(NULL, path, NULL, MS_REMOUNT | MS_BIND | (now.f_flag & locked) | flags, NULL));
}

static int load_filter(struct stage_rule rule)
{
	scmp_filter_ctx filter = seccomp_init(SCMP_ACT_ALLOW);
	struct scmp_arg_cmp test = { rule.index, SCMP_CMP_MASKED_EQ, rule.mask, rule.value };
	int result = seccomp_attr_set(filter, SCMP_FLTATR_API_SYSRAWRC, 1)
			     ?: seccomp_rule_add_array(filter, rule.action, rule.call, rule.mask != 0, &test)
			     ?: seccomp_load(filter);

	seccomp_release(filter);
	errno = -result;
	return result;
}

void stage_filter(struct stage *stage, struct stage_rule rule)
{
	STEP(stage, "loading a seccomp filter", load_filter(rule));
}

int stage_ruleset(struct stage *stage, int abi, struct stage_domain handled)
{
	long have = STEP(
		stage, "asking for Landlock",
		syscall(SYS_landlock_create_ruleset, NULL, 0, LANDLOCK_CREATE_RULESET_VERSION));
	char what[sizeof(stage->step)];

	snprintf(what, sizeof(what), "creating a ruleset of Landlock ABI %d (this kernel has %ld)",
		 abi, have);
	return (int)STEP(stage, what,
			 syscall(SYS_landlock_create_ruleset, &handled, sizeof(handled), 0));
}

void stage_restrict(struct stage *stage, int ruleset)
{
	STEP(stage, "entering a Landlock domain", syscall(SYS_landlock_restrict_self, ruleset, 0));
}

void stage_descend(struct stage *stage)
{
	pid_t child =
		(pid_t)STEP(stage, "starting a second process", child_fork(CHILD_THROWAWAY, NULL));
	struct child_end end;

	if (child)
		_exit(child_wait(child, CHILD_NO_DEADLINE, &end, NULL) < 0
			      ? 1
			      : child_exit_code(end.status));
}

pid_t stage_helper(struct stage *stage, pid_t (*prepare)(const struct stage *stage))
{
	int line[2];
	pid_t answer = -ESRCH;

	STEP(stage, "making a socket pair",
	     socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, line));
	if (STEP(stage, "starting a second process", child_fork(CHILD_PLAIN, NULL)) == 0) {
		close(line[0]);
		answer = prepare ? prepare(stage) : getpid();
		answer = answer < 0 ? -errno : answer;
		/* The read returns when the lab's child has gone, however it went. */
		_exit(write(line[1], &answer, sizeof(answer)) < 0 || read(line[1], &answer, 1) < 0);
	}
	close(line[1]);
	STEP(stage, "hearing from the second process", read(line[0], &answer, sizeof(answer)));
	errno = -answer;
	return (pid_t)STEP(stage, "preparing the second process", answer);
}
