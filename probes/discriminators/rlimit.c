// SPDX-License-Identifier: 0BSD
/* Resource limits: one row for each, saying when it binds and how much of it is in use. */
#include <dirent.h>
#include <fcntl.h>
#include <inttypes.h>
#include <linux/capability.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/param.h>

#include "base/alloc.h"
#include "base/file.h"
#include "base/text.h"
#include "probes/discriminators/discriminator.h"
#include "probes/discriminators/need.h"

#define ARG(n) (scene->attempt.args[n])

enum { USUAL_STACK = 8 << 20, STACK_SLACK = 64 << 10, NICE_CEILING = 20, FEW_TASKS = 1024 };
enum { USUAL_LOCKED = 8 << 20, VAST_BITS = 36, ADDRESS_BITS = 47 };

/* What a row found. Its wall stays WALL_UNKNOWN if the limit has no bearing on the attempt. */
struct pressure {
	enum wall wall;
	int errnum;
	uint64_t needed; /* in use plus asked for; 0 if that is not known */
};

/* The limit binds if `needed` is past it. After the fact that is unknown, and the errno has to do.
 */
static struct pressure against(const struct scene *scene, uint64_t needed, rlim_t limit, int errnum)
{
	if (needed > limit)
		return (struct pressure){ wall_if_live(scene), errnum, needed };
	return (struct pressure){ scene->reported ? WALL_SUSPECTED : WALL_ABSENT, errnum,
				  scene->reported ? 0 : needed };
}

static bool is_exempt(const struct scene *scene, int cap)
{
	return scene->actor.initial_userns && actor_has(&scene->actor, cap);
}

static struct pressure descriptors(const struct scene *scene, rlim_t limit)
{
	int errnum = scene->attempt.errnum;
	uint64_t used = 0, fd;

	if (scene_failed(scene, "dup2 dup3", EBADF) && (uint32_t)ARG(1) >= limit &&
	    (int)ARG(1) >= 0)
		return against(scene, ARG(1) + 1, limit, EBADF);
	if (scene_failed(scene, "fcntl", EINVAL) &&
	    (ARG(1) == F_DUPFD || ARG(1) == F_DUPFD_CLOEXEC))
		return against(scene, ARG(2) + 1, limit, EINVAL);
	if (scene_failed(scene, "poll ppoll", EINVAL))
		return against(scene, ARG(1), limit, EINVAL);
	if (errnum != EMFILE && errnum != ETOOMANYREFS)
		return (struct pressure){ 0 };

	int folder = openat(scene->actor.dir, "fd", O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	DIR *list = folder < 0 ? NULL : fdopendir(folder);
	if (!list || errnum == ETOOMANYREFS) {
		if (list)
			closedir(list);
		return (struct pressure){ WALL_DEDUCED, errnum, 0 };
	}
	for (struct dirent *entry; (entry = readdir(list));)
		used += text_to_u64(entry->d_name, &fd) && fd < limit;
	closedir(list);

	struct pressure found = against(
		scene, used + (scene_is(scene, "pipe pipe2 socketpair") ? 2 : 1), limit, EMFILE);
	/* Another thread may have closed some since. Only a few calls have a second meaning for
	 * EMFILE. */
	if (found.wall != WALL_MEASURED &&
	    !scene_is(scene, "inotify_init inotify_init1 fanotify_init mq_open"))
		found.wall = WALL_DEDUCED;
	return found;
}

static struct pressure file_size(const struct scene *scene, rlim_t limit)
{
	const struct attempt *attempt = &scene->attempt;
	uint64_t size = scene->place.object.size, wanted = 0;

	if (attempt->errnum != EFBIG && attempt->signo != SIGXFSZ && !attempt->short_write)
		return (struct pressure){ 0 };
	if (scene->reported && !scene->place.object.exists)
		return (struct pressure){ WALL_INDICATED, 0, 0 };
	if (scene_is(scene, "truncate ftruncate"))
		wanted = ARG(1);
	else if (scene_is(scene, "fallocate"))
		wanted = ARG(2) + ARG(3);
	else if (scene_is(scene, "pwrite64"))
		wanted = ARG(3) + ARG(2);
	if (MAX(wanted, size + 1) > limit || attempt->short_write)
		return against(scene, MAX(wanted, size + 1), limit, 0);
	return (struct pressure){ WALL_DEDUCED, 0, 0 };
}

static struct pressure memory(const struct scene *scene, rlim_t limit, uint64_t used, bool counts)
{
	uint64_t asked = scene_is(scene, "mremap") ? ARG(2) - MIN(ARG(1), ARG(2)) : ARG(1);

	if (scene->attempt.errnum != ENOMEM || !counts)
		return (struct pressure){ 0 };
	/* So vast a request may well fail without a limit, and past the address space it must. */
	if (scene->effect == EFFECT_MAP && asked >> VAST_BITS)
		return (struct pressure){ asked >> ADDRESS_BITS || used + asked <= limit
						  ? WALL_ABSENT
						  : WALL_INDICATED,
					  ENOMEM, used + asked };
	if (scene->effect == EFFECT_MAP || scene->reported)
		return against(scene, scene->reported ? 0 : used + (asked + 4095) / 4096 * 4096,
			       limit, ENOMEM);
	return (struct pressure){ scene->effect == EFFECT_EXEC || scene_is(scene, "shmat")
					  ? WALL_SUSPECTED
					  : WALL_UNKNOWN,
				  ENOMEM, 0 };
}

static struct pressure address_space(const struct scene *scene, rlim_t limit)
{
	uint64_t used = scene->actor.status.vm_size;

	if (scene->attempt.signo == SIGSEGV && !scene->reported && used + STACK_SLACK > limit)
		return (struct pressure){ WALL_INDICATED, 0, used };
	return memory(scene, limit, used, !scene_is(scene, "mprotect pkey_mprotect"));
}

static struct pressure data(const struct scene *scene, rlim_t limit)
{
	bool private_writable = !scene_is(scene, "mmap mmap2") ||
				(ARG(2) & PROT_WRITE && !(scene->flags & MAP_SHARED));

	return memory(scene, limit, scene->actor.status.vm_data,
		      scene->reported || private_writable);
}

/* The end of the main thread's stack, from which it grows down; or 0. */
static uint64_t stack_top(const struct actor *actor)
{
	auto_strbuf struct strbuf maps = { 0 };
	char *line = file_read(actor->dir, "maps", 64 * MIB, &maps, NULL) < 0
			     ? NULL
			     : strstr(maps.data, " [stack]\n");

	while (line && line > maps.data && line[-1] != '\n')
		line--;
	const char *dash = line ? strchr(line, '-') : NULL;
	return dash ? strtoull(dash + 1, NULL, 16) : 0;
}

static struct pressure stack(const struct scene *scene, rlim_t limit)
{
	uint64_t fault = (uintptr_t)scene->signal.si_addr;

	if (scene->effect == EFFECT_EXEC && scene->attempt.errnum == E2BIG && limit < USUAL_STACK)
		return (struct pressure){ WALL_INDICATED, E2BIG, 0 };
	if (scene->attempt.signo != SIGSEGV)
		return (struct pressure){ 0 };
	if (scene->reported)
		return (struct pressure){ limit < USUAL_STACK ? WALL_SUSPECTED : WALL_ABSENT, 0,
					  0 };

	/* A large frame can land well past the limit; the kernel keeps 128 MiB below it free. */
	uint64_t top = stack_top(&scene->actor), depth = top - fault;
	if (scene->signal.si_code != SEGV_MAPERR || fault >= top || depth <= limit ||
	    depth > limit + 120 * MIB)
		return (struct pressure){ WALL_ABSENT, 0, 0 };
	/* Endless recursion would end so at any limit. */
	return (struct pressure){ WALL_INDICATED, 0, depth };
}

static struct pressure cpu_time(const struct scene *scene, rlim_t limit)
{
	unsigned long long user = 0, system = 0;
	char stat[1024];

	if (scene->attempt.signo == SIGXCPU)
		return (struct pressure){ scene->reported		       ? WALL_INDICATED
					  : scene->signal.si_code == SI_KERNEL ? WALL_MEASURED
									       : WALL_ABSENT,
					  0, 0 };
	if (scene->attempt.signo != SIGKILL)
		return (struct pressure){ 0 };
	if (scene->reported)
		return (struct pressure){ scene->actor.limits.of[RLIMIT_CPU].rlim_max ==
							  RLIM_INFINITY
						  ? WALL_ABSENT
						  : WALL_INDICATED,
					  0, 0 };

	/* The folder of any thread, reached by its own number, gives the whole process's times. */
	file_read_line(scene->actor.dir, "stat", stat, sizeof(stat));
	const char *fields = strrchr(stat, ')');
	if (fields)
		sscanf(fields, ") %*c %*d %*d %*d %*d %*d %*u %*u %*u %*u %*u %llu %llu", &user,
		       &system);

	/* The limit is checked against ticks, and these times are scaled, so they differ a little.
	 */
	uint64_t seconds = (user + system) * 5 / 4 / sysconf(_SC_CLK_TCK);
	struct pressure found = against(scene, seconds + 1,
					MAX(limit, scene->actor.limits.of[RLIMIT_CPU].rlim_max), 0);
	found.needed = 0;
	return found;
}

static struct pressure realtime_time(const struct scene *scene, UNUSED rlim_t limit)
{
	return (struct pressure){ scene->attempt.signo == SIGXCPU ? WALL_INDICATED : WALL_UNKNOWN,
				  0, 0 };
}

static uint64_t tasks_of(uint32_t uid)
{
	DIR *proc = opendir("/proc");
	uint64_t count = 0, pid;

	for (struct dirent *entry; proc && (entry = readdir(proc));) {
		auto_close int dir =
			text_to_u64(entry->d_name, &pid) ? pid_dir_open((pid_t)pid, NULL) : -1;
		auto_status struct status status = { 0 };

		if (dir >= 0 && status_read(dir, &status, NULL) == 0 && status.uid[ID_REAL] == uid)
			count += MAX(status.threads, 1);
	}
	if (proc)
		closedir(proc);
	return count;
}

static struct pressure tasks(const struct scene *scene, rlim_t limit)
{
	const struct actor *actor = &scene->actor;
	uint32_t uid = actor->status.uid[ID_REAL], outer = uid;

	if ((scene->effect != EFFECT_FORK && scene->effect != EFFECT_EXEC) ||
	    scene->attempt.errnum != EAGAIN)
		return (struct pressure){ 0 };
	if (actor->shares[NAMESPACE_USER])
		idmap_to_outside(&actor->uids, uid, &outer);
	if (outer == 0 || is_exempt(scene, CAP_SYS_ADMIN) || is_exempt(scene, CAP_SYS_RESOURCE))
		return (struct pressure){ WALL_ABSENT, EAGAIN, 0 };

	/* The user's tasks in other PID namespaces count too, and are out of sight. */
	struct pressure found = against(scene, tasks_of(uid) + 1, limit, EAGAIN);
	if (found.wall <= WALL_SUSPECTED)
		found.wall = scene->reported && limit < FEW_TASKS ? WALL_INDICATED : WALL_SUSPECTED;
	return found;
}

static struct pressure locked_memory(const struct scene *scene, rlim_t limit)
{
	const struct status *status = &scene->actor.status;
	int errnum = scene->attempt.errnum, answer = limit ? ENOMEM : EPERM;

	if (is_exempt(scene, CAP_IPC_LOCK))
		return (struct pressure){ 0 };
	/* With no size to go by, only a limit that was lowered points here. */
	if (scene->reported && !ARG(1) && limit >= USUAL_LOCKED)
		return (struct pressure){ 0 };
	if (scene_is(scene, "mlock mlock2 mlockall"))
		return against(scene,
			       scene_is(scene, "mlockall") ? status->vm_size
							   : status->vm_locked + ARG(1),
			       limit, answer);
	if (scene->effect == EFFECT_MAP &&
	    (errnum == EAGAIN || (errnum == EPERM && !limit && scene->flags & MAP_LOCKED)))
		return against(scene, status->vm_locked + ARG(1), limit, errnum);
	if (scene_is(scene, "shmctl io_uring_setup io_uring_register") && errnum == answer)
		return (struct pressure){ WALL_SUSPECTED, errnum, 0 };
	return (struct pressure){ 0 };
}

/* These two limits are 0 unless someone raises them, so for root the capability is the usual
 * remedy. */
static struct pressure priority(const struct scene *scene, uint64_t needed, rlim_t limit,
				int errnum)
{
	if (is_exempt(scene, CAP_SYS_NICE) || needed <= limit)
		return (struct pressure){ WALL_ABSENT, errnum, needed };
	return (struct pressure){ limit ? WALL_MEASURED : WALL_INDICATED, errnum, needed };
}

static struct pressure niceness(const struct scene *scene, rlim_t limit)
{
	if (!scene_failed(scene, "setpriority", EACCES))
		return (struct pressure){ 0 };
	return priority(scene, NICE_CEILING - MIN(MAX((int)ARG(2), -NICE_CEILING), NICE_CEILING),
			limit, EACCES);
}

static struct pressure realtime(const struct scene *scene, rlim_t limit)
{
	unsigned wanted = need_realtime_priority(scene);

	return wanted ? priority(scene, wanted, limit, EPERM) : (struct pressure){ 0 };
}

static struct pressure queue_bytes(const struct scene *scene, UNUSED rlim_t limit)
{
	return (struct pressure){ scene_failed(scene, "mq_open", EMFILE) ? WALL_DEDUCED
									 : WALL_UNKNOWN,
				  EMFILE, 0 };
}

static struct pressure pending_signals(const struct scene *scene, UNUSED rlim_t limit)
{
	bool fits = scene_failed(
		scene,
		"timer_create rt_sigqueueinfo rt_tgsigqueueinfo tgkill tkill pidfd_send_signal",
		EAGAIN);

	return (struct pressure){ fits ? WALL_DEDUCED : WALL_UNKNOWN, EAGAIN, 0 };
}

static const struct {
	int resource;
	struct pressure (*measure)(const struct scene *scene, rlim_t limit);
} rows[] = {
	{ RLIMIT_NOFILE, descriptors },
	{ RLIMIT_FSIZE, file_size },
	{ RLIMIT_AS, address_space },
	{ RLIMIT_DATA, data },
	{ RLIMIT_STACK, stack },
	{ RLIMIT_CPU, cpu_time },
	{ RLIMIT_RTTIME, realtime_time },
	{ RLIMIT_NPROC, tasks },
	{ RLIMIT_MEMLOCK, locked_memory },
	{ RLIMIT_NICE, niceness },
	{ RLIMIT_RTPRIO, realtime },
	{ RLIMIT_MSGQUEUE, queue_bytes },
	{ RLIMIT_SIGPENDING, pending_signals },
};

static void describe(const struct scene *scene, int resource, struct pressure found,
		     struct verdict *out)
{
	const struct rlimit *limit = &scene->actor.limits.of[resource];
	auto_free char *soft = rlimit_format(resource, limit->rlim_cur);
	auto_free char *hard = rlimit_format(resource, limit->rlim_max);
	auto_free char *needed = rlimit_format(resource, found.needed);
	bool is_priority = resource == RLIMIT_NICE || resource == RLIMIT_RTPRIO;
	uint64_t base = MAX(MAX(found.needed, limit->rlim_cur), 1);

	verdict_set(out, found.wall, found.errnum, "%s is %s (hard: %s)%s%s", rlimit_name(resource),
		    soft, hard, found.needed ? ", and this needed " : "",
		    found.needed ? needed : "");
	verdict_detail(out, DETAIL_LIMIT, "%s", rlimit_name(resource));
	verdict_detail(out, DETAIL_VALUE, "%s", soft);
	verdict_detail(out, DETAIL_WHERE, "/proc/%d/limits", scene->actor.status.tgid);
	verdict_detail(out, DETAIL_WANT, "%" PRIu64,
		       is_priority || base > UINT64_MAX / 4 ? base : base * 4);
	if (found.needed)
		verdict_detail(out, DETAIL_USE, "%s", needed);
}

static void rlimit(const struct scene *scene, struct verdict *out)
{
	int resource = need_raised_limit(scene);

	if (resource >= 0 && !is_exempt(scene, CAP_SYS_RESOURCE)) {
		uint64_t asked = MAX(scene->attempt.pointed[0], scene->attempt.pointed[1]);

		describe(scene, resource,
			 (struct pressure){ WALL_INDICATED,
					    scene->attempt.errnum == EINVAL ? EINVAL : EPERM,
					    asked },
			 out);
		return;
	}
	for (size_t i = 0; i < ARRAY_LEN(rows); i++) {
		rlim_t limit = scene->actor.limits.of[rows[i].resource].rlim_cur;
		struct pressure found = rows[i].measure(scene, limit);

		if (found.wall && limit == RLIM_INFINITY)
			found = (struct pressure){ .wall = WALL_ABSENT };
		if (found.wall > out->wall)
			describe(scene, rows[i].resource, found, out);
	}
}

const struct discriminator rlimit_discriminators[] = {
	{ .name = "rlimit", .ask = rlimit },
	{ 0 },
};
