// SPDX-License-Identifier: 0BSD
/* The path plane: the same operations in different places, and the security modules. */
#include <linux/fs.h>
#include <linux/landlock.h>
#include <stdio.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <sys/xattr.h>

#include "base/child.h"
#include "base/file.h"
#include "base/text.h"
#include "probes/planes/trial.h"

/* The row's folder, or NULL after recording that there is none. */
static const char *place(struct trial *trial)
{
	const char *subject = trial->probe->subject;
	const char *folder = subject[0] == '$' ? getenv(subject + 1) : subject;

	if (folder && folder[0])
		return folder;
	trial_conclude(trial, RESULT_ABSENT, "%s is not set", subject);
	return NULL;
}

static void try_list(struct trial *trial)
{
	const char *folder = place(trial);

	if (folder)
		TRY(trial, trial_hold(trial, open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC)),
		    "open(\"%s\", O_DIRECTORY)", folder);
}

static void read_mode(struct trial *trial)
{
	const char *folder = place(trial);
	struct stat status;
	int attributes = 0;

	if (!folder || !TRY(trial, stat(folder, &status), "stat(\"%s\")", folder))
		return;
	if (trial_hold(trial, open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC)) >= 0)
		ioctl(trial->fd, FS_IOC_GETFLAGS, &attributes);
	trial_value(trial, "%04o %u:%u%s%s", status.st_mode & 07777, status.st_uid, status.st_gid,
		    attributes & FS_IMMUTABLE_FL ? " immutable" : "",
		    attributes & FS_APPEND_FL ? " append-only" : "");
}

static void read_mount_flags(struct trial *trial)
{
	const char *folder = place(trial);
	struct statvfs fs;

	if (folder && TRY(trial, statvfs(folder, &fs), "statvfs(\"%s\")", folder))
		trial_value(trial, "%s%s%s%s", fs.f_flag & ST_RDONLY ? "ro" : "rw",
			    fs.f_flag & ST_NOSUID ? ",nosuid" : "",
			    fs.f_flag & ST_NODEV ? ",nodev" : "",
			    fs.f_flag & ST_NOEXEC ? ",noexec" : "");
}

/* Printable, so that exec does not go looking for a binfmt module, yet no kind of program. */
static bool fill(struct trial *trial, const char *where)
{
	static const char text[] = "heptad probe\n";

	return TRY(trial, file_write_all(trial->fd, text, strlen(text)),
		   "write() to a new file in %s", where);
}

static bool create_and_unlink(struct trial *trial, const char *folder)
{
	char name[64];

	if (!trial_scratch_name(trial, folder, name) ||
	    !TRY(trial, trial_hold(trial, open(name, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0700)),
		 "open(O_CREAT) in %s", folder))
		return false;
	unlink(name);
	return true;
}

/* A file without a name leaves no trace. One with a name is made only in a folder for scratch. */
static void try_write(struct trial *trial)
{
	const char *folder = place(trial);
	bool for_scratch = trial->probe->number;

	if (!folder)
		return;
	bool made =
		TRY(trial, trial_hold(trial, open(folder, O_TMPFILE | O_RDWR | O_CLOEXEC, 0700)),
		    "open(\"%s\", O_TMPFILE)", folder);
	/* A kernel that has never heard of the flag sees a folder opened for writing. */
	bool unsupported = trial->out->errnum == EOPNOTSUPP || trial->out->errnum == EISDIR;
	if (unsupported && for_scratch)
		made = create_and_unlink(trial, folder);
	else if (unsupported)
		trial_conclude(
			trial, RESULT_UNKNOWN,
			"unsupported here, and the probe makes no named file in this folder");
	if (made)
		fill(trial, folder);
}

/* The kernel looks at a file's format last, after the mode, the mount and the security modules. */
static void execute_held(struct trial *trial, const char *where)
{
	char *const none[] = { "probe", NULL };
	char path[32];

	snprintf(path, sizeof(path), "/proc/self/fd/%d", trial->fd);
	/* A file that is open for writing cannot be executed. */
	if (!TRY(trial, trial_hold(trial, open(path, O_RDONLY | O_CLOEXEC)),
		 "reopen the new file")) {
		trial_unprepared(trial);
		return;
	}
	snprintf(path, sizeof(path), "/proc/self/fd/%d", trial->fd);
	TRY(trial, execve(path, none, none + 1), "execve() of a new file in %s", where);
	trial_expect(trial, ENOEXEC);
}

static void try_execute(struct trial *trial)
{
	execute_held(trial, place(trial));
}

static void try_execute_memory(struct trial *trial)
{
	trial_begin(trial, "memfd_create()");
	if (trial_hold(trial, (int)TRY_CALL(trial, SYS_memfd_create, POINTER("probe"))) >= 0 &&
	    fill(trial, "memory"))
		execute_held(trial, "memory");
}

static void try_xattr(struct trial *trial)
{
	TRY(trial, fsetxattr(trial->fd, "user.probe", "1", 1, 0), "fsetxattr(user.probe) in /tmp");
}

static void try_chown(struct trial *trial)
{
	uid_t other = geteuid() == 1 ? 2 : 1;

	/* It is taken back, since the next stage executes it. */
	if (TRY(trial, fchown(trial->fd, other, -1), "fchown(uid %u) in /tmp", other) &&
	    fchown(trial->fd, geteuid(), -1) < 0)
		trial_conclude(trial, RESULT_ALLOWED, "it could not be taken back");
}

/* Nothing is written. */
static void try_open_to_write(struct trial *trial)
{
	const char *path = trial->probe->subject;

	if (!TRY(trial, trial_hold(trial, open(path, O_WRONLY | O_CLOEXEC)),
		 "open(\"%s\", O_WRONLY)", path) &&
	    trial->out->errnum == ENOENT)
		trial_unread(trial, ENOENT);
}

// clang-format off
#define WRITE_ROWS(name, folder, for_scratch)                                                      \
	{ "path." name ".mount", "Which flags has the mount that holds " folder "?",               \
	  read_mount_flags, .subject = (folder) },                                                 \
	{ "path." name ".mode", "What are the mode, owner and attributes of " folder "?",          \
	  read_mode, .subject = (folder) },                                                        \
	{ "path." name ".read", "Can " folder " be listed?", try_list, .subject = (folder) },      \
	{ "path." name ".write", "Can a file be written in " folder "?", try_write,                \
	  .subject = (folder), .number = (for_scratch) }
#define EXEC_ROW(name, folder)                                                                     \
	{ "path." name ".exec", "Can a file written in " folder " be executed?", try_execute,      \
	  "path." name ".write", .subject = (folder) }
#define PLACE_ROWS(name, folder, for_scratch)                                                      \
	WRITE_ROWS(name, folder, for_scratch), EXEC_ROW(name, folder)
// clang-format on

static const struct probe path_probes[] = {
	WRITE_ROWS("tmp", "/tmp", true),
	{ "path.tmp.xattr", "Can a file in /tmp have extended attributes?", try_xattr,
	  .needs = "path.tmp.write" },
	{ "path.tmp.chown", "Can a file in /tmp be given to another user?", try_chown,
	  .needs = "path.tmp.write" },
	EXEC_ROW("tmp", "/tmp"),
	PLACE_ROWS("var_tmp", "/var/tmp", true),
	PLACE_ROWS("shm", "/dev/shm", true),
	PLACE_ROWS("cwd", ".", false),
	PLACE_ROWS("home", "$HOME", false),
	PLACE_ROWS("run", "/run", false),
	WRITE_ROWS("root", "/", false),
	WRITE_ROWS("etc", "/etc", false),
	WRITE_ROWS("usr", "/usr", false),
	{ "path.memfd.exec", "Can a file in memory be executed?", .run = try_execute_memory },
	{ "path.proc_sys.write", "Can the kernel's tunables be opened for writing?",
	  try_open_to_write, .subject = "/proc/sys/vm/overcommit_memory" },
};

const struct probe_group path_group = { PLANE_PATH, GROUP_HARMLESS, PROBE_ROWS(path_probes) };

/* Every module shares attr/current, so its text alone does not say whose label it is. */
static void read_apparmor(struct trial *trial)
{
	char enabled[8] = "", label[sizeof(trial->out->value)];

	trial_begin(trial, "the AppArmor profile");
	file_read_line(AT_FDCWD, "/sys/module/apparmor/parameters/enabled", enabled,
		       sizeof(enabled));
	if (file_read_line(AT_FDCWD, "/proc/self/attr/apparmor/current", label, sizeof(label)) >=
		    0 ||
	    (enabled[0] == 'Y' &&
	     file_read_line(AT_FDCWD, "/proc/self/attr/current", label, sizeof(label)) >= 0))
		trial_value(trial, "%s", label);
	else
		trial_unread(trial, errno == EINVAL ? ENOENT : errno);
	if (trial->out->result == RESULT_ABSENT) {
		trial->out->errnum = 0;
		trial_conclude(trial, RESULT_ABSENT, "AppArmor is not active");
	}
}

static void read_selinux(struct trial *trial)
{
	char enforce[8] = "", label[sizeof(trial->out->value) - 16] = "";

	trial_begin(trial, "the SELinux context");
	if (trial_self(trial) < 0)
		return;
	if (file_read_line(trial->self, "attr/current", label, sizeof(label)) < 0 &&
	    errno != EINVAL && errno != ENOENT) {
		trial_unread(trial, errno);
		return;
	}
	file_read_line(AT_FDCWD, "/sys/fs/selinux/enforce", enforce, sizeof(enforce));
	if (strstr(label, "_r:"))
		trial_value(trial, "%s%s", label,
			    text_equal(enforce, "0") ? " (permissive)"
			    : enforce[0]	     ? " (enforcing)"
						     : "");
	else
		trial_conclude(trial, RESULT_ABSENT, "no SELinux policy labels this process");
}

static const struct probe state_probes[] = {
	{ "path.apparmor", "Which AppArmor profile confines us?", .run = read_apparmor },
	{ "path.selinux", "Which SELinux context are we in?", .run = read_selinux },
	SYSCTL_ROW("path.sysctl.protected_symlinks", "fs/protected_symlinks",
		   "Are other users' links in sticky folders refused?"),
	SYSCTL_ROW("path.sysctl.protected_hardlinks", "fs/protected_hardlinks",
		   "Are hard links to other users' files refused?"),
	SYSCTL_ROW("path.sysctl.protected_regular", "fs/protected_regular",
		   "Is O_CREAT on other users' files in sticky folders refused?"),
};

const struct probe_group path_state_group = { PLANE_PATH, GROUP_READS, PROBE_ROWS(state_probes) };

static void read_landlock_abi(struct trial *trial)
{
	trial_begin(trial, "landlock_create_ruleset(VERSION)");
	long abi =
		TRY_CALL(trial, SYS_landlock_create_ruleset, 0, 0, LANDLOCK_CREATE_RULESET_VERSION);

	if (abi > 0)
		trial_value(trial, "%ld", abi);
	else if (abi == 0)
		trial_conclude(trial, RESULT_DENIED, "it returned 0 before the kernel ran it");
	else if (trial->out->result == RESULT_ABSENT)
		trial_conclude(trial, RESULT_ABSENT, "%s",
			       trial->out->errnum == ENOSYS ? "not built into this kernel"
							    : "built in, but switched off at boot");
}

static void try_landlock(struct trial *trial)
{
	const uint64_t handled = LANDLOCK_ACCESS_FS_READ_DIR;

	child_try_prctl(PR_SET_NO_NEW_PRIVS, 1);
	trial_begin(trial, "landlock_create_ruleset(READ_DIR)");
	if (trial_hold(trial, (int)TRY_CALL(trial, SYS_landlock_create_ruleset, POINTER(&handled),
					    sizeof(handled))) < 0)
		return;
	trial_begin(trial, "landlock_restrict_self()");
	if (TRY_CALL(trial, SYS_landlock_restrict_self, trial->fd) < 0)
		return;

	auto_close int root = open("/", O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	if (root >= 0)
		trial_conclude(trial, RESULT_DENIED, "it returned 0, yet / can still be listed");
}

/* A domain cannot be read back, but the room that is left for further layers can be counted. */
static void count_landlock_layers(struct trial *trial)
{
	enum { MOST_LAYERS = 16, MOST_BEFORE_5_19 = 64 };
	int ours = 1;

	trial_begin(trial, "inherited Landlock layers");
	while (ours <= MOST_BEFORE_5_19 && syscall(SYS_landlock_restrict_self, trial->fd, 0) == 0)
		ours++;
	if (errno == E2BIG)
		trial_value(trial, "%d",
			    (ours > MOST_LAYERS ? MOST_BEFORE_5_19 : MOST_LAYERS) - ours);
	else
		trial_conclude(trial, RESULT_UNKNOWN, "the limit on layers was not reached");
}

static const struct probe landlock_probes[] = {
	{ "path.landlock.abi", "Which version of Landlock does the kernel offer?",
	  .run = read_landlock_abi },
	{ "path.landlock.enforce", "Does a new Landlock domain take effect?", try_landlock,
	  .needs = "path.landlock.abi" },
	{ "path.landlock.layers", "How many Landlock domains are we inside already?",
	  count_landlock_layers, .needs = "path.landlock.enforce" },
};

const struct probe_group landlock_group = { PLANE_PATH, GROUP_ALONE, PROBE_ROWS(landlock_probes) };
