// SPDX-License-Identifier: 0BSD
/* Turns a tracer's events into a history. */
#include "probes/history/observer.h"

#include <fcntl.h>
#include <inttypes.h>
#include <sched.h>
#include <stdio.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/param.h>
#include <sys/sysmacros.h>
#include <sys/uio.h>
#include <sys/wait.h>

#include "base/alloc.h"
#include "base/file.h"
#include "base/names.h"
#include "base/text.h"
#include "probes/arch.h"
#include "probes/discriminators/device.h"
#include "probes/history/confinement.h"
#include "probes/history/sockets.h"
#include "probes/trace/tracee.h"

enum {
	COMPLAINT_CHUNK = 2048,
	VERDICT_TAIL = 256,
	MOST_PIECES = 8,
	MOST_NOTES = 8,
	FIRST_TUN_REQUEST = 200,
	SET_STRING = 1
};

bool observer_is_upkeep(const char *path)
{
	static const char *const marks[] = {
		"/locale",	    "/gconv",
		"/ld.so.",	    "__pycache__",
		"/nscd/",	    "/selinux",
		"/terminfo",	    "/zoneinfo",
		"/localtime",	    "/proc/filesystems",
		"/proc/mounts",	    "/proc/self/maps",
		"/proc/self/mount", "/sys/devices/system/",
		"/dev/log",
	};

	for (size_t i = 0; path && i < ARRAY_LEN(marks); i++)
		if (strstr(path, marks[i]))
			return true;
	return false;
}

/* A program that is reporting an error opens its own code and the system's files, not its input. */
static bool is_input(const struct attempt *open)
{
	static const char *const system[] = { "/usr",  "/lib", "/lib64", "/etc",
					      "/proc", "/sys", "/dev",	 "/run" };
	const char *suffix = open->path ? strrchr(open->path, '.') : NULL;

	if (!open->path || attempt_flags(open) & (O_DIRECTORY | O_PATH) ||
	    observer_is_upkeep(open->path) ||
	    (suffix && text_among(suffix, ".py .pyc .pm .rb .js .so .mo")))
		return false;
	for (size_t i = 0; i < ARRAY_LEN(system); i++)
		if (text_path_within(open->path, system[i]))
			return false;
	return true;
}

static bool stat_path(const struct task *task, const char *path, struct stat *out)
{
	auto_close int dir = tracee_dir_open(task->tid);
	auto_free char *inside = xasprintf("%s/%s", *path == '/' ? "root" : "cwd", path);

	return (dir < 0 ? stat(path, out) : fstatat(dir, inside, out, 0)) == 0;
}

static bool stat_descriptor(const struct task *task, int fd, struct stat *out)
{
	auto_close int dir = tracee_dir_open(task->tid);
	char link[32];

	snprintf(link, sizeof(link), "fd/%d", fd);
	return fstatat(dir, link, out, 0) == 0;
}

/* Failures that programs meet all the time, and that no wall but a filter gives. */
static bool is_routine(const struct task *task, const struct attempt *attempt)
{
	enum effect effect = task->shape->effect;
	uint32_t request = task->args[1];
	struct device_number number;
	struct stat file;

	if (device_expected_at(attempt->path, &number) ||
	    (effect == EFFECT_MOUNT && device_expected_at(attempt->path2, &number)))
		return attempt->errnum == EEXIST;
	if (attempt->errnum == ENOENT && attempt->path && device_furniture(attempt->path))
		return stat_path(task, device_furniture(attempt->path), &file);
	switch (attempt->errnum) {
	case ENOENT:
	case ENOTDIR:
		return effect != EFFECT_EXEC || !attempt->path ||
		       !stat_path(task, attempt->path, &file);
	case EAGAIN:
		return effect != EFFECT_FORK && effect != EFFECT_EXEC && effect != EFFECT_MAP &&
		       !attempt_is(
			       attempt,
			       "timer_create rt_sigqueueinfo rt_tgsigqueueinfo tgkill tkill io_setup");
	case ENOTTY:
		return _IOC_TYPE(request) == 'T' && _IOC_NR(request) < FIRST_TUN_REQUEST;
	case EINVAL:
		return attempt_is(
			attempt,
			"readlink readlinkat lseek madvise arch_prctl rt_sigaction prctl fadvise64");
	case EBADF:
		return !attempt_is(attempt, "dup2 dup3");
	default:
		return text_among(
			errno_name(attempt->errnum),
			"EEXIST EISDIR EINTR ECHILD ESPIPE ETIMEDOUT ENODATA ERANGE ESRCH EPIPE "
			"EINPROGRESS ENOTEMPTY ELOOP ENOEXEC ENOTSOCK ENOTCONN");
	}
}

static struct incident *record(struct history *history, struct process *process,
			       const struct task *task, struct attempt attempt)
{
	struct scene scene = { .attempt = attempt,
			       .compat = task->arch != ARCH_NATIVE,
			       .signal = process->signal };

	return history_record(history, process, task->tid, &scene);
}

static char *read_text(const struct task *task, uint64_t address, size_t len)
{
	char *text = xcalloc(1, MIN(len, COMPLAINT_CHUNK) + 1);

	tracee_read(task->tid, address, text, MIN(len, COMPLAINT_CHUNK));
	return text;
}

static void observe_failure(struct history *history, struct process *process,
			    const struct task *task)
{
	struct attempt attempt;

	task_decode(task, &attempt);
	attempt.errnum = (int)-task->result;
	if (is_routine(task, &attempt)) {
		history->routine_failures++;
		process->calls--;
		if (attempt.path && !observer_is_upkeep(attempt.path) && attempt.errnum != EINVAL &&
		    attempt.errnum != ENODATA) {
			attempt_free(&process->routine);
			process->routine = attempt;
			process->routine_at = ++history->clock;
		} else {
			attempt_free(&attempt);
		}
		return;
	}
	if (attempt_is(&attempt, "write"))
		attempt.data = read_text(task, task->args[1], MIN(task->args[2], 64));
	/* In the new mount interface the type and the options were given by earlier calls. */
	if (attempt_is(&attempt, "fsconfig fsmount")) {
		free(attempt.name);
		free(attempt.data);
		attempt.name = xstrdup(process->fstype);
		attempt.data = xstrdup(process->mount_options);
	}
	record(history, process, task, attempt);
}

static void observe_mount_setup(struct process *process, const struct task *task)
{
	AUTO(attempt_free) struct attempt step = { 0 };
	auto_free char *earlier = take_ptr(&process->mount_options);

	task_decode(task, &step);
	if (attempt_is(&step, "fsopen")) {
		free(process->fstype);
		process->fstype = take_ptr(&step.name);
	} else if (step.name && step.data && task->args[1] == SET_STRING) {
		process->mount_options =
			xasprintf("%s=%s,%.4096s", step.name, step.data, earlier ? earlier : "");
	} else {
		process->mount_options = take_ptr(&earlier);
	}
}

static void observe_complaint(struct history *history, struct process *process,
			      const struct task *task)
{
	struct iovec pieces[MOST_PIECES] = { { (void *)task->args[1], task->args[2] } };
	size_t count = 1;
	struct stat stream;

	if (text_equal(task->call, "writev"))
		count = tracee_read(task->tid, task->args[1], pieces,
				    MIN(task->args[2], MOST_PIECES) * sizeof(*pieces)) /
			sizeof(*pieces);

	bool audible = !stat_descriptor(task, (int)task->args[0], &stream) ||
		       stream.st_rdev != makedev(1, 3);
	for (size_t i = 0; i < count; i++) {
		auto_free char *text =
			read_text(task, (uintptr_t)pieces[i].iov_base, pieces[i].iov_len);

		history_complaint(history, process, text, audible);
	}
}

static void observe_output(struct history *history, const struct process *process,
			   const struct task *task)
{
	size_t len = MIN((size_t)task->result, VERDICT_TAIL);
	auto_free char *text = read_text(task, task->args[1] + task->result - len, len);

	history_output(history, process, text);
}

/* Whether a descriptor is the process's standard error under another number, as after `>&2`. */
static bool is_error_stream(const struct task *task)
{
	struct stat stream, error;

	return task->args[0] == STDERR_FILENO ||
	       (stat_descriptor(task, (int)task->args[0], &stream) &&
		stat_descriptor(task, STDERR_FILENO, &error) && stream.st_ino == error.st_ino &&
		stream.st_dev == error.st_dev);
}

static void observe_write(struct history *history, struct process *process, const struct task *task)
{
	struct attempt attempt;
	struct stat file;

	if (text_among(task->call, "write writev") &&
	    (history->incident_count || !process->complained) &&
	    (task->args[0] == STDERR_FILENO ||
	     (task->args[0] == STDOUT_FILENO && history_is_listening(history, process) &&
	      is_error_stream(task))))
		observe_complaint(history, process, task);
	else if (text_equal(task->call, "write") && task->args[0] == STDOUT_FILENO &&
		 history_is_listening(history, process))
		observe_output(history, process, task);
	if (text_among(task->call, "write pwrite64") && (uint64_t)task->result < task->args[2] &&
	    stat_descriptor(task, (int)task->args[0], &file) && S_ISREG(file.st_mode)) {
		task_decode(task, &attempt);
		attempt.short_write = true;
		record(history, process, task, attempt);
	}
}

/* Whether a call that worked does what the failed one was for. */
static bool makes_up_for(const struct attempt *worked, const struct incident *incident)
{
	const struct scene *scene = &incident->inquiry.scene;
	const struct attempt *failed = &scene->attempt;
	enum effect effect = call_shape(worked->call)->effect;

	if (effect != scene->effect || effect == EFFECT_WRITE || incident->latent)
		return false;
	if (effect == EFFECT_MAP)
		return text_equal(worked->call, failed->call) &&
		       worked->args[1] >= failed->args[1] && worked->args[2] == failed->args[2];
	if (effect == EFFECT_FORK)
		return (attempt_flags(worked) | CSIGNAL) == (scene->flags | CSIGNAL) ||
		       !scene->flags;
	/* A search along PATH, or for a library. */
	if (effect == EFFECT_LOOK && worked->path && failed->path)
		return text_equal(basename(worked->path), basename(failed->path));
	if (attempt_is(failed, "socket"))
		return attempt_is(worked, "socket") && worked->args[0] == failed->args[0];
	return text_equal(worked->path, failed->path) &&
	       (effect != EFFECT_OPEN ||
		(attempt_flags(worked) & O_ACCMODE) == (scene->flags & O_ACCMODE)) &&
	       (effect != EFFECT_ALTER || text_equal(worked->call, failed->call)) &&
	       (effect != EFFECT_ACCESS || worked->args[2] == failed->args[2] ||
		failed->errnum == ENOSYS);
}

static void observe_success(struct history *history, struct process *process,
			    const struct task *task)
{
	enum effect effect = task->shape->effect;
	bool listening = history_is_listening(history, process);
	struct attempt attempt;
	struct device_number number;
	struct stat file;

	if (effect == EFFECT_WRITE)
		return observe_write(history, process, task);
	if (effect == EFFECT_OTHER)
		confinement_observe(history, process, task);
	if (effect == EFFECT_EXEC || (effect != EFFECT_OPEN && !listening))
		return;

	task_decode(task, &attempt);
	for_each_incident(history, incident)
		if (incident->process == process && makes_up_for(&attempt, incident))
			incident->recovered = true;
	if ((effect == EFFECT_OPEN && is_input(&attempt)) || effect == EFFECT_CREATE ||
	    effect == EFFECT_RENAME ||
	    (effect == EFFECT_BIND && attempt_address(&attempt).port > 0) ||
	    (effect == EFFECT_RECEIVE && task->args[0] == STDIN_FILENO && task->result > 0))
		history_progress(history, process);

	if (effect == EFFECT_OPEN && device_expected_at(attempt.path, &number) &&
	    stat_descriptor(task, (int)task->result, &file) &&
	    (S_ISREG(file.st_mode) || (S_ISDIR(file.st_mode) && number.type))) {
		struct incident *incident = record(history, process, task, attempt);

		if (incident)
			incident->latent = true;
	} else {
		attempt_free(&attempt);
	}
}

static bool on_enter(void *context, struct task *task)
{
	struct history *history = context;

	if (task->shape->effect == EFFECT_EXEC) {
		struct process *process = history_process(history, task->tgid);
		AUTO(attempt_free) struct attempt exec = { 0 };

		task_decode(task, &exec);
		free(process->program);
		process->program = take_ptr(&exec.path);
	}
	return false;
}

static void on_leave(void *context, struct task *task)
{
	struct history *history = context;
	struct process *process = history_process(history, task->tgid);
	bool failed = task->result < 0 && task->result >= -ERRNO_LAST;

	/* An interpreter on its way out resets every signal, which is no sign that it went on. */
	process->calls += failed || !text_equal(task->call, "rt_sigaction");
	if (task->shape->effect == EFFECT_MOUNT && text_among(task->call, "fsopen fsconfig"))
		observe_mount_setup(process, task);
	if (!failed && text_among(task->call, "kill tkill tgkill pidfd_send_signal"))
		history->sent_kill |=
			task->args[text_equal(task->call, "tgkill") ? 2 : 1] == SIGKILL;
	if (sockets_observe(history, process, task) || text_equal(task->call, "rt_sigreturn"))
		return;
	if (failed)
		observe_failure(history, process, task);
	else
		observe_success(history, process, task);
}

static void leave_program_behind(struct history *history, struct process *process)
{
	history_progress(history, process);
	free(process->name);
	process->name = process->program ? xstrdup(basename(process->program)) : NULL;
	process->complained = false;
	process->socket_count = 0;
	process->routine_at = 0;
	for_each_incident(history, incident)
		incident->replaced |= incident->process == process && !incident->latent;
}

static void on_executed(void *context, struct task *task)
{
	struct history *history = context;
	struct process *process = history_process(history, task->tgid);
	auto_close int dir = tracee_dir_open(task->tid);
	auto_free char *program = xasprintf("/proc/self/fd/%d/exe", dir);
	auto_status struct status status = { 0 };
	struct privilege privilege;

	leave_program_behind(history, process);
	/* If the file would still be a gain to the process, its exec has just ignored that. */
	if (process->program && privilege_read(program, &privilege) &&
	    status_read(dir, &status, NULL) == 0 && privilege_is_gain(&privilege, &status)) {
		struct incident *incident =
			record(history, process, task,
			       (struct attempt){ "execve", .path = take_ptr(&process->program) });

		if (incident)
			incident->latent = true;
	}
}

static void on_signalled(void *context, struct task *task, const siginfo_t *info)
{
	struct process *process = history_process(context, task->tgid);

	/* A crash handler raises the signal again, and that second one says nothing. */
	if (info->si_code > 0 || info->si_signo != process->signal.si_signo)
		process->signal = *info;
}

/* The file that is mapped at the address, or NULL. */
static char *mapped_file(pid_t tid, uintptr_t address)
{
	auto_close int dir = tracee_dir_open(tid);
	auto_strbuf struct strbuf maps = { 0 };
	uintptr_t start, end;

	file_read(dir, "maps", 64 * MIB, &maps, NULL);
	for (char *rest = maps.data, *line; (line = strsep(&rest, "\n"));) {
		char *path = strchr(line, '/');

		if (!path || sscanf(line, "%" SCNxPTR "-%" SCNxPTR, &start, &end) != 2 ||
		    address < start || address >= end)
			continue;
		return xstrndup(path,
				strlen(path) -
					(text_ends(path, " (deleted)") ? strlen(" (deleted)") : 0));
	}
	return NULL;
}

static void observe_death(struct history *history, struct process *process, const struct task *task,
			  int signo)
{
	struct attempt attempt = { 0 };

	/* Of several threads, any may have made the fatal call. For other signals one speaks for
	 * all. */
	if ((process->signal_explained && signo != SIGSYS) ||
	    (signo == SIGKILL && history->sent_kill))
		return;
	process->signal_explained = true;
	if (signo == SIGSYS || signo == SIGXFSZ)
		task_decode(task, &attempt);
	if (signo == SIGBUS)
		attempt.path = mapped_file(task->tid, (uintptr_t)process->signal.si_addr);
	attempt.signo = signo;
	if (text_among(signal_name(signo), "SIGSYS SIGXFSZ SIGXCPU SIGKILL SIGSEGV SIGBUS"))
		record(history, process, task, attempt);
	else
		attempt_free(&attempt);
}

static void on_exiting(void *context, struct task *task, int status)
{
	struct history *history = context;
	struct process *process = history_process(history, task->tgid);

	/* A program may catch a fatal signal, say so and exit. */
	int caught =
		process->signal.si_code > 0 && text_among(signal_name(process->signal.si_signo),
							  "SIGXCPU SIGSEGV SIGBUS")
			? process->signal.si_signo
			: 0;
	if (status == 0)
		return;
	if (task->in_call && task->shape->effect == EFFECT_CONNECT) {
		task->result = -EINTR;
		sockets_observe(history, process, task);
	}
	sockets_abandon(history, process, task->tid);
	if (caught || WIFSIGNALED(status))
		observe_death(history, process, task, caught ? caught : WTERMSIG(status));
}

static void on_born(void *context, struct task *task, struct task *parent)
{
	history_task_born(context, task, parent);
}

static void on_gone(void *context, struct task *task, int status, const char *let_go)
{
	struct history *history = context;
	struct process *process = history_process(history, task->tgid);

	if (let_go && process->tasks == 1 && history->let_go.count < MOST_NOTES)
		strlist_addf(&history->let_go, "heptad let go of process %d, since %s", task->tgid,
			     let_go);
	if (let_go && task->in_call && task->shape->effect == EFFECT_EXEC)
		leave_program_behind(history, process);
	if (!let_go && WIFSIGNALED(status) && WTERMSIG(status) == SIGKILL)
		observe_death(history, process, task, SIGKILL);
	history_task_gone(history, task, let_go ? -1 : status);
}

const struct tracer_hooks observer_hooks = {
	.born = on_born,
	.enter = on_enter,
	.leave = on_leave,
	.executed = on_executed,
	.signalled = on_signalled,
	.exiting = on_exiting,
	.gone = on_gone,
};
