// SPDX-License-Identifier: 0BSD
/* Starts the job's command in the guest. */
#include "routes/launch/vm/guest/workload.h"

#include <fcntl.h>
#include <pty.h>
#include <seccomp.h>
#include <sys/capability.h>
#include <sys/prctl.h>
#include <sys/ptrace.h>
#include <sys/stat.h>
#include <sys/wait.h>

#include "base/child.h"
#include "probes/arch.h"
#include "routes/launch/vm/guest/files.h"

struct start {
	const struct job *job;
	const struct limits *limits;
	int streams[3], terminal, program;
	scmp_filter_ctx filter; /* or NULL */
};

static int join_limits(const struct start *start)
{
	return limits_join(start->limits);
}

static int take_streams(const struct start *start)
{
	if (setsid() < 0 || (start->terminal >= 0 && ioctl(start->terminal, TIOCSCTTY, 0) < 0))
		return -1;
	/* The owner is changed so that /dev/stdout can be opened again. */
	for (int fd = 0; fd < 3; fd++)
		if (dup2(start->streams[fd], fd) < 0 ||
		    fchown(fd, start->job->numbers.uid, start->job->numbers.gid) < 0)
			return -1;
	umask(start->job->numbers.umask);
	return 0;
}

static int take_identity(const struct start *start)
{
	const struct job_numbers *numbers = &start->job->numbers;
	cap_t sets = cap_init();

	for (cap_value_t cap = 0; cap < cap_max_bits(); cap++) {
		bool kept = numbers->caps >> cap & 1;

		if (!kept && cap_drop_bound(cap) < 0)
			return -1;
		for (cap_flag_t set = CAP_EFFECTIVE; kept && set <= CAP_INHERITABLE; set++)
			cap_set_flag(sets, set, 1, &cap, CAP_SET);
	}
	if (cap_setgroups(numbers->gid, 0, NULL) < 0 || cap_setuid(numbers->uid) < 0 ||
	    cap_set_proc(sets) < 0)
		return -1;
	for (cap_value_t cap = 0; cap < cap_max_bits(); cap++)
		if (numbers->caps >> cap & 1 && cap_set_ambient(cap, CAP_SET) < 0)
			return -1;
	return prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0);
}

static int enter_folder(const struct start *start)
{
	return chdir(start->job->workdir);
}

static int ask_to_be_held(const struct start *start)
{
	return start->job->numbers.state_at_exec ? (int)ptrace(PTRACE_TRACEME, 0, NULL, NULL) : 0;
}

static int load_filter(const struct start *start)
{
	errno = start->filter ? -seccomp_load(start->filter) : 0;
	return errno ? -1 : 0;
}

static int execute(const struct start *start)
{
	char **argv = start->job->argv.items;

	environ = start->job->env.items;
	return start->program >= 0 ? fexecve(start->program, argv, environ) : execvp(argv[0], argv);
}

static const struct {
	const char *what;
	int (*run)(const struct start *start);
} steps[] = {
	{ "join its cgroup", join_limits },
	{ "take its streams", take_streams },
	{ "take its ids and capabilities", take_identity },
	{ "enter its working directory", enter_folder },
	{ "be held for inspection", ask_to_be_held },
	{ "load its filter", load_filter },
	{ "execute", execute },
};

struct failure {
	size_t step;
	int errnum;
};

static int make_limits(const struct job *job, struct limits *out, struct error *err)
{
	auto_intent struct intent intent = INTENT_DEFAULT;

	for (size_t i = 0; i + 1 < job->limits.count; i += 2)
		if (intent_set(&intent, job->limits.items[i], job->limits.items[i + 1], "host",
			       err) < 0)
			return -1;
	return job->limits.count ? limits_create(&intent, out, err) : 0;
}

/* The guest's kernel is the boundary, so all that the intent does not deny is allowed. */
static int make_filter(const struct strlist *calls, struct start *start, struct error *err)
{
	if (!calls->count)
		return 0;
	start->filter = seccomp_init(SCMP_ACT_ALLOW);
	seccomp_arch_add(start->filter, ARCH_COMPAT);
	for (size_t i = 0; i < calls->count; i++)
		if (seccomp_rule_add(start->filter, SCMP_ACT_ERRNO(EPERM),
				     seccomp_syscall_resolve_name(calls->items[i]), 0) < 0)
			return error_set(err, 0, "libseccomp cannot deny %s", calls->items[i]);
	return 0;
}

static int make_streams(struct start *start, struct workload *out)
{
	const struct job_numbers *numbers = &start->job->numbers;
	const bool *on_terminal = numbers->on_terminal;
	int *master = &out->outputs[OUTPUT_TERMINAL];

	if ((on_terminal[0] || on_terminal[1] || on_terminal[2]) &&
	    (openpty(master, &start->terminal, NULL, &numbers->modes, &numbers->size) < 0 ||
	     fcntl(*master, F_SETFL, O_NONBLOCK) < 0 || fcntl(*master, F_SETFD, FD_CLOEXEC) < 0 ||
	     fcntl(start->terminal, F_SETFD, FD_CLOEXEC) < 0))
		return -1;
	for (int fd = 0; fd < 3; fd++) {
		int ends[2], *ours = fd == STDIN_FILENO ? &out->input : &out->outputs[fd];

		if (on_terminal[fd]) {
			start->streams[fd] = fcntl(start->terminal, F_DUPFD_CLOEXEC, 0);
			*ours = fd == STDIN_FILENO ? fcntl(*master, F_DUPFD_CLOEXEC, 0) : -1;
			continue;
		}
		if (fd == STDERR_FILENO && numbers->merged) {
			start->streams[fd] =
				fcntl(start->streams[STDOUT_FILENO], F_DUPFD_CLOEXEC, 0);
			continue;
		}
		if (pipe2(ends, O_CLOEXEC) < 0)
			return -1;
		start->streams[fd] = ends[fd != STDIN_FILENO];
		*ours = ends[fd == STDIN_FILENO];
		fcntl(*ours, F_SETFL, O_NONBLOCK);
	}
	return 0;
}

static int spawn(const struct start *start, struct workload *out, struct error *err)
{
	struct failure failure = { 0 };
	int report[2];

	if (pipe2(report, O_CLOEXEC) < 0)
		return error_set(err, errno, "pipe");
	out->pid = child_fork(CHILD_PLAIN, err);
	if (out->pid == 0) {
		while (steps[failure.step].run(start) == 0)
			failure.step++;
		failure.errnum = errno;
		_exit(write(report[1], &failure, sizeof(failure)) < 0 ? 126 : 125);
	}
	fd_close(&report[1]);

	auto_close int outcome = report[0];
	if (out->pid < 0)
		return -1;
	if (read(outcome, &failure, sizeof(failure)) != sizeof(failure))
		return 0;
	if (steps[failure.step].run != execute)
		return error_set(err, failure.errnum, "the workload could not %s",
				 steps[failure.step].what);
	out->exec_errno = failure.errnum;
	return 0;
}

int workload_start(const struct job *job, struct workload *out, struct error *err)
{
	const struct job_numbers *numbers = &job->numbers;
	struct start start = { .job = job, .limits = &out->limits, .terminal = -1, .program = -1 };
	bool could_write_settings = numbers->uid == 0 || numbers->caps >> CAP_DAC_OVERRIDE & 1;
	siginfo_t stop;

	*out = (struct workload){ .input = -1, .outputs = { -1, -1, -1 } };
	if (make_limits(job, &out->limits, err) < 0 ||
	    make_filter(&job->deny_calls, &start, err) < 0)
		return -1;
	if (could_write_settings && !(numbers->caps >> CAP_SYS_ADMIN & 1) &&
	    files_guard_settings(err) < 0)
		return -1;
	if (make_streams(&start, out) < 0 ||
	    (numbers->runs_heptad &&
	     (start.program = open("/proc/self/exe", O_PATH | O_CLOEXEC)) < 0))
		return error_set(err, errno, "cannot open the workload's descriptors");
	if (spawn(&start, out, err) < 0)
		return -1;
	for (int fd = 0; fd < 3; fd++)
		fd_close(&start.streams[fd]);
	fd_close(&start.terminal);
	/* WNOWAIT leaves its status, should it have died instead, for the init's loop to reap. */
	out->held = numbers->state_at_exec && !out->exec_errno &&
		    waitid(P_PID, out->pid, &stop, WEXITED | WSTOPPED | WNOWAIT) == 0 &&
		    stop.si_code == CLD_TRAPPED;
	return 0;
}

void workload_release(struct workload *workload)
{
	ptrace(PTRACE_DETACH, workload->pid, NULL, NULL);
	workload->held = false;
}
