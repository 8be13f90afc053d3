// SPDX-License-Identifier: 0BSD
/* The identity plane: building a sandbox stage by stage, once with our own privilege and once
 * inside a new user namespace. Every mount needs the stage that made all mounts private. */
#include <linux/capability.h>
#include <sched.h>
#include <stdio.h>
#include <string.h>
#include <sys/mount.h>
#include <sys/prctl.h>
#include <sys/stat.h>

#include "base/child.h"
#include "base/file.h"
#include "base/text.h"
#include "probes/net.h"
#include "probes/planes/trial.h"
#include "probes/state/namespaces.h"

/* Changes when the process enters a new namespace of that kind; empty if it cannot be read. */
static void read_mark(enum namespace_kind kind, char out[static 64])
{
	bool for_children = kind == NAMESPACE_PID || kind == NAMESPACE_TIME;
	char path[48];

	memset(out, 0, 64);
	snprintf(path, sizeof(path), "/proc/self/ns/%s%s", namespace_kinds[kind].name,
		 for_children ? "_for_children" : "");
	if (kind == NAMESPACE_USER)
		file_read_line(AT_FDCWD, "/proc/self/uid_map", out, 64);
	else if (readlink(path, out, 63) < 0)
		out[0] = '\0';
}

/* A filter can fake success, and gVisor ignores the flags that it does not know. The later stages
 * would then change the real mounts and links, so 0 alone is not believed: either the namespace is
 * seen to be another, or the same call with a flag that does not exist (bit 0) is refused. */
static void try_unshare(struct trial *trial)
{
	const struct namespace_info *kind = &namespace_kinds[trial->probe->number];
	char before[64], after[64];

	trial_begin(trial, "unshare(%s)", kind->flag_name);
	read_mark(trial->probe->number, before);
	TRY_CALL(trial, SYS_unshare, kind->flag);
	trial_absent_if(trial, EINVAL);
	if (trial->out->result != RESULT_ALLOWED)
		return;
	read_mark(trial->probe->number, after);
	if (text_equal(before, after) && unshare(kind->flag | 1) == 0)
		trial_conclude(trial, RESULT_UNKNOWN,
			       "it returns 0 for any flag, and no new namespace can be seen");
}

/* Our ids cannot be read from inside, where they have no mapping yet. */
static void try_userns(struct trial *trial)
{
	trial->token = (uint64_t)getegid() << 32 | geteuid();
	try_unshare(trial);
}

static bool write_map(struct trial *trial, const char *path, uint32_t id)
{
	char line[32];

	snprintf(line, sizeof(line), "0 %u 1", id);
	return TRY(trial, file_write_line(AT_FDCWD, path, line), "write(%s, \"%s\")", path, line);
}

static void try_map(struct trial *trial)
{
	/* gVisor has no such file, and needs none. */
	file_write_line(AT_FDCWD, "/proc/self/setgroups", "deny");
	if (write_map(trial, "/proc/self/gid_map", trial->token >> 32))
		write_map(trial, "/proc/self/uid_map", (uint32_t)trial->token);
	if (trial->out->errnum == ENOENT)
		trial_unread(trial, ENOENT);
}

/* AppArmor can let the namespace be created and then deny every capability in it. */
static void try_use_userns(struct trial *trial)
{
	/* Of the calls that need a capability and nothing else, filters least often refuse this. */
	trial_begin(trial, "prctl(PR_CAPBSET_DROP) in the new user namespace");
	TRY_CALL(trial, SYS_prctl, PR_CAPBSET_DROP, CAP_SYS_BOOT);
}

static void try_nested(struct trial *trial)
{
	trial_begin(trial, "unshare(CLONE_NEWUSER) in the new user namespace");
	pid_t pid = trial_fork(trial);

	if (pid == 0)
		_exit(unshare(CLONE_NEWUSER) < 0 ? errno : 0);
	if (pid > 0)
		trial_await(trial);
}

static void try_hostname(struct trial *trial)
{
	trial_begin(trial, "sethostname(NULL, -1) in the new UTS namespace");
	TRY_CALL(trial, SYS_sethostname, 0, -1);
	trial_expect(trial, EINVAL);
}

static void try_loopback(struct trial *trial)
{
	TRY(trial, net_loopback_up(), "RTM_NEWLINK(lo, IFF_UP)");
}

/* The remaining probes run in the new namespace's first process, which alone can mount its proc. */
static void try_enter_pidns(struct trial *trial)
{
	struct child_end end;

	trial_begin(trial, "fork() as process 1");
	pid_t pid = trial_fork(trial);
	if (pid > 0)
		_exit(child_wait(pid, CHILD_NO_DEADLINE, &end, NULL) < 0
			      ? 125
			      : child_exit_code(end.status));
	if (pid == 0 && getpid() == 1)
		trial_errno(trial, 0);
	else if (pid == 0)
		trial_conclude(trial, RESULT_DENIED, "the child is not process 1");
}

static bool mount_at(struct trial *trial, const char *type, const char *target, unsigned long flags,
		     const char *options)
{
	trial_begin(trial, "mount(%s%s%s)", type, options ? ", " : "", options ? options : "");
	return TRY_CALL(trial, SYS_mount, POINTER(type), POINTER(target), POINTER(type), flags,
			POINTER(options)) == 0;
}

/* Makes a folder on the probe's own tmpfs, which is the working directory by now. */
static bool make_folder(struct trial *trial, const char *name)
{
	if (TRY(trial, mkdir(name, 0700), "mkdir(\"%s\") on the new tmpfs", name))
		return true;
	trial_unprepared(trial);
	return false;
}

static void try_private(struct trial *trial)
{
	trial_begin(trial, "mount(\"/\", MS_REC|MS_PRIVATE)");
	TRY_CALL(trial, SYS_mount, POINTER("none"), POINTER("/"), POINTER("none"),
		 MS_REC | MS_PRIVATE);
}

static const char *const mount_points[] = {
	"/tmp", "/mnt", "/run", "/var", "/etc", "/usr", "/dev"
};

static void try_tmpfs(struct trial *trial)
{
	for (size_t i = 0; i < ARRAY_LEN(mount_points); i++) {
		struct stat point;

		if (lstat(mount_points[i], &point) < 0 || !S_ISDIR(point.st_mode))
			continue;
		trial->token = point.st_dev;
		trial->folder = mount_points[i];
		mount_at(trial, "tmpfs", trial->folder, MS_NOSUID | MS_NODEV, NULL);
		return;
	}
	trial_conclude(trial, RESULT_UNKNOWN, "there is no folder to mount on");
}

/* A filter can fake the mount's success, and files must then not land in the real folder. */
static void try_use_tmpfs(struct trial *trial)
{
	struct stat top = { 0 };

	if (!TRY(trial, chdir(trial->folder) < 0 ? -1 : stat(".", &top),
		 "chdir() to the new tmpfs"))
		return;
	if (top.st_dev == trial->token)
		trial_conclude(trial, RESULT_DENIED, "mount() returned 0, yet nothing is mounted");
	else
		TRY(trial, trial_hold(trial, open("file", O_WRONLY | O_CREAT | O_CLOEXEC, 0600)),
		    "open(O_CREAT) on the new tmpfs");
	fd_close(&trial->fd);
}

static void try_bind(struct trial *trial)
{
	if (!make_folder(trial, "bind"))
		return;
	trial_begin(trial, "mount(MS_BIND)");
	TRY_CALL(trial, SYS_mount, POINTER("."), POINTER("bind"), POINTER("none"), MS_BIND);
}

static void try_read_only(struct trial *trial)
{
	trial_begin(trial, "mount(MS_REMOUNT|MS_BIND|MS_RDONLY)");
	if (TRY_CALL(trial, SYS_mount, POINTER("none"), POINTER("bind"), POINTER("none"),
		     MS_REMOUNT | MS_BIND | MS_RDONLY | MS_NOSUID | MS_NODEV) == 0 &&
	    (mkdir("bind/new", 0700) == 0 || errno != EROFS))
		trial_conclude(trial, RESULT_DENIED,
			       "it returned 0, yet the mount is not read-only");
}

static void try_filesystem(struct trial *trial)
{
	const char *type = trial->probe->subject;

	if (make_folder(trial, type))
		mount_at(trial, type, type, MS_NOSUID | MS_NOEXEC | trial->probe->number, NULL);
}

static void try_overlay(struct trial *trial)
{
	static const char options[] = "lowerdir=lower,upperdir=upper,workdir=work,userxattr";

	trial_begin(trial, "mount(overlay)");
	if (trial_would_load(trial, "/proc/filesystems", "\toverlay\n") ||
	    !make_folder(trial, "lower") || !make_folder(trial, "upper") ||
	    !make_folder(trial, "work") || !make_folder(trial, "merged"))
		return;
	mount_at(trial, "overlay", "merged", 0, options);
}

static void try_fsopen(struct trial *trial)
{
	trial_begin(trial, "fsopen(\"tmpfs\")");
	trial_hold(trial, (int)TRY_CALL(trial, SYS_fsopen, POINTER("tmpfs"), FSOPEN_CLOEXEC));
}

static void try_fsmount(struct trial *trial)
{
	trial_begin(trial, "fsconfig(FSCONFIG_CMD_CREATE)");
	if (TRY_CALL(trial, SYS_fsconfig, trial->fd, FSCONFIG_CMD_CREATE) < 0)
		return;
	trial_begin(trial, "fsmount(tmpfs)");
	trial_hold(trial, (int)TRY_CALL(trial, SYS_fsmount, trial->fd, FSMOUNT_CLOEXEC));
}

static void try_attach(struct trial *trial)
{
	if (!make_folder(trial, "attached"))
		return;
	trial_begin(trial, "move_mount(tmpfs)");
	TRY_CALL(trial, SYS_move_mount, trial->fd, POINTER(""), AT_FDCWD, POINTER("attached"),
		 MOVE_MOUNT_F_EMPTY_PATH);
}

static void try_pivot_root(struct trial *trial)
{
	if (!make_folder(trial, "old"))
		return;
	trial_begin(trial, "pivot_root() to the new tmpfs");
	TRY_CALL(trial, SYS_pivot_root, POINTER("."), POINTER("old"));
}

static void try_chroot(struct trial *trial)
{
	trial_begin(trial, "chroot(\"/\")");
	TRY_CALL(trial, SYS_chroot, POINTER("/"));
}

/* P begins the ids, HOW ends the questions, and FIRST is what the stages with no other need need.
 */
// clang-format off
#define CREATE_ROW(P, HOW, FIRST, name, prose, kind)                                               \
	{ P name ".create", "Can " prose " namespace be created" HOW, try_unshare, FIRST,          \
	  .number = (kind) }

#define SANDBOX_ROWS(P, HOW, FIRST)                                                                \
	CREATE_ROW(P, HOW, FIRST, "mntns", "a mount", NAMESPACE_MOUNT),                            \
	CREATE_ROW(P, HOW, FIRST, "utsns", "a UTS", NAMESPACE_UTS),                                \
	{ P "utsns.use", "Can its host name be set" HOW, try_hostname,                             \
	  .needs = P "utsns.create" },                                                             \
	CREATE_ROW(P, HOW, FIRST, "ipcns", "an IPC", NAMESPACE_IPC),                               \
	CREATE_ROW(P, HOW, FIRST, "netns", "a network", NAMESPACE_NET),                            \
	{ P "netns.use", "Can its loopback be brought up" HOW, try_loopback,                       \
	  .needs = P "netns.create" },                                                             \
	CREATE_ROW(P, HOW, FIRST, "cgroupns", "a cgroup", NAMESPACE_CGROUP),                       \
	CREATE_ROW(P, HOW, FIRST, "pidns", "a PID", NAMESPACE_PID),                                \
	{ P "pidns.use", "Can a process start in it" HOW, try_enter_pidns,                         \
	  .needs = P "pidns.create" },                                                             \
	CREATE_ROW(P, HOW, FIRST, "timens", "a time", NAMESPACE_TIME),                             \
	{ P "mount.private", "Can mounts be made private" HOW, try_private,                        \
	  .needs = P "mntns.create" },                                                             \
	{ P "mount.tmpfs", "Can a tmpfs be mounted" HOW, try_tmpfs, .needs = P "mount.private" },  \
	{ P "mount.use", "Can a file be created on it" HOW, try_use_tmpfs,                         \
	  .needs = P "mount.tmpfs" },                                                              \
	{ P "mount.bind", "Can a folder be bound" HOW, try_bind, .needs = P "mount.use" },         \
	{ P "mount.readonly", "Can a bind mount be made read-only" HOW, try_read_only,             \
	  .needs = P "mount.bind" },                                                               \
	{ P "mount.proc", "Can a fresh proc be mounted" HOW, try_filesystem,                       \
	  P "mount.use " P "pidns.use", .subject = "proc", .number = MS_NODEV },                   \
	{ P "mount.sysfs", "Can a fresh sysfs be mounted" HOW, try_filesystem,                     \
	  P "mount.use " P "netns.create", .subject = "sysfs", .number = MS_NODEV | MS_RDONLY },   \
	{ P "mount.devpts", "Can a fresh devpts be mounted" HOW, try_filesystem,                   \
	  P "mount.use", .subject = "devpts" },                                                    \
	{ P "mount.overlay", "Can an overlay be mounted" HOW, try_overlay,                         \
	  .needs = P "mount.use" },                                                                \
	{ P "mount.fsopen", "Can a filesystem be opened by the new mount interface" HOW,           \
	  try_fsopen, .needs = P "mntns.create" },                                                 \
	{ P "mount.fsmount", "Can a detached mount be created" HOW, try_fsmount,                   \
	  .needs = P "mount.fsopen" },                                                             \
	{ P "mount.attach", "Can a detached mount be attached" HOW, try_attach,                    \
	  .needs = P "mount.fsmount " P "mount.use" },                                             \
	{ P "pivot_root", "Can the root mount be replaced" HOW, try_pivot_root,                    \
	  .needs = P "mount.use" },                                                                \
	{ P "chroot", "Can the root folder be changed" HOW, try_chroot, .needs = (FIRST) }
// clang-format on

static const struct probe privileged_probes[] = {
	SANDBOX_ROWS("identity.", ", with our own privilege?", NULL),
};

const struct probe_group privileged_group = { PLANE_IDENTITY, GROUP_ALONE,
					      PROBE_ROWS(privileged_probes) };

static const struct probe rootless_probes[] = {
	{ "identity.userns.create", "Can a user namespace be created?", try_userns,
	  .number = NAMESPACE_USER },
	{ "identity.userns.map", "Can our ids be mapped to root in it?", try_map,
	  .needs = "identity.userns.create" },
	{ "identity.userns.use", "Do capabilities work in it?", try_use_userns,
	  .needs = "identity.userns.map" },
	{ "identity.userns.nested", "Can another be created inside it?", try_nested,
	  .needs = "identity.userns.map" },
	SANDBOX_ROWS("identity.userns.", ", inside a new user namespace?", "identity.userns.map"),
};

const struct probe_group rootless_group = { PLANE_IDENTITY, GROUP_ALONE,
					    PROBE_ROWS(rootless_probes) };
