// SPDX-License-Identifier: 0BSD
/* The notification back end: one loop that turns notifications into hook calls. */
#include "probes/trace/notify.h"

#include <poll.h>
#include <search.h>
#include <stdio.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/signalfd.h>
#include <sys/wait.h>

#include "base/alloc.h"
#include "base/child.h"
#include "base/file.h"
#include "probes/report.h"
#include "probes/state/status.h"
#include "probes/trace/keeper.h"
#include "probes/trace/listener.h"
#include "probes/trace/subject.h"
#include "probes/trace/tracee.h"

enum { THREAD_SLOTS = 256, SPARE_DESCRIPTORS = 32 };

/* Linux 6.15 keeps the status of a reaped process for whoever holds a pidfd. */
struct exit_info {
	uint64_t mask, cgroup;
	uint32_t ids[11];
	int32_t status;
};
#define GET_EXIT_INFO _IOWR(0xFF, 11, struct exit_info)
#define EXIT_INFO_MASK (1U << 3)

struct process {
	struct task task;
	int pidfd; /* says when it has ended; -1 for the command, whose parent we are */
};

struct supervisor {
	const struct tracer_hooks *hooks;
	void *context;
	pid_t root;
	int root_status; /* -1 while it runs */
	int listener, endings;
	struct keeper keeper;
	struct subject_stop stop;
	void *processes; /* a tsearch() tree, by tgid */
	size_t count, capacity;
	struct {
		pid_t tid, tgid;
	} threads[THREAD_SLOTS];
	struct call_table calls;
};

int notify_check(struct error *err)
{
	static const char *const legs[] = {
		"virtualization.notify.listener",
		"virtualization.notify.handover",
		"virtualization.notify.read",
		"virtualization.notify.inject",
		NULL,
	};
	auto_probe_report struct probe_report report = { 0 };

	probe_named(legs, &report);
	for (size_t i = 0; legs[i]; i++)
		if (!probe_report_allows(&report, legs[i]))
			return error_set(
				err, 0, "%s: %s", legs[i],
				finding_evidence(probe_report_find(&report, legs[i])).text);
	return 0;
}

static int compare_processes(const void *a, const void *b)
{
	return ((const struct process *)a)->task.tgid - ((const struct process *)b)->task.tgid;
}

static struct process *find(const struct supervisor *supervisor, pid_t tgid)
{
	const struct process key = { .task.tgid = tgid };
	struct process *const *found = tfind(&key, &supervisor->processes, compare_processes);

	return found ? *found : NULL;
}

static pid_t process_of(struct supervisor *supervisor, pid_t tid)
{
	typeof(&supervisor->threads[0]) slot = &supervisor->threads[(unsigned)tid % THREAD_SLOTS];

	/* Nothing says when a thread ends, so the slot is checked against the kernel. */
	if (slot->tid == tid && tgkill(slot->tgid, tid, 0) == 0)
		return slot->tgid;

	auto_close int dir = tracee_dir_open(tid);
	auto_status struct status status = { 0 };
	slot->tid = tid;
	slot->tgid = status_read(dir, &status, NULL) == 0 && status.pid == tid ? status.tgid : tid;
	return slot->tgid;
}

static struct process *adopt(struct supervisor *supervisor, pid_t tgid)
{
	struct process *process = xcalloc(1, sizeof(*process));
	struct epoll_event ending = { EPOLLIN, { .ptr = process } };
	bool watched = tgid != supervisor->root && supervisor->count < supervisor->capacity;

	process->task = (struct task){ .tid = tgid, .tgid = tgid, .call = "" };
	process->task.shape = call_shape("");
	process->pidfd = watched ? tracee_pidfd_open(tgid) : -1;
	if (process->pidfd >= 0 &&
	    epoll_ctl(supervisor->endings, EPOLL_CTL_ADD, process->pidfd, &ending) < 0)
		fd_close(&process->pidfd);
	if (!tsearch(process, &supervisor->processes, compare_processes))
		abort();
	supervisor->count++;
	if (supervisor->hooks->born)
		supervisor->hooks->born(supervisor->context, &process->task, NULL);
	return process;
}

static void forget(struct supervisor *supervisor, struct process *process, int status,
		   const char *let_go)
{
	process->task.tid = process->task.tgid;
	process->task.in_call = false;
	if (supervisor->hooks->gone)
		supervisor->hooks->gone(supervisor->context, &process->task, status, let_go);
	tdelete(process, &supervisor->processes, compare_processes);
	supervisor->count--;
	if (process->pidfd >= 0)
		epoll_ctl(supervisor->endings, EPOLL_CTL_DEL, process->pidfd, NULL);
	fd_close(&process->pidfd);
	free(process);
}

/* Until a zombie is reaped, its status is the last field of its stat file. To a reader without
 * ptrace access that field is 0, and so is wchan, which is otherwise 1 (fs/proc/array.c). */
static int status_of_zombie(pid_t pid)
{
	enum { STATE = 3, WCHAN = 35, EXIT_CODE = 52 };
	auto_close int dir = tracee_dir_open(pid);
	auto_strlist struct strlist fields = { 0 };
	char stat[2048];

	if (file_read_line(dir, "stat", stat, sizeof(stat)) < 0 || !strrchr(stat, ')'))
		return TASK_STATUS_UNKNOWN;
	strlist_split(&fields, strrchr(stat, ')') + 1, " ");
	if (fields.count <= EXIT_CODE - STATE || fields.items[0][0] != 'Z')
		return TASK_STATUS_UNKNOWN;

	int status = (int)strtol(fields.items[EXIT_CODE - STATE], NULL, 10);
	return status || fields.items[WCHAN - STATE][0] != '0' ? status : TASK_STATUS_UNKNOWN;
}

static int status_of_ended(const struct process *process)
{
	struct exit_info info = { .mask = EXIT_INFO_MASK };
	int status = status_of_zombie(process->task.tgid);

	if (ioctl(process->pidfd, GET_EXIT_INFO, &info) == 0 && info.mask & EXIT_INFO_MASK)
		return info.status;
	return status;
}

static void serve_endings(struct supervisor *supervisor)
{
	struct epoll_event ending;

	while (epoll_wait(supervisor->endings, &ending, 1, 0) > 0)
		forget(supervisor, ending.data.ptr, status_of_ended(ending.data.ptr), NULL);
}

/* A child that has made no reported call yet is not among our processes, but will need us. */
static bool root_is_alone(const struct supervisor *supervisor)
{
	auto_close int dir = tracee_dir_open(supervisor->root);
	auto_free char *list = xasprintf("task/%d/children", supervisor->root);
	char children[32] = "";

	return supervisor->count == 1 &&
	       file_read_line(dir, list, children, sizeof(children)) >= 0 && !children[0];
}

static void serve_root(struct supervisor *supervisor, int signals)
{
	struct signalfd_siginfo ignored;
	int status;

	if (read(signals, &ignored, sizeof(ignored)) < 0 && errno != EAGAIN)
		return;
	while (supervisor->root_status < 0 &&
	       waitpid(supervisor->root, &status, WNOHANG | WUNTRACED | WCONTINUED) > 0) {
		if (WIFSTOPPED(status))
			subject_stop_note(&supervisor->stop, WSTOPSIG(status),
					  root_is_alone(supervisor));
		else if (WIFCONTINUED(status))
			supervisor->stop = (struct subject_stop){ 0 };
		else
			supervisor->root_status = status;
	}
}

/* Gives the task a file in memory (Linux 5.9). Returns its number there, or minus the errno. */
static int64_t add_stand_in(const struct supervisor *supervisor, const struct task *task,
			    uint64_t id)
{
	auto_close int file = memfd_create("", MFD_CLOEXEC);
	struct seccomp_notif_addfd request = {
		.id = id,
		.srcfd = file,
		.newfd_flags = task->stand_in.close_on_exec ? O_CLOEXEC : 0,
	};

	if (file < 0)
		return -errno;
	task_fill_stand_in(task, file);
	long added = TEMP_FAILURE_RETRY(
		ioctl(supervisor->listener, SECCOMP_IOCTL_NOTIF_ADDFD, &request));
	return added < 0 ? -errno : added;
}

static void serve_notice(struct supervisor *supervisor, const struct seccomp_notif *notice)
{
	const struct tracer_hooks *hooks = supervisor->hooks;
	struct arch_registers call = { .arch = notice->data.arch,
				       .number = (uint32_t)notice->data.nr };
	pid_t tid = (pid_t)notice->pid;
	struct process *process = find(supervisor, tid);

	if (!process) {
		pid_t tgid = process_of(supervisor, tid);

		process = find(supervisor, tgid) ?: adopt(supervisor, tgid);
	}

	struct task *task = &process->task;
	task->tid = tid;
	memcpy(call.args, notice->data.args, sizeof(call.args));
	task_begin_call(task, &call, &supervisor->calls);
	bool kept = hooks->enter && hooks->enter(supervisor->context, task);
	if (kept && task->stand_in.wanted)
		task->result = add_stand_in(supervisor, task, notice->id);
	/* An answer that is accepted also proves that the memory we read was still the caller's. */
	bool accepted = kept ? listener_answer(supervisor->listener, notice->id, task->result)
			     : listener_continue(supervisor->listener, notice->id);
	task->in_call = false;
	if (accepted && hooks->leave)
		hooks->leave(supervisor->context, task);
	/* With no pidfd, its end would never be known and its memory never freed. */
	if (process->pidfd < 0 && task->tgid != supervisor->root)
		forget(supervisor, process, TASK_STATUS_UNKNOWN, "");
}

static int serve(struct supervisor *supervisor, int signals, struct error *err)
{
	struct pollfd sources[] = {
		{ supervisor->listener, POLLIN, 0 },
		{ supervisor->endings, POLLIN, 0 },
		{ signals, POLLIN, 0 },
	};

	for (serve_root(supervisor, signals); supervisor->root_status < 0;) {
		int ready = poll(sources, ARRAY_LEN(sources),
				 supervisor->stop.signo ? SUBJECT_STOP_NAP_MS : -1);

		if (ready < 0 && errno == EINTR)
			continue;
		if (ready < 0)
			return error_set(err, errno, "cannot wait for notifications");
		if (sources[1].revents)
			serve_endings(supervisor);
		if (sources[0].revents & POLLIN &&
		    listener_take(supervisor->listener, supervisor->keeper.current))
			serve_notice(supervisor, supervisor->keeper.current);
		if (sources[0].revents & POLLHUP)
			sources[0].fd = -1;
		if (sources[2].revents)
			serve_root(supervisor, signals);
		if (!supervisor->stop.signo)
			continue;
		subject_stop_settle(&supervisor->stop, supervisor->root, ready > 0);
		/* Mirroring a stop waits for a helper, which can use up the command's SIGCHLD. */
		serve_root(supervisor, signals);
	}
	return 0;
}

/* One pidfd for each process. The command has been forked already, so it keeps its own limit. */
static size_t room_for_pidfds(void)
{
	struct rlimit limit = { 0 };

	getrlimit(RLIMIT_NOFILE, &limit);
	limit.rlim_cur = limit.rlim_max;
	setrlimit(RLIMIT_NOFILE, &limit);
	getrlimit(RLIMIT_NOFILE, &limit);
	return limit.rlim_cur > SPARE_DESCRIPTORS ? limit.rlim_cur - SPARE_DESCRIPTORS : 0;
}

static void forget_all(struct supervisor *supervisor)
{
	serve_endings(supervisor);
	forget(supervisor, find(supervisor, supervisor->root), supervisor->root_status, NULL);
	while (supervisor->processes) {
		struct process *left = *(struct process **)supervisor->processes;

		if (supervisor->hooks->never_let_go)
			kill(left->task.tgid, SIGKILL);
		forget(supervisor, left, 0, task_outliving_reason(supervisor->hooks));
	}
}

int notify_run(pid_t pid, int listener, const struct tracer_hooks *hooks, void *context,
	       struct error *err)
{
	auto_free struct supervisor *supervisor = xcalloc(1, sizeof(*supervisor));
	sigset_t child_signal, old_mask;

	sigemptyset(&child_signal);
	sigaddset(&child_signal, SIGCHLD);
	auto_close int signals = signalfd(-1, &child_signal, SFD_CLOEXEC | SFD_NONBLOCK);
	auto_close int endings = signals < 0 ? -1 : epoll_create1(EPOLL_CLOEXEC);
	if (endings < 0)
		return error_set(err, errno, "cannot watch for processes that end");
	if (keeper_start(listener, hooks->never_let_go, &supervisor->keeper, err) < 0)
		return -1;
	supervisor->hooks = hooks;
	supervisor->context = context;
	supervisor->root = pid;
	supervisor->root_status = -1;
	supervisor->listener = listener;
	supervisor->endings = endings;
	supervisor->capacity = room_for_pidfds();
	adopt(supervisor, pid);

	tracee_prepare();
	sigprocmask(SIG_BLOCK, &child_signal, &old_mask);
	serve(supervisor, signals, err);
	sigprocmask(SIG_SETMASK, &old_mask, NULL);
	forget_all(supervisor);
	keeper_hand_over(&supervisor->keeper, listener);
	return supervisor->root_status;
}
