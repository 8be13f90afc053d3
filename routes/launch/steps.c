// SPDX-License-Identifier: 0BSD
/* What happens between clone and execve, in order. */
#include <fcntl.h>
#include <grp.h>
#include <sched.h>
#include <signal.h>
#include <string.h>
#include <sys/capability.h>
#include <sys/ioctl.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/wait.h>

#include "base/alloc.h"
#include "base/names.h"
#include "base/text.h"
#include "probes/net.h"
#include "routes/launch/sandbox.h"

int step_failed(const struct sandbox *box, const char *call, const char *object)
{
	box->progress->errnum = errno;
	box->progress->call = call;
	text_copy(box->progress->object, sizeof(box->progress->object), object ?: "");
	return -1;
}

static int check(const struct sandbox *box, long result, const char *call, const char *object)
{
	return result < 0 ? step_failed(box, call, object) : 0;
}

static int pass_gate(const struct sandbox *box)
{
	char byte;

	errno = EPIPE;
	return read(box->gate, &byte, 1) == 1 ? 0 : step_failed(box, "read", "supervisor");
}

static int raise_loopback(const struct sandbox *box)
{
	return check(box, net_loopback_up(), "RTM_NEWLINK", "lo");
}

static int lock_mounts(const struct sandbox *box)
{
	bool could_undo = meaning_caps(box->intent) & (1ULL << CAP_SYS_ADMIN);

	return could_undo && (box->namespaces & CLONE_NEWUSER) ? view_lock(box) : 0;
}

/* The init leads the session. If the workload did, its process group would be an orphan, and the
 * kernel does not stop those for Ctrl-Z. */
static int start_session(const struct sandbox *box)
{
	if (setsid() < 0)
		return step_failed(box, "setsid", NULL);
	return box->terminal < 0
		       ? 0
		       : check(box, ioctl(box->terminal, TIOCSCTTY, 0), "ioctl", "TIOCSCTTY");
}

/* The init has a copy of the caller's environment, and is outside the filter. */
static int guard_init(const struct sandbox *box)
{
	if (prctl(PR_SET_DUMPABLE, 0) < 0 || prctl(PR_SET_CHILD_SUBREAPER, 1) < 0)
		return step_failed(box, "prctl", NULL);
	/* With a PID namespace its death is everyone's. Without, it must live to kill them. */
	return check(box,
		     prctl(PR_SET_PDEATHSIG, box->namespaces & CLONE_NEWPID ? SIGKILL : SIGHUP),
		     "prctl", "PR_SET_PDEATHSIG");
}

/* With no offsets a time namespace isolates nothing, so it is no control, and may be missing. */
static int separate_clocks(UNUSED const struct sandbox *box)
{
	unshare(CLONE_NEWTIME);
	return 0;
}

static int join_cgroups(const struct sandbox *box)
{
	return check(box, limits_join(&box->limits), "write", "cgroup.procs");
}

static int hide_cgroups(const struct sandbox *box)
{
	return check(box, unshare(CLONE_NEWCGROUP), "unshare", "CLONE_NEWCGROUP");
}

static int enter_foreground(const struct sandbox *box)
{
	if (setpgid(0, 0) < 0)
		return step_failed(box, "setpgid", NULL);
	if (box->terminal < 0)
		return 0;
	signal(SIGTTOU, SIG_IGN);
	int result = check(box, tcsetpgrp(box->terminal, getpid()), "ioctl", "TIOCSPGRP");
	signal(SIGTTOU, SIG_DFL);
	return result;
}

static int keep_open(const struct sandbox *box, const struct numbers *fds)
{
	for (size_t i = 0; i < fds->count; i++)
		if (fcntl(fds->items[i], F_SETFD, 0) < 0)
			return step_failed(box, "fcntl", "F_SETFD");
	return 0;
}

static int arrange_descriptors(const struct sandbox *box)
{
	int copies[3];

	/* Copies first, since one stream may sit on another's number. */
	for (int fd = 0; fd < 3; fd++)
		copies[fd] = fcntl(box->streams[fd], F_DUPFD_CLOEXEC, 3);
	for (int fd = 0; fd < 3; fd++)
		if (dup2(copies[fd], fd) < 0 || close(copies[fd]) < 0)
			return step_failed(box, "dup2", NULL);
	if (close_range(3, ~0U, CLOSE_RANGE_CLOEXEC) < 0)
		for (long fd = 3, end = sysconf(_SC_OPEN_MAX); fd < end; fd++)
			fcntl((int)fd, F_SETFD, FD_CLOEXEC);
	return keep_open(box, &box->intent->keep_fds) < 0
		       ? -1
		       : keep_open(box, &box->request->extra_fds);
}

static int change_root(const struct sandbox *box)
{
	const char *root = box->intent->root;

	if (!root || box->intent->isolation != ISOLATION_NONE)
		return 0;
	return check(box, chdir(root) < 0 ? -1 : chroot("."), "chroot", root);
}

static int drop_bounding_set(const struct sandbox *box)
{
	uint64_t keep = meaning_caps(box->intent);
	bool required = meaning_wants(box->intent, CONTROL_BOUNDING_SET);

	if (intent_waives(box->intent, CONTROL_BOUNDING_SET))
		return 0;
	for (int cap = 0; cap < cap_max_bits(); cap++)
		if (!(keep >> cap & 1) && cap_drop_bound(cap) < 0)
			return required ? step_failed(box, "prctl", "PR_CAPBSET_DROP") : 0;
	return 0;
}

int step_become_user(const struct sandbox *box)
{
	const struct identity *id = &box->id;

	if (box->drops_groups && setgroups(0, NULL) < 0)
		return step_failed(box, "setgroups", NULL);
	if (prctl(PR_SET_KEEPCAPS, 1) < 0 || setresgid(id->gid, id->gid, id->gid) < 0)
		return step_failed(box, "setresgid", NULL);
	if (setresuid(id->uid, id->uid, id->uid) < 0)
		return step_failed(box, "setresuid", NULL);
	if (box->intent->isolation == ISOLATION_NONE)
		return 0;

	cap_t caps = cap_get_proc();
	int raised =
		caps && cap_fill(caps, CAP_EFFECTIVE, CAP_PERMITTED) == 0 ? cap_set_proc(caps) : -1;
	cap_free(caps);
	return check(box, raised, "capset", NULL);
}

/* Ambient capabilities are the only ones that survive execve for a uid other than 0. */
static int set_capabilities(const struct sandbox *box)
{
	uint64_t keep = meaning_caps(box->intent);
	cap_t caps = cap_init();

	for (cap_value_t cap = 0; cap < cap_max_bits(); cap++)
		if (keep >> cap & 1)
			cap_set_flag(caps, CAP_PERMITTED, 1, &cap, CAP_SET);
	cap_fill(caps, CAP_EFFECTIVE, CAP_PERMITTED);
	cap_fill(caps, CAP_INHERITABLE, CAP_PERMITTED);
	int result = check(box, cap_set_proc(caps), "capset", NULL);
	cap_free(caps);
	for (cap_value_t cap = 0; result == 0 && cap < cap_max_bits(); cap++)
		if (keep >> cap & 1)
			result = check(box, cap_set_ambient(cap, CAP_SET), "prctl",
				       "PR_CAP_AMBIENT");
	return result;
}

static bool is_idmapped(const struct view *view, const char *path)
{
	for (size_t i = 0; i < view->count; i++)
		if (view->pieces[i].idmapped && text_equal(view->pieces[i].target, path))
			return true;
	return false;
}

/* Without an id map, root's workload has only what nobody has. That may be enough. */
static int check_grants(const struct sandbox *box)
{
	for (size_t i = 0; box->id.stands_in && i < box->intent->grant_count; i++) {
		const struct grant *grant = &box->intent->grants[i];

		if (!is_idmapped(&box->view, grant->path) &&
		    access(grant->path, grant->kind == GRANT_RO ? R_OK : W_OK) < 0 &&
		    errno != EROFS)
			return step_failed(box, "access as nobody, with no id-mapped mount",
					   grant->path);
	}
	return 0;
}

static int change_directory(const struct sandbox *box)
{
	return check(box, chdir(box->workdir), "chdir", box->workdir);
}

static int check_program(const struct sandbox *box)
{
	return box->intent->isolation == ISOLATION_NONE ? program_check(box) : 0;
}

static int follow_parent(const struct sandbox *box)
{
	return check(box, prctl(PR_SET_PDEATHSIG, SIGKILL), "prctl", "PR_SET_PDEATHSIG");
}

static int forbid_new_privileges(const struct sandbox *box)
{
	return check(box, prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0), "prctl", "PR_SET_NO_NEW_PRIVS");
}

static bool has_hooks(const struct sandbox *box)
{
	return box->request->before_exec || box->request->at_exec;
}

/* Under Yama only an ancestor may trace, unless the tracee says otherwise. */
static int admit_tracer(const struct sandbox *box)
{
	if (has_hooks(box)) {
		prctl(PR_SET_DUMPABLE, 1);
		prctl(PR_SET_PTRACER, PR_SET_PTRACER_ANY);
	}
	return 0;
}

static int load_filter(const struct sandbox *box)
{
	return check(box, filter_load(&box->filter), "seccomp", "SECCOMP_SET_MODE_FILTER");
}

static int wait_for_hooks(const struct sandbox *box)
{
	struct notice held = { .kind = NOTICE_HELD };

	if (!has_hooks(box))
		return 0;
	return write(box->channel, &held, sizeof(held)) < 0
		       ? step_failed(box, "write", "supervisor")
		       : pass_gate(box);
}

enum { ALWAYS = CONTROL_COUNT, IF_ISOLATED };

/* clang-format off */
static const struct step {
	bool in_workload;
	int when; /* the control that it belongs to, and whose waiver skips it */
	int (*take)(const struct sandbox *box);
	const char *asked;
} steps[] = {
	{ false, CONTROL_USER_NAMESPACE, pass_gate, "id maps" },
	{ false, CONTROL_NET_NAMESPACE, raise_loopback, "loopback" },
	{ false, CONTROL_MOUNT_NAMESPACE, view_build, "mounts of its own" },
	{ false, CONTROL_MOUNT_NAMESPACE, lock_mounts, "mounts that it cannot undo" },
	{ false, CONTROL_CGROUP_NAMESPACE, separate_clocks, "a time namespace" },
	{ false, ALWAYS, start_session, "a session of its own" },
	/* After the mounts, which change the init's ids, and so clear its parent-death signal. */
	{ false, ALWAYS, guard_init, "an init" },

	/* Limits bind the workload alone, and the namespace's root is the cgroup that it is in. */
	{ true, ALWAYS, join_cgroups, "resource limits" },
	{ true, CONTROL_CGROUP_NAMESPACE, hide_cgroups, "a cgroup namespace" },
	{ true, ALWAYS, enter_foreground, "job control" },
	{ true, ALWAYS, arrange_descriptors, "only its own descriptors" },
	{ true, ALWAYS, change_root, "another root" },
	/* Each of these three needs a capability that the next takes away. */
	{ true, IF_ISOLATED, drop_bounding_set, "an empty bounding set" },
	{ true, ALWAYS, step_become_user, "its user and group" },
	{ true, IF_ISOLATED, set_capabilities, "only the capabilities asked for" },
	/* With no privilege left, these find what the program will find. */
	{ true, CONTROL_ROOT_FILES, check_grants, "grants that work without root's power" },
	{ true, ALWAYS, change_directory, "its working directory" },
	{ true, ALWAYS, check_program, "a program that can start in that root" },
	{ true, ALWAYS, follow_parent, "an end when heptad ends" },
	/* Landlock and seccomp both demand it. */
	{ true, IF_ISOLATED, forbid_new_privileges, "no_new_privs" },
	{ true, IF_ISOLATED, landlock_apply, "Landlock" },
	{ true, ALWAYS, admit_tracer, "a tracer" },
	/* Last, so that it need not allow any of the above. */
	{ true, CONTROL_SECCOMP, load_filter, "a seccomp filter" },
	{ true, ALWAYS, wait_for_hooks, "a pause before it starts" },
};
/* clang-format on */

static bool applies(const struct step *step, const struct intent *intent)
{
	if (step->when == IF_ISOLATED)
		return intent->isolation != ISOLATION_NONE;
	return step->when == ALWAYS || meaning_wants(intent, step->when);
}

void steps_take(const struct sandbox *box, bool in_workload)
{
	for (size_t i = 0; i < ARRAY_LEN(steps); i++) {
		if (steps[i].in_workload != in_workload || !applies(&steps[i], box->intent))
			continue;
		box->progress->step = i;
		box->progress->waiver = CONTROL_COUNT;
		if (steps[i].take(box) < 0) {
			box->progress->failed = true;
			_exit(125);
		}
	}
}

static enum control waiver_for(const struct sandbox *box, const struct step *step)
{
	if (box->progress->waiver < CONTROL_COUNT)
		return box->progress->waiver;
	if (step->take == step_become_user && box->id.stands_in)
		return CONTROL_ROOT_FILES;
	if (step->take == landlock_apply)
		return CONTROL_LANDLOCK;
	if (step->take == drop_bounding_set)
		return CONTROL_BOUNDING_SET;
	return step->when < CONTROL_COUNT ? step->when : CONTROL_COUNT;
}

void steps_explain(const struct sandbox *box, int status, struct assessment *refusal)
{
	const struct progress *progress = box->progress;
	const struct step *step = &steps[progress->step];
	enum control waiver = waiver_for(box, step);
	struct obstacle obstacle = { .asked = (char *)step->asked };
	auto_free char *words = NULL;

	if (progress->failed) {
		obstacle.operation = words = xasprintf("%s(%s)", progress->call, progress->object);
		obstacle.errnum = progress->errnum;
	} else {
		int signo = WIFSIGNALED(status) ? WTERMSIG(status) : SIGKILL;

		obstacle.detail = words = xasprintf("killed by %s", signal_name(signo));
		obstacle.cause = signo == SIGSYS ? "seccomp-kill" : NULL;
		if (signo != SIGSYS)
			waiver = CONTROL_COUNT;
	}
	if (limits_fired(&box->limits) == LIMIT_MEMORY) {
		obstacle.asked = "room to start in";
		obstacle.cause = "cgroup-memory";
		obstacle.remedy = "raise --memory";
	}
	if (step->take == check_program) {
		obstacle.cause = "interpreter-missing";
		obstacle.remedy = "copy that file into the root, or use a static program";
	}
	if (step->take == change_directory)
		obstacle.remedy = "--workdir DIR, for a folder that it can enter";
	if (step->take == check_grants) {
		obstacle.cause = "file-mode";
		obstacle.remedy = "--user UID, for a user who can use that path";
	}
	obstacle.waiver = waiver < CONTROL_COUNT ? (char *)control_name(waiver) : NULL;
	assessment_refuse(refusal, &obstacle);
}
