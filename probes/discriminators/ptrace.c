// SPDX-License-Identifier: 0BSD
/* The ptrace access check (ptrace(2), "Ptrace access mode checking"), which also guards /proc/PID.
 */
#include <fcntl.h>
#include <inttypes.h>
#include <linux/capability.h>
#include <string.h>
#include <sys/ptrace.h>

#include "base/alloc.h"
#include "base/text.h"
#include "probes/discriminators/discriminator.h"

static const char yama[] = "kernel.yama.ptrace_scope";

static bool reads_guarded_file(const struct scene *scene)
{
	static const char guarded[] =
		"exe cwd root fd fdinfo ns mem maps smaps smaps_rollup numa_maps pagemap map_files environ auxv io stack syscall personality";
	auto_strlist struct strlist parts = { 0 };

	if (!scene->place.process || !scene->place.path)
		return false;
	strlist_split(&parts, scene->place.path, "/");
	for (size_t i = 0; i < parts.count; i++)
		if (text_among(parts.items[i], guarded))
			return true;
	return false;
}

/* The other process, 0 if the attempt names none, or -1 if the check has no part in it. */
static pid_t target_of(const struct scene *scene, bool *attaches, int *errnum)
{
	const uint64_t *args = scene->attempt.args;

	*attaches = true;
	*errnum = EPERM;
	if (scene_is(scene, "ptrace"))
		return args[0] == PTRACE_ATTACH || args[0] == PTRACE_SEIZE ||
				       args[0] == PTRACE_TRACEME
			       ? (pid_t)args[1]
			       : -1;
	if (scene_is(scene, "process_vm_readv process_vm_writev kcmp get_robust_list"))
		return (pid_t)args[0];
	if (scene_is(scene, "pidfd_getfd"))
		return 0;
	if (!reads_guarded_file(scene))
		return -1;
	*attaches = text_ends(scene->place.path, "/mem");
	*errnum = EACCES;
	return scene->place.process;
}

static bool ids_differ(const struct status *caller, const struct status *target)
{
	for (int kind = ID_REAL; kind <= ID_SAVED; kind++)
		if (target->uid[kind] != caller->uid[ID_REAL] ||
		    target->gid[kind] != caller->gid[ID_REAL])
			return true;
	return false;
}

/* The kernel gives the files of a process that is not dumpable to root. */
static bool is_undumpable(int pid_dir, const struct status *target)
{
	struct stat file;

	return fstatat(pid_dir, "status", &file, 0) == 0 &&
	       file.st_uid != target->uid[ID_EFFECTIVE];
}

static bool entered_landlock(const struct actor *actor)
{
	const struct layer *layer = actor->layers;

	while (layer && layer->filter.count)
		layer = layer->older;
	return layer;
}

static void ptrace_denied(const struct scene *scene, struct verdict *out)
{
	const struct actor *actor = &scene->actor;
	auto_status struct status target = { 0 };
	bool attaches;
	int errnum;
	pid_t pid = target_of(scene, &attaches, &errnum);

	if (pid < 0)
		return;

	/* The actor's own /proc numbers processes as the actor does. */
	auto_free char *folder = xasprintf("proc/%d", pid);
	auto_close int dir = openat(actor->root, folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	bool known = pid && status_read(dir, &target, NULL) == 0,
	     privileged = actor_has(actor, CAP_SYS_PTRACE);
	int64_t scope = attaches ? actor_sysctl(actor, yama, 0) : 0;

	if (known && target.tgid == actor->status.tgid && !attaches)
		return;
	if (known && scene_is(scene, "ptrace") && target.tracer_pid)
		verdict_set(out, WALL_MEASURED, errnum,
			    "process %d is traced already, by process %d", pid, target.tracer_pid);
	else if (known && !privileged && ids_differ(&actor->status, &target))
		verdict_set(out, WALL_MEASURED, errnum,
			    "process %d runs as %u:%u, and CAP_SYS_PTRACE is not held", pid,
			    target.uid[ID_EFFECTIVE], target.gid[ID_EFFECTIVE]);
	else if (known && !privileged && is_undumpable(dir, &target))
		verdict_set(out, WALL_MEASURED, errnum,
			    "process %d is not dumpable, and CAP_SYS_PTRACE is not held", pid);
	else if (known && !privileged &&
		 target.caps[CAPS_PERMITTED] & ~actor->status.caps[CAPS_PERMITTED])
		verdict_set(
			out, WALL_DEDUCED, errnum,
			"process %d has capabilities that the caller lacks, and CAP_SYS_PTRACE is not held",
			pid);
	else if (scope >= 3 || (scope > 0 && !privileged))
		verdict_set(out, scope == 1 ? WALL_DEDUCED : WALL_MEASURED, errnum,
			    "%s = %" PRId64 ": %s", yama, scope,
			    scope == 1	 ? "only an ancestor may attach"
			    : scope == 2 ? "attaching takes CAP_SYS_PTRACE"
					 : "nobody may attach");
	else if (entered_landlock(actor))
		verdict_set(
			out, WALL_DEDUCED, errnum,
			"the caller entered a Landlock domain, and cannot reach processes outside it");
	else
		verdict_set(
			out, WALL_SUSPECTED, errnum,
			"the check also refuses a second tracer, a process that is not dumpable, and one in an outer user namespace or Landlock domain");
	if (out->wall >= WALL_DEDUCED && strstr(out->evidence.items[0], yama))
		verdict_sysctl(out, yama, scope, 0);
	if (!privileged)
		verdict_detail(out, DETAIL_CAP, "CAP_SYS_PTRACE");
	if (pid)
		verdict_detail(out, DETAIL_PID, "%d", pid);
	verdict_place(out, scene, &scene->place, NULL);
}

const struct discriminator ptrace_discriminators[] = {
	{ .name = "ptrace-denied", .ask = ptrace_denied },
	{ 0 },
};
