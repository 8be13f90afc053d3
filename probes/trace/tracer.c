// SPDX-License-Identifier: 0BSD
/* The ptrace back end: one loop that turns stops into hook calls. */
#include "probes/trace/tracer.h"

#include <fcntl.h>
#include <sched.h>
#include <string.h>
#include <sys/ptrace.h>
#include <sys/wait.h>

#include "base/alloc.h"
#include "base/text.h"
#include "probes/arch.h"
#include "probes/trace/privilege.h"
#include "probes/trace/subject.h"
#include "probes/trace/tracee.h"

enum {
	BUCKETS = 256,
	SYSCALL_STOP = SIGTRAP | 0x80,
	/* ERESTARTSYS to ERESTART_RESTARTBLOCK, which only a tracer ever sees. */
	RESTART_FIRST = 512,
	RESTART_LAST = 516,
};

static const char for_privilege[] =
	"it executes a setuid, setgid or file-capability program, which "
	"an unprivileged tracer would disarm";
static const char for_tracer[] =
	"the command uses ptrace itself, and a process can have one tracer";
static const char for_outliving[] = "it outlived the command";

struct tracked {
	struct task task;
	struct tracked *next;
	bool announced; /* until then it is kept stopped, with `first_stop` still to serve */
	int first_stop;
	bool skipped;	    /* its call was kept from running */
	const char *let_go; /* why it is to be detached at its next stop */
	bool held;	    /* kept at a call's entry until those being let go are gone */
	char unlisted_name[32];
};

struct known_call {
	char name[32];
	const struct call_shape *shape;
};

struct tracer {
	const struct tracer_hooks *hooks;
	void *context;
	pid_t root;
	int root_status; /* -1 while it runs */
	struct tracked *buckets[BUCKETS];
	size_t count, leaving;
	bool closing, no_syscall_info;
	struct known_call calls[2][ARCH_CALL_LIMIT]; /* native and 32-bit, filled in as met */
};

#define for_each_tracked(tracer, item)                                                             \
	for (size_t bucket = 0; bucket < BUCKETS; bucket++)                                        \
		for (struct tracked * (item) = (tracer)->buckets[bucket]; (item);                  \
		     (item) = (item)->next)

static struct tracked **slot_of(struct tracer *tracer, pid_t tid)
{
	struct tracked **slot = &tracer->buckets[(unsigned)tid % BUCKETS];

	while (*slot && (*slot)->task.tid != tid)
		slot = &(*slot)->next;
	return slot;
}

static struct tracked *track(struct tracer *tracer, pid_t tid)
{
	struct tracked **slot = slot_of(tracer, tid);

	if (!*slot) {
		*slot = xcalloc(1, sizeof(**slot));
		(*slot)->task = (struct task){
			.tid = tid, .tgid = tid, .call = "", .shape = call_shape("")
		};
		tracer->count++;
	}
	return *slot;
}

static void resume(const struct tracked *item, int signo)
{
	ptrace(PTRACE_SYSCALL, item->task.tid, NULL, (long)signo);
}

static void forget(struct tracer *tracer, struct tracked *item, int status, const char *let_go)
{
	if (item->announced && tracer->hooks->gone)
		tracer->hooks->gone(tracer->context, &item->task, status, let_go);
	*slot_of(tracer, item->task.tid) = item->next;
	tracer->count--;
	if (item->let_go && --tracer->leaving == 0) {
		for_each_tracked(tracer, other) {
			if (other->held)
				resume(other, 0);
			other->held = false;
		}
	}
	free(item);
}

static void detach(struct tracer *tracer, struct tracked *item, int signo, const char *why)
{
	/* If it was killed meanwhile, its death is still ours to collect. */
	if (ptrace(PTRACE_DETACH, item->task.tid, NULL, (long)signo) == 0)
		forget(tracer, item, 0, why);
}

static void ask_to_leave(struct tracer *tracer, struct tracked *item, const char *why)
{
	if (item->let_go || item->held || ptrace(PTRACE_INTERRUPT, item->task.tid, NULL, NULL) < 0)
		return;
	item->let_go = why;
	tracer->leaving++;
}

/* Whether `item` is the task that `caller` knows by that number, in its own PID namespace. */
static bool is_known_as(const struct tracked *item, int caller_dir, pid_t tid)
{
	auto_close int dir = tracee_dir_open(item->task.tid);
	auto_status struct status caller = { 0 };
	auto_status struct status status = { 0 };

	if (status_read(dir, &status, NULL) < 0 || status_read(caller_dir, &caller, NULL) < 0 ||
	    !caller.ns_pid_count)
		return item->task.tid == tid;
	return status.ns_pid_count >= caller.ns_pid_count &&
	       status.ns_pids[caller.ns_pid_count - 1] == tid;
}

static bool exec_would_lose_privilege(const struct task *task)
{
	AUTO(attempt_free) struct attempt exec = { 0 };
	auto_close int dir = tracee_dir_open(task->tid);

	task_decode(task, &exec);
	if (!exec.path)
		return false;

	int base = attempt_directory(&exec, 'p');
	auto_free char *start = exec.path[0] == '/' ? xstrdup("root")
				: base == AT_FDCWD  ? xstrdup("cwd")
						    : xasprintf("fd/%d", base);
	auto_free char *path = xasprintf("/proc/self/fd/%d/%s%s%s", dir, start,
					 exec.path[0] ? "/" : "", exec.path);
	/* An absolute link below /proc/PID/root resolves in our root, which is usually the same. */
	return privilege_is_lost_to_tracing(dir < 0 ? exec.path : path, dir);
}

/* Steps aside where being traced would change the call's outcome. True if the stop is dealt with.
 */
static bool step_aside(struct tracer *tracer, struct tracked *item)
{
	const struct task *task = &item->task;
	bool is_ptrace = task->call[0] == 'p' && text_equal(task->call, "ptrace");

	if (is_ptrace && (task->args[0] == PTRACE_ATTACH || task->args[0] == PTRACE_SEIZE)) {
		auto_close int dir = tracee_dir_open(task->tid);

		for_each_tracked(tracer, other)
			if (other->task.tgid != task->tgid &&
			    is_known_as(other, dir, (pid_t)task->args[1]))
				ask_to_leave(tracer, other, for_tracer);
		item->held = tracer->leaving > 0;
		return item->held;
	}
	if (is_ptrace && task->args[0] == PTRACE_TRACEME) {
		detach(tracer, item, 0, for_tracer);
		return true;
	}
	/* An untraced clone is how LeakSanitizer starts the tracer that stops its own process. */
	if (task->shape->effect == EFFECT_FORK && text_equal(task->call, "clone") &&
	    task->args[0] & CLONE_UNTRACED) {
		for_each_tracked(tracer, other)
			if (other != item && other->task.tgid == task->tgid)
				ask_to_leave(tracer, other, for_tracer);
		detach(tracer, item, 0, for_tracer);
		return true;
	}
	if (task->shape->effect == EFFECT_EXEC && exec_would_lose_privilege(task)) {
		detach(tracer, item, 0, for_privilege);
		return true;
	}
	return false;
}

static void name_call(struct tracer *tracer, struct tracked *item)
{
	struct task *task = &item->task;

	if (task->number >= ARCH_CALL_LIMIT) {
		arch_call_name(task->arch, task->number, item->unlisted_name);
		task->call = item->unlisted_name;
		task->shape = call_shape("");
		return;
	}

	struct known_call *known = &tracer->calls[task->arch != ARCH_NATIVE][task->number];
	if (!known->shape) {
		arch_call_name(task->arch, task->number, known->name);
		known->shape = call_shape(known->name);
	}
	task->call = known->name;
	task->shape = known->shape;
}

/* Reads the stop into `out`, and says whether it is an entry. */
static int read_call(struct tracer *tracer, const struct task *task, struct arch_registers *out)
{
	struct __ptrace_syscall_info info = { 0 };

	if (!tracer->no_syscall_info &&
	    ptrace(PTRACE_GET_SYSCALL_INFO, task->tid, sizeof(info), &info) > 0) {
		*out = (struct arch_registers){ info.arch, info.entry.nr,
						.result = info.exit.rval };
		memcpy(out->args, info.entry.args, sizeof(out->args));
		return info.op == PTRACE_SYSCALL_INFO_ENTRY;
	}
	/* Before Linux 5.3, and in gVisor, entries and exits are told apart by counting. */
	if (arch_registers_read(task->tid, out) < 0)
		return -1;
	tracer->no_syscall_info = true;
	return !task->in_call;
}

static void serve_call(struct tracer *tracer, struct tracked *item)
{
	struct task *task = &item->task;
	struct arch_registers call;
	int entering = read_call(tracer, task, &call);

	if (entering > 0) {
		task->arch = call.arch;
		task->number = call.number;
		for (size_t i = 0; i < ARRAY_LEN(call.args); i++)
			task->args[i] =
				call.arch == ARCH_NATIVE ? call.args[i] : (uint32_t)call.args[i];
		task->in_call = true;
		name_call(tracer, item);
		item->skipped = tracer->hooks->enter && tracer->hooks->enter(tracer->context, task);
		/* A call that was to be kept from running must not run. */
		if (item->skipped && arch_call_skip(task->tid) < 0)
			kill(task->tgid, SIGKILL);
		if (!item->skipped && step_aside(tracer, item))
			return;
	} else if (entering == 0 && task->in_call) {
		bool restart = call.result <= -RESTART_FIRST && call.result >= -RESTART_LAST;

		if (item->skipped)
			arch_call_set_result(task->tid, task->result);
		else
			task->result = restart ? -EINTR : call.result;
		task->in_call = false;
		if (tracer->hooks->leave)
			tracer->hooks->leave(tracer->context, task);
	}
	resume(item, 0);
}

static void serve_stop(struct tracer *tracer, struct tracked *item, int status);

static void announce(struct tracer *tracer, struct tracked *item, struct task *parent)
{
	if (item->announced)
		return;
	item->announced = true;
	if (tracer->hooks->born)
		tracer->hooks->born(tracer->context, &item->task, parent);
	if (tracer->closing)
		ask_to_leave(tracer, item, for_outliving);
	if (item->first_stop)
		serve_stop(tracer, item, item->first_stop);
}

static void serve_fork(struct tracer *tracer, struct task *parent, pid_t tid)
{
	AUTO(attempt_free) struct attempt clone = { 0 };
	struct tracked *child = track(tracer, tid);

	task_decode(parent, &clone);
	if (attempt_flags(&clone) & CLONE_THREAD)
		child->task.tgid = parent->tgid;
	announce(tracer, child, parent);
}

/* A thread that executes takes over its leader's id, and the leader vanishes (ptrace(2)). */
static void serve_exec(struct tracer *tracer, struct tracked *leader, pid_t former)
{
	struct tracked *thread = former == leader->task.tid ? NULL : *slot_of(tracer, former);

	if (thread) {
		struct task executing = thread->task;

		thread->task.data = leader->task.data;
		executing.tid = leader->task.tid;
		leader->task = executing;
		forget(tracer, thread, 0, NULL);
	}
	if (tracer->hooks->executed)
		tracer->hooks->executed(tracer->context, &leader->task);
}

static void serve_event(struct tracer *tracer, struct tracked *item, int event)
{
	unsigned long message = 0;

	if (ptrace(PTRACE_GETEVENTMSG, item->task.tid, NULL, &message) < 0)
		return;
	if (event == PTRACE_EVENT_EXEC)
		serve_exec(tracer, item, (pid_t)message);
	else if (event != PTRACE_EVENT_EXIT)
		serve_fork(tracer, &item->task, (pid_t)message);
	else if (tracer->hooks->exiting)
		tracer->hooks->exiting(tracer->context, &item->task, (int)message);
}

static void serve_group_stop(struct tracer *tracer, const struct task *task, int signo)
{
	bool alone = true;

	ptrace(PTRACE_LISTEN, task->tid, NULL, NULL);
	if (task->tid != tracer->root)
		return;
	for_each_tracked(tracer, other)
		alone = alone && other->task.tgid == tracer->root;
	subject_mirror_stop(tracer->root, signo, alone);
}

static void serve_stop(struct tracer *tracer, struct tracked *item, int status)
{
	int signo = WSTOPSIG(status), event = status >> 16;
	bool delivery = !event && signo != SYSCALL_STOP;
	siginfo_t info;

	if (event && event != PTRACE_EVENT_STOP)
		serve_event(tracer, item, event);
	if (item->let_go) {
		detach(tracer, item, delivery ? signo : 0, item->let_go);
	} else if (signo == SYSCALL_STOP) {
		serve_call(tracer, item);
	} else if (event == PTRACE_EVENT_STOP && signo != SIGTRAP) {
		serve_group_stop(tracer, &item->task, signo);
	} else {
		if (delivery && tracer->hooks->signalled &&
		    ptrace(PTRACE_GETSIGINFO, item->task.tid, NULL, &info) == 0)
			tracer->hooks->signalled(tracer->context, &item->task, &info);
		resume(item, delivery ? signo : 0);
	}
}

static struct tracked *first_unannounced(struct tracer *tracer)
{
	for_each_tracked(tracer, item)
		if (!item->announced)
			return item;
	return NULL;
}

static void serve_death(struct tracer *tracer, pid_t tid, int status)
{
	struct tracked *item = *slot_of(tracer, tid);
	bool was_forking = item && item->task.in_call && item->task.shape->effect == EFFECT_FORK;

	if (item)
		forget(tracer, item, status, NULL);
	if (tid == tracer->root) {
		tracer->root_status = status;
		tracer->closing = true;
	}
	/* Killed in the middle of a fork, it will never introduce its child. */
	while ((was_forking || tid == tracer->root) && (item = first_unannounced(tracer)))
		announce(tracer, item, NULL);
	if (tid == tracer->root)
		for_each_tracked(tracer, other)
			ask_to_leave(tracer, other, for_outliving);
}

/* A leader that has exited before its threads never stops again, so it is not waited for. */
static bool has_work(struct tracer *tracer)
{
	if (!tracer->closing)
		return true;
	for_each_tracked(tracer, item)
		if (item->let_go &&
		    !(item->task.in_call && text_among(item->task.call, "exit vfork")))
			return true;
	return false;
}

int tracer_check(struct error *err)
{
	return tracee_can_be_traced() ? 0 : error_set(err, 0, "a seccomp filter kills for ptrace");
}

int tracer_seize(pid_t pid, struct error *err)
{
	long options = PTRACE_O_TRACESYSGOOD | PTRACE_O_TRACEFORK | PTRACE_O_TRACEVFORK |
		       PTRACE_O_TRACECLONE | PTRACE_O_TRACEEXEC | PTRACE_O_TRACEEXIT;

	if (ptrace(PTRACE_SEIZE, pid, NULL, options) < 0)
		return error_set(err, errno, "ptrace(PTRACE_SEIZE)");
	/* Calls are traced from the first stop on. gVisor has no PTRACE_INTERRUPT, but a traced
	 * process stops even for a signal that it ignores. */
	if (ptrace(PTRACE_INTERRUPT, pid, NULL, NULL) < 0)
		kill(pid, SIGURG);
	return 0;
}

int tracer_run(pid_t pid, const struct tracer_hooks *hooks, void *context, struct error *err)
{
	auto_free struct tracer *tracer = xcalloc(1, sizeof(*tracer));

	tracer->hooks = hooks;
	tracer->context = context;
	tracer->root = pid;
	tracer->root_status = -1;
	announce(tracer, track(tracer, pid), NULL);
	for (int status; has_work(tracer);) {
		bool root_is_free = !tracer->closing && !*slot_of(tracer, pid);
		pid_t tid = waitpid(-1, &status, __WALL | (root_is_free ? WUNTRACED : 0));

		if (tid < 0 && errno == EINTR)
			continue;
		if (tid < 0) {
			error_set(err, errno, "cannot wait for the command");
			break;
		}
		if (!WIFSTOPPED(status)) {
			serve_death(tracer, tid, status);
		} else if (root_is_free && tid == pid) {
			subject_mirror_stop(pid, WSTOPSIG(status), tracer->count == 0);
		} else {
			struct tracked *item = track(tracer, tid);

			/* A child can stop before its parent's fork is reported. */
			if (item->announced)
				serve_stop(tracer, item, status);
			else
				item->first_stop = status;
		}
	}
	for (size_t bucket = 0; bucket < BUCKETS; bucket++)
		while (tracer->buckets[bucket])
			forget(tracer, tracer->buckets[bucket], 0, for_outliving);
	return tracer->root_status;
}

void task_decode(const struct task *task, struct attempt *out)
{
	tracee_decode(task->tid, task->call, task->arch != ARCH_NATIVE, task->args, out);
}
