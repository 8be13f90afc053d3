// SPDX-License-Identifier: 0BSD
/* Makes every decision that the children of a launch will carry out. */
#include <fcntl.h>
#include <linux/magic.h>
#include <sched.h>
#include <string.h>
#include <sys/capability.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/vfs.h>
#include <sys/wait.h>

#include "base/alloc.h"
#include "base/child.h"
#include "base/text.h"
#include "base/tree.h"
#include "probes/state/idmap.h"
#include "probes/state/mounts.h"
#include "probes/state/namespaces.h"
#include "probes/state/status.h"
#include "routes/launch/sandbox.h"

_Static_assert((int)CONTROL_USER_NAMESPACE == NAMESPACE_USER &&
		       (int)CONTROL_CGROUP_NAMESPACE == NAMESPACE_CGROUP,
	       "the namespace controls index namespace_kinds");

static int refuse(struct assessment *refusal, const char *asked, const char *detail)
{
	assessment_refuse(refusal,
			  &(struct obstacle){ .asked = (char *)asked, .detail = (char *)detail });
	return -1;
}

bool call_is_fatal(long number, unsigned long first_argument)
{
	struct child_end end;
	pid_t pid = prctl(PR_GET_SECCOMP) == 0 ? -1 : child_fork(CHILD_THROWAWAY, NULL);

	if (pid == 0) {
		long result = syscall(number, first_argument, 0L, 0L, 0L, 0L);

		if (number == SYS_clone && result > 0)
			wait(NULL);
		_exit(0);
	}
	return pid > 0 && child_wait(pid, CHILD_NO_DEADLINE, &end, NULL) == 0 &&
	       WIFSIGNALED(end.status);
}

/* Landlock can only add rights as it goes down, and can put nothing in a path's place. */
static int check_without_mounts(const struct intent *intent, struct assessment *refusal)
{
	static const char needs[] = "this needs a mount namespace";

	if (intent->root)
		return refuse(refusal, "--root", needs);
	if (intent->allow_mount)
		return refuse(refusal, "--allow-mount", needs);
	for (size_t i = 0; i < intent->grant_count; i++) {
		const struct grant *grant = &intent->grants[i];
		auto_free char *asked = xasprintf("--%s %s", grant_key(grant->kind), grant->path);

		if (grant->kind == GRANT_TMP || grant->kind == GRANT_OVERLAY)
			return refuse(refusal, asked, needs);
		for (size_t j = 0; grant->kind == GRANT_RO && j < intent->grant_count; j++)
			if (intent->grants[j].kind == GRANT_RW &&
			    text_path_within(grant->path, intent->grants[j].path))
				return refuse(
					refusal, asked,
					"inside a writable folder, this needs a mount namespace");
	}
	return 0;
}

/* Overlayfs takes one filesystem as a layer: it would show what the mount covers, or fail. */
static int check_overlays(const struct intent *intent, struct assessment *refusal)
{
	auto_close int self = pid_dir_open(0, NULL);
	auto_mount_table struct mount_table table = { 0 };

	mount_table_read(self, &table, NULL);
	for (size_t i = 0; i < table.count; i++) {
		const char *point = table.mounts[i].point;
		const struct grant *grant = meaning_grant(intent, point);

		if (!grant || grant->kind != GRANT_OVERLAY || text_equal(grant->path, point) ||
		    mount_by_path(&table, point) != &table.mounts[i])
			continue;
		auto_free char *asked = xasprintf("--overlay %s", grant->path);
		auto_free char *detail = xasprintf("an overlay cannot span the mount at %s", point);
		assessment_refuse(
			refusal,
			&(struct obstacle){
				asked, .detail = detail, .cause = "mount-topology",
				.remedy =
					"grant it with --ro, and overlay the folders in it that change" });
		return -1;
	}
	return 0;
}

static int check_controls(const struct sandbox *box, struct assessment *refusal)
{
	const struct intent *intent = box->intent;

	if (intent->isolation == ISOLATION_NONE)
		return 0;
	if (!(box->namespaces & CLONE_NEWNS) && check_without_mounts(intent, refusal) < 0)
		return -1;
	if (intent_get(intent, "overlay") && check_overlays(intent, refusal) < 0)
		return -1;
	if (intent->allow_mount && !(box->namespaces & CLONE_NEWUSER))
		return refuse(refusal, "--allow-mount", "this needs a user namespace");
	if (!box->namespaces || !call_is_fatal(SYS_clone, box->namespaces | SIGCHLD))
		return 0;
	assessment_refuse(refusal,
			  &(struct obstacle){ "namespaces", "clone(CLONE_NEW*)",
					      .detail = "killed by SIGSYS", .cause = "seccomp-kill",
					      .waiver = "namespaces" });
	return -1;
}

static bool may_set_groups(void)
{
	cap_t caps = cap_get_proc();
	cap_flag_value_t held = CAP_CLEAR;

	cap_get_flag(caps, CAP_SETGID, CAP_EFFECTIVE, &held);
	cap_free(caps);
	if (held != CAP_SET)
		return false;
	auto_close int self = pid_dir_open(0, NULL);
	return setgroups_read(self) != SETGROUPS_DENIED;
}

static void replace_variable(struct strlist *env, const char *old, const char *name,
			     const char *value)
{
	for (size_t i = 0; i < env->count; i++) {
		if (text_equal(env->items[i], old)) {
			free(env->items[i]);
			env->items[i] = xasprintf("%s=%s", name, value);
		}
	}
}

static int make_scratch(struct sandbox *box, struct error *err)
{
	const char *const parents[] = { getenv("TMPDIR"), "/tmp", "/var/tmp", "/dev/shm" };
	bool has_tmpdir = false;

	for (size_t i = 0; i < ARRAY_LEN(parents) && !box->scratch; i++) {
		auto_free char *path = xasprintf("%s/heptad-home.XXXXXX", parents[i] ?: "");

		if (parents[i] && *parents[i] == '/' && mkdtemp(path))
			box->scratch = take_ptr(&path);
	}
	if (!box->scratch)
		return error_set(err, errno, "cannot make a private HOME in /tmp");
	/* If this is refused, so is the change of ids, which is where it will be explained. */
	if (box->id.host_uid != box->caller.uid &&
	    chown(box->scratch, box->id.host_uid, box->id.host_gid) < 0)
		chmod(box->scratch, 01733);
	replace_variable(&box->env, "HOME=" MEANING_HOME, "HOME", box->scratch);
	for (size_t i = 0; i < box->env.count; i++)
		has_tmpdir |= text_starts(box->env.items[i], "TMPDIR=");
	if (!has_tmpdir)
		strlist_addf(&box->env, "TMPDIR=%s", box->scratch);
	if (text_equal(box->workdir, MEANING_HOME)) {
		free(box->workdir);
		box->workdir = xstrdup(box->scratch);
	}
	return 0;
}

static int prepare_files(struct sandbox *box, struct error *err)
{
	char console[64];

	if (box->intent->isolation == ISOLATION_NONE)
		return 0;
	if (!(box->namespaces & CLONE_NEWNS))
		return make_scratch(box, err);
	bool named = box->terminal >= 0 && ttyname_r(box->terminal, console, sizeof(console)) == 0;
	if (view_plan(box, named ? console : NULL, err) < 0)
		return -1;
	if (box->caller.is_root && box->intent->grant_count && !call_is_fatal(SYS_open_tree, -1) &&
	    !call_is_fatal(SYS_mount_setattr, -1))
		view_open_as_root(box);
	return 0;
}

/* /dev/stdout opens a stream anew, which its mode forbids to another user. A pipe has no name, and
 * is reached only through a process that holds it, so opening its mode gives nothing away. */
static void share_streams(const struct sandbox *box)
{
	struct statfs fs;
	struct stat st;

	if (box->terminal >= 0 && fchown(box->terminal, box->id.host_uid, -1) < 0)
		return;
	for (int i = 0; i < 3; i++)
		if (fstatfs(box->streams[i], &fs) == 0 && fs.f_type == PIPEFS_MAGIC &&
		    fstat(box->streams[i], &st) == 0)
			fchmod(box->streams[i], (st.st_mode & 0777) | (i == 0 ? 0044 : 0022));
}

int sandbox_prepare(struct sandbox *box, struct assessment *refusal, struct error *err)
{
	const struct intent *intent = box->intent;
	auto_free char *cwd = getcwd(NULL, 0);

	/* The workload makes its cgroup namespace itself, once it is in its cgroup. */
	for (enum control control = 0; control < CONTROL_CGROUP_NAMESPACE; control++)
		if (meaning_wants(intent, control))
			box->namespaces |= namespace_kinds[control].flag;
	if (check_controls(box, refusal) < 0)
		return -1;
	/* Root's groups must go with its uid: if they cannot, the step fails. */
	box->drops_groups =
		box->id.host_uid != box->caller.uid ||
		(box->caller.is_root && intent->isolation != ISOLATION_NONE && may_set_groups());
	meaning_environment(intent, environ, &box->env);
	box->workdir = xstrdup(meaning_workdir(intent, cwd));
	if (prepare_files(box, err) < 0 || landlock_plan(box, refusal) < 0)
		return -1;

	struct call_policy policy = call_policy_of(intent, &box->caller);
	if (meaning_wants(intent, CONTROL_SECCOMP) && filter_for(&policy, &box->filter, err) < 0)
		return -1;
	if (box->request->argv && limits_create(intent, &box->limits, err) < 0)
		return -1;
	if (box->request->argv && box->id.host_uid != box->caller.uid)
		share_streams(box);

	void *shared = mmap(NULL, sizeof(*box->progress), PROT_READ | PROT_WRITE,
			    MAP_SHARED | MAP_ANONYMOUS, -1, 0);
	if (shared == MAP_FAILED)
		return error_set(err, errno, "cannot map memory for the sandbox");
	box->progress = shared;
	box->progress->waiver = CONTROL_COUNT;
	return 0;
}

void sandbox_free(struct sandbox *box)
{
	limits_remove(&box->limits);
	if (box->scratch)
		tree_remove(AT_FDCWD, box->scratch);
	if (box->progress)
		munmap(box->progress, sizeof(*box->progress));
	view_free(&box->view);
	landlock_free(&box->landlock);
	filter_free(&box->filter);
	strlist_free(&box->env);
	free(box->workdir);
	free(box->scratch);
	fd_close(&box->channel);
	fd_close(&box->gate);
}
