// SPDX-License-Identifier: 0BSD
/* The ptrace back end: one loop that turns stops into hook calls. */
#include "probes/trace/tracer.h"

#include <fcntl.h>
#include <poll.h>
#include <sched.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/ptrace.h>
#include <sys/syscall.h>
#include <sys/wait.h>

#include "base/alloc.h"
#include "base/clock.h"
#include "base/spared.h"
#include "base/text.h"
#include "probes/arch.h"
#include "probes/trace/privilege.h"
#include "probes/trace/subject.h"
#include "probes/trace/tracee.h"

enum {
	BUCKETS = 256,
	EAGER_LOOKS = 64,
	EAGER_LOSS_MS = 2,
	EAGER_PAUSE_MS = 100,
	EAGER_TASK_LIMIT = 16, /* each look visits every tracee */
	SYSCALL_STOP = SIGTRAP | 0x80,
	/* ERESTARTSYS to ERESTART_RESTARTBLOCK, which only a tracer ever sees. */
	RESTART_FIRST = 512,
	RESTART_UNLESS_HANDLED = 514,
	RESTART_LAST = 516,
};

static const char for_privilege[] =
	"it executes a setuid, setgid or file-capability program, which "
	"an unprivileged tracer would disarm";
static const char for_tracer[] =
	"the command uses ptrace itself, and a process can have one tracer";
static const char never_restarted[] =
	"accept accept4 epoll_pwait epoll_pwait2 epoll_wait io_getevents read recvfrom recvmsg "
	"rt_sigtimedwait semop semtimedop";

struct tracked {
	struct task task;
	struct tracked *next;
	bool announced; /* until then it is kept stopped, with `first_stop` still to serve */
	int first_stop;
	bool skipped;	       /* its call was kept from running */
	const char *let_go;    /* why it is to be detached at its next stop */
	bool held;	       /* kept at a call's entry until those being let go are gone */
	uint64_t displaced[2]; /* the arguments of an open that a stand-in replaced */
};

struct tracer {
	const struct tracer_hooks *hooks;
	void *context;
	pid_t root;
	int root_status; /* -1 while it runs */
	struct tracked *buckets[BUCKETS];
	size_t count, leaving;
	bool closing, no_syscall_info;
	int64_t eager_after_ms;
	struct subject_stop stop;
	struct call_table calls;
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
	if (tracer->hooks->never_let_go)
		resume(item, signo);
	else if (ptrace(PTRACE_DETACH, item->task.tid, NULL, (long)signo) == 0)
		forget(tracer, item, 0, why);
}

static void ask_to_leave(struct tracer *tracer, struct tracked *item, const char *why)
{
	if (tracer->hooks->never_let_go)
		kill(item->task.tgid, SIGKILL);
	else if (item->let_go || item->held ||
		 ptrace(PTRACE_INTERRUPT, item->task.tid, NULL, NULL) < 0)
		return;
	if (item->let_go)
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

/* A tracer cannot give a process a descriptor, so the open becomes a call of memfd_create. */
static int keep_from_running(struct tracked *item, const struct arch_registers *call)
{
	const struct task *task = &item->task;
	const uint64_t args[] = { task->stand_in.empty_text,
				  task->stand_in.close_on_exec ? MFD_CLOEXEC : 0 };

	if (!task->stand_in.wanted)
		return arch_call_skip(task->tid);
	memcpy(item->displaced, call->args, sizeof(item->displaced));
	return arch_call_replace(task->tid, task->arch,
				 arch_call_number(task->arch, "memfd_create"), args);
}

static void finish_stand_in(struct tracked *item)
{
	const struct task *task = &item->task;

	arch_call_replace(task->tid, task->arch, (int)task->number, item->displaced);
	if (task->result < 0 || task->stand_in.content < 0)
		return;

	auto_close int dir = tracee_dir_open(task->tid);
	auto_free char *name = xasprintf("fd/%d", (int)task->result);
	auto_close int file = openat(dir, name, O_WRONLY | O_CLOEXEC);
	task_fill_stand_in(task, file);
}

/* Returns true if the task is not to be resumed. */
static bool serve_entry(struct tracer *tracer, struct tracked *item,
			const struct arch_registers *call)
{
	struct task *task = &item->task;

	task_begin_call(task, call, &tracer->calls);
	item->skipped = tracer->hooks->enter && tracer->hooks->enter(tracer->context, task);
	/* A call that was to be kept from running must not run. */
	if (item->skipped && keep_from_running(item, call) < 0)
		kill(task->tgid, SIGKILL);
	return !item->skipped && !tracer->hooks->never_let_go && step_aside(tracer, item);
}

/* A filter that sends SIGSYS puts the registers back, and they then pass for a result. */
static bool is_trapped(const struct task *task, int64_t result)
{
	enum { BY_SECCOMP = 1 /* SYS_SECCOMP, which the C library's headers lack */ };
	siginfo_t pending[4];
	struct __ptrace_peeksiginfo_args first = { .nr = ARRAY_LEN(pending) };

	if ((uint64_t)result != (ARCH_RESULT_REPLACES_NUMBER ? task->number : task->args[0]))
		return false;
	for (long i = ptrace(PTRACE_PEEKSIGINFO, task->tid, &first, pending); i-- > 0;)
		if (pending[i].si_signo == SIGSYS && pending[i].si_code == BY_SECCOMP)
			return true;
	return false;
}

static void finish_call(struct tracked *item, int64_t result)
{
	struct task *task = &item->task;
	bool restart = result <= -RESTART_FIRST && result >= -RESTART_LAST;

	if (!item->skipped || task->stand_in.wanted)
		task->result = restart ? -EINTR : result;
	if (item->skipped && task->stand_in.wanted)
		finish_stand_in(item);
	if (item->skipped)
		arch_call_set_result(task->tid, task->result);
	task->trapped = is_trapped(task, result);
	task->in_call = false;
}

static void serve_exit(struct tracer *tracer, struct tracked *item, int64_t result)
{
	finish_call(item, result);
	if (tracer->hooks->leave)
		tracer->hooks->leave(tracer->context, &item->task);
}

static void serve_call(struct tracer *tracer, struct tracked *item)
{
	struct arch_registers call;
	int entering = read_call(tracer, &item->task, &call);

	if (entering > 0 && serve_entry(tracer, item, &call))
		return;
	if (entering != 0 || !item->task.in_call) {
		resume(item, 0);
	} else if (tracer->hooks->leave_runs_alongside) {
		finish_call(item, call.result);
		resume(item, 0);
		tracer->hooks->leave(tracer->context, &item->task);
	} else {
		serve_exit(tracer, item, call.result);
		resume(item, 0);
	}
}

/* Our own interruption ends epoll_wait and its like with EINTR (signal(7)). That is made a restart,
 * which the kernel turns back into EINTR if a handler runs after all. */
static void serve_last_call(struct tracer *tracer, struct tracked *item)
{
	const struct task *task = &item->task;
	struct arch_registers call;

	if (!task->in_call || read_call(tracer, task, &call) != 0)
		return;
	if (item->skipped)
		serve_exit(tracer, item, call.result);
	else if (call.result == -EINTR && text_among(task->call, never_restarted))
		arch_call_set_result(task->tid, -RESTART_UNLESS_HANDLED);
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
		ask_to_leave(tracer, item, task_outliving_reason(tracer->hooks));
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
		leader->skipped = false;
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
	subject_stop_note(&tracer->stop, signo, alone);
}

static void serve_stop(struct tracer *tracer, struct tracked *item, int status)
{
	int signo = WSTOPSIG(status), event = status >> 16;
	bool delivery = !event && signo != SYSCALL_STOP;
	siginfo_t info;

	if (item->task.tid == tracer->root)
		tracer->stop.signo = 0;
	if (event && event != PTRACE_EVENT_STOP)
		serve_event(tracer, item, event);
	if (item->let_go) {
		if (signo == SYSCALL_STOP)
			serve_last_call(tracer, item);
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
		forget(tracer, item, status, tracer->hooks->never_let_go ? item->let_go : NULL);
	if (tid == tracer->root) {
		tracer->root_status = status;
		tracer->closing = true;
		tracer->stop.signo = 0;
	}
	/* Killed in the middle of a fork, it will never introduce its child. */
	while ((was_forking || tid == tracer->root) && (item = first_unannounced(tracer)))
		announce(tracer, item, NULL);
	if (tid == tracer->root)
		for_each_tracked(tracer, other)
			ask_to_leave(tracer, other, task_outliving_reason(tracer->hooks));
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

static int seize(pid_t pid, long options, struct error *err)
{
	options |= PTRACE_O_TRACESYSGOOD | PTRACE_O_TRACEFORK | PTRACE_O_TRACEVFORK |
		   PTRACE_O_TRACECLONE | PTRACE_O_TRACEEXEC | PTRACE_O_TRACEEXIT;
	if (ptrace(PTRACE_SEIZE, pid, NULL, options) < 0)
		return error_set(err, errno, "ptrace(PTRACE_SEIZE)");
	/* Calls are traced from the first stop on. gVisor has no PTRACE_INTERRUPT, but a traced
	 * process stops even for a signal that it ignores. */
	if (ptrace(PTRACE_INTERRUPT, pid, NULL, NULL) < 0)
		kill(pid, SIGURG);
	return 0;
}

int tracer_seize(pid_t pid, struct error *err)
{
	return seize(pid, 0, err);
}

int tracer_seize_for_good(pid_t pid, struct error *err)
{
	return seize(pid, PTRACE_O_EXITKILL, err);
}

static void serve_status(struct tracer *tracer, pid_t tid, int status, bool root_is_free)
{
	if (!WIFSTOPPED(status)) {
		serve_death(tracer, tid, status);
	} else if (root_is_free && tid == tracer->root) {
		subject_stop_note(&tracer->stop, WSTOPSIG(status), tracer->count == 0);
	} else {
		struct tracked *item = track(tracer, tid);

		/* A child can stop before its parent's fork is reported. */
		if (item->announced)
			serve_stop(tracer, item, status);
		else
			item->first_stop = status;
	}
}

/* Waking a sleeping tracer costs more than serving the stop, and most calls return within
 * microseconds. So it looks a few times before it sleeps, giving way to whoever wants its CPU. On a
 * busy machine that loses a whole time slice, and it does not try again for a while. */
static pid_t await_status(struct tracer *tracer, int options, int *status)
{
	int64_t began = clock_now_ms();
	bool eager = began >= tracer->eager_after_ms && tracer->count <= EAGER_TASK_LIMIT;

	for (int i = 0; eager && i < EAGER_LOOKS; i++) {
		pid_t tid = waitpid(-1, status, __WALL | WNOHANG | options);

		if (tid != 0)
			return tid;
		if (spared(SYS_sched_yield))
			sched_yield();
		eager = clock_now_ms() - began < EAGER_LOSS_MS;
		if (!eager)
			tracer->eager_after_ms = began + EAGER_PAUSE_MS;
	}
	return waitpid(-1, status, __WALL | options);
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
		int options = (root_is_free ? WUNTRACED : 0) | (tracer->stop.signo ? WNOHANG : 0);
		pid_t tid = await_status(tracer, options, &status);

		if (tid < 0 && errno != EINTR) {
			error_set(err, errno, "cannot wait for the command");
			break;
		}
		if (tid > 0)
			serve_status(tracer, tid, status, root_is_free);
		else if (tid == 0)
			poll(NULL, 0, SUBJECT_STOP_NAP_MS);
		subject_stop_settle(&tracer->stop, pid, tid > 0);
	}
	for (size_t bucket = 0; bucket < BUCKETS; bucket++)
		while (tracer->buckets[bucket])
			forget(tracer, tracer->buckets[bucket], 0,
			       task_outliving_reason(tracer->hooks));
	return tracer->root_status;
}
