// SPDX-License-Identifier: 0BSD
/* Reads seccomp filters back with PTRACE_SECCOMP_GET_FILTER. A child does the tracing, since a task
 * that never stops can be let go of only by its tracer's exit. */
#include "probes/state/filters.h"

#include <fcntl.h>
#include <linux/capability.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/ptrace.h>
#include <sys/time.h>
#include <sys/wait.h>

#include "base/alloc.h"
#include "base/child.h"
#include "base/index.h"
#include "probes/state/namespaces.h"
#include "probes/state/processes.h"

enum {
	STORE_STEPS = 1 << 20,
	/* Tasks are stopped this many at a time, so that they get their turns on the CPU together.
	 */
	BATCH = 32,
	STOP_DEADLINE_S = 2,
	MOST_TIMEOUTS = 2,
};

/* A stack is stored as its programs, oldest first, each after a step whose `k` is its length. */
struct answer {
	size_t at, len;
	int errnum;
};

struct shared {
	struct sock_filter store[STORE_STEPS];
	size_t stored;
	struct answer answers[];
};

struct tracer {
	const struct filter_target *targets;
	struct shared *shared;
	struct index known;
};

static const struct shape step_shape[] = {
	{ SHAPE_NUMBER(struct sock_filter, code) },
	{ SHAPE_NUMBER(struct sock_filter, jt) },
	{ SHAPE_NUMBER(struct sock_filter, jf) },
	{ SHAPE_NUMBER(struct sock_filter, k) },
	{ 0 },
};

static const struct shape program_shape[] = {
	{ SHAPE_LIST(struct bpf_program, code, count, step_shape) },
	{ 0 },
};

const struct shape filter_shape[] = {
	{ SHAPE_LIST(struct filter, programs, count, program_shape) },
	{ SHAPE_OPTIONAL_TEXT(struct filter, unreadable) },
	{ 0 },
};

static const struct shape target_shape[] = {
	{ SHAPE_NUMBER(struct filter_target, tid) },
	{ SHAPE_NUMBER(struct filter_target, depth) },
	{ SHAPE_NUMBER(struct filter_target, start_time) },
	{ SHAPE_NUMBER(struct filter_target, filter) },
	{ 0 },
};

const struct shape filter_memory_shape[] = {
	{ SHAPE_LIST(struct filter_memory, tasks, task_count, target_shape) },
	{ SHAPE_LIST(struct filter_memory, filters, filter_count, filter_shape) },
	{ 0 },
};

void filter_copy(const struct filter *filter, struct filter *out)
{
	*out = (struct filter){ xcalloc(filter->count, sizeof(*out->programs)), filter->count,
				xstrdup(filter->unreadable) };
	for (size_t i = 0; i < filter->count; i++) {
		const struct bpf_program *program = &filter->programs[i];

		out->programs[i] =
			(struct bpf_program){ xmemdup(program->code,
						      program->count * sizeof(*program->code)),
					      program->count };
	}
}

const char *filters_out_of_reach(const struct status *viewer, uint64_t user_namespace)
{
	if (user_namespace != INITIAL_USER_NAMESPACE ||
	    !status_has_cap(viewer, CAPS_EFFECTIVE, CAP_SYS_ADMIN))
		return "Reading a filter's rules takes CAP_SYS_ADMIN on the host.";
	if (viewer->seccomp_mode != 0)
		return "heptad is under a filter itself, so the kernel shows it no rules.";
	if (viewer->ns_pid_count > 1)
		return "This /proc belongs to another pid namespace than heptad's.";
	return NULL;
}

static int copy_stack(struct tracer *tracer, pid_t tid, struct answer *answer)
{
	struct sock_filter *stack = tracer->shared->store + tracer->shared->stored;
	size_t len = 0;

	for (long index = 0;; index++) {
		if (tracer->shared->stored + len + 1 + BPF_MAXINSNS > STORE_STEPS)
			return ENOSPC;
		long steps = ptrace(PTRACE_SECCOMP_GET_FILTER, tid, index, stack + len + 1);
		if (steps < 0 && (errno != ENOENT || !index))
			return errno;
		if (steps < 0)
			break;
		stack[len] = (struct sock_filter){ .k = steps };
		len += 1 + steps;
	}
	answer->len = len;
	if (!index_find(&tracer->known, stack, len * sizeof(*stack), &answer->at)) {
		answer->at = tracer->shared->stored;
		index_add(&tracer->known, stack, len * sizeof(*stack), answer->at);
		tracer->shared->stored += len;
	}
	return 0;
}

static int ask_to_stop(const struct filter_target *target)
{
	struct process_stat now;
	char path[64];

	if (ptrace(PTRACE_SEIZE, target->tid, NULL, NULL) < 0)
		return errno;
	/* While it is traced, its pid cannot be reused; it may have been before. */
	snprintf(path, sizeof(path), "/proc/%d/stat", target->tid);
	bool same = process_stat_read(AT_FDCWD, path, &now) && now.start_time == target->start_time;
	if (ptrace(PTRACE_INTERRUPT, target->tid, NULL, NULL) < 0)
		return errno;
	return same ? 0 : ESTALE;
}

static void interrupt_wait(UNUSED int signo)
{
}

/* Serves whichever task stops first, so that a slow one holds up no other. False on a timeout. */
static bool read_batch(struct tracer *tracer, size_t first, size_t count)
{
	int asked[BATCH], status;
	size_t waiting = 0;

	for (size_t i = 0; i < count; i++) {
		asked[i] = ask_to_stop(&tracer->targets[first + i]);
		if (!asked[i] || asked[i] == ESTALE)
			waiting++;
		else
			tracer->shared->answers[first + i].errnum = asked[i];
	}
	/* It repeats, in case the first signal comes between two waits. */
	setitimer(ITIMER_REAL, &(struct itimerval){ { 0, 100000 }, { STOP_DEADLINE_S, 0 } }, NULL);
	for (pid_t tid; waiting && (tid = waitpid(-1, &status, __WALL)) > 0;) {
		for (size_t i = 0; i < count; i++) {
			struct answer *answer = &tracer->shared->answers[first + i];

			if (tracer->targets[first + i].tid != tid)
				continue;
			answer->errnum = asked[i] || !WIFSTOPPED(status)
						 ? ESRCH
						 : copy_stack(tracer, tid, answer);
			waiting--;
		}
		/* A stop that is no ptrace event is a signal on its way, which must still arrive.
		 */
		if (WIFSTOPPED(status))
			ptrace(PTRACE_DETACH, tid, NULL,
			       (long)(status >> 16 ? 0 : WSTOPSIG(status)));
	}
	return !waiting;
}

static void trace_all(struct tracer *tracer, size_t count)
{
	int timeouts = 0;

	sigaction(SIGALRM, &(struct sigaction){ .sa_handler = interrupt_wait }, NULL);
	for (size_t at = 0; at < count && timeouts < MOST_TIMEOUTS; at += BATCH)
		timeouts += !read_batch(tracer, at, count - at < BATCH ? count - at : BATCH);
}

/* A task has one tracer. If that is us, as when a launch holds it at exec, no child can attach. */
static void read_own_tracees(struct tracer *tracer, size_t count)
{
	for (size_t i = 0; i < count; i++) {
		struct answer *answer = &tracer->shared->answers[i];

		if (answer->errnum == EPERM && !copy_stack(tracer, tracer->targets[i].tid, answer))
			answer->errnum = 0;
	}
	index_free(&tracer->known);
}

static char *explain(int errnum)
{
	switch (errnum) {
	case EPERM:
		return xstrdup(
			"ptrace was refused: the process has a tracer already, or is protected.");
	case ETIMEDOUT:
		return xstrdup(
			"The process did not stop to be read: it is frozen, or in a deep sleep.");
	case ESRCH:
		return xstrdup("The process exited before its filter was read.");
	case EINVAL:
	case EIO:
		return xstrdup("This kernel cannot show filters (CONFIG_CHECKPOINT_RESTORE).");
	default:
		return xasprintf("The filter could not be read: %s.", strerror(errnum));
	}
}

static void unpack(const struct shared *shared, const struct answer *answer, struct filter *out)
{
	if (answer->errnum) {
		out->unreadable = explain(answer->errnum);
		return;
	}
	for (size_t at = answer->at; at < answer->at + answer->len; at += 1 + shared->store[at].k) {
		size_t steps = shared->store[at].k;

		(void)ARRAY_PUSH(out->programs, out->count);
		memmove(out->programs + 1, out->programs,
			(out->count - 1) * sizeof(*out->programs));
		*out->programs = (struct bpf_program){
			xmemdup(&shared->store[at + 1], steps * sizeof(*shared->store)), steps
		};
	}
}

void filters_read(struct filter_target *targets, size_t target_count, struct filter **filters,
		  size_t *filter_count)
{
	size_t size = sizeof(struct shared) + target_count * sizeof(struct answer);
	struct shared *shared =
		mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
	struct answer failure = { .errnum = shared == MAP_FAILED ? errno : 0 };
	struct tracer tracer = { .targets = targets, .shared = shared };
	auto_index struct index seen = { 0 };
	struct child_end end;

	for (size_t i = 0; !failure.errnum && i < target_count; i++)
		shared->answers[i].errnum = ETIMEDOUT;
	pid_t child = failure.errnum ? -1 : child_fork(CHILD_THROWAWAY, NULL);
	if (child == 0) {
		trace_all(&tracer, target_count);
		_exit(0);
	}
	if (child < 0 || child_wait(child, CHILD_NO_DEADLINE, &end, NULL) < 0)
		failure.errnum = errno;
	else
		read_own_tracees(&tracer, target_count);

	for (size_t i = 0; i < target_count; i++) {
		const struct answer *answer = failure.errnum ? &failure : &shared->answers[i];
		size_t key[2] = { answer->errnum, answer->errnum ? 0 : answer->at };

		if (index_find(&seen, key, sizeof(key), &targets[i].filter))
			continue;
		targets[i].filter = *filter_count;
		index_add(&seen, key, sizeof(key), *filter_count);
		unpack(shared, answer, ARRAY_PUSH(*filters, *filter_count));
	}
	if (shared != MAP_FAILED)
		munmap(shared, size);
}
