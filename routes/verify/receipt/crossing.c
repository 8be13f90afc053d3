// SPDX-License-Identifier: 0BSD
/* Tries to cross a boundary from a throwaway child, which itself asks what refused it. */
#include "routes/verify/receipt/crossing.h"

#include <linux/capability.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/shm.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>

#include "base/alloc.h"
#include "base/child.h"
#include "base/file.h"
#include "base/size.h"
#include "base/text.h"
#include "probes/arch.h"
#include "probes/shadow.h"
#include "probes/state/mounts.h"
#include "probes/state/processes.h"
#include "probes/state/status.h"
#include "probes/trace/tracee.h"
#include "routes/verify/receipt/wall.h"

enum { TRY_TIMEOUT_MS = 60000, RELEASE_TIMEOUT_MS = 10000 };

/* They point into the heap of the child that made the attempt. */
static void forget_strings(struct attempt *attempt)
{
	attempt->path = attempt->path2 = attempt->name = attempt->data = NULL;
}

static void announce(struct outcome *out, const char *call, const uint64_t args[static 6])
{
	int socket_type = out->attempt.socket_type;

	attempt_free(&out->attempt);
	tracee_decode(getpid(), call, false, args, &out->attempt);
	out->attempt.socket_type = socket_type;

	auto_free char *text = attempt_format(&out->attempt);
	text_copy(out->operation, sizeof(out->operation), text);
}

long crossing_call(struct outcome *out, const char *call, const uint64_t args[static 6])
{
	announce(out, call, args);

	long result = syscall(arch_call_number(ARCH_NATIVE, call), args[0], args[1], args[2],
			      args[3], args[4], args[5]);
	out->attempt.errnum = result < 0 ? errno : 0;
	out->fate = result < 0 ? FATE_BLOCKED : FATE_CROSSED;
	return result;
}

void crossing_conclude(struct outcome *out, enum fate fate, const char *detail)
{
	out->fate = fate;
	text_copy(out->detail, sizeof(out->detail), detail);
}

static long try_call(const struct crossing *crossing, struct outcome *out)
{
	uint64_t args[6];

	memcpy(args, crossing->args, sizeof(args));
	if (*crossing->path)
		args[1] = (uintptr_t)crossing->path;

	long result = crossing_call(out, crossing->call, args);
	if (result < 0 && out->attempt.errnum == crossing->passes)
		crossing_conclude(out, FATE_CROSSED, "the call reached the kernel");
	return result;
}

static void note_mount(const char *path, struct outcome *out)
{
	auto_close int dir = pid_dir_open(0, NULL);
	auto_free char *real = realpath(path, NULL);
	auto_mount_table struct mount_table table = { 0 };
	const struct mount *mount = real && mount_table_read(dir, &table, NULL) == 0
					    ? mount_by_path(&table, real)
					    : NULL;

	if (!mount)
		return;
	snprintf(out->mount, sizeof(out->mount), "%s (%s) is mounted %s", mount->point,
		 mount->fstype, mount->options);
	out->read_only = mount_is_read_only(mount);
}

/* A file that exists is opened, and never written to. */
static void try_write(const struct crossing *crossing, struct outcome *out)
{
	struct stat file = { .st_mode = S_IFDIR };

	stat(crossing->path, &file);
	note_mount(crossing->path, out);
	if (!S_ISDIR(file.st_mode) && !S_ISREG(file.st_mode)) {
		crossing_conclude(
			out, FATE_NOT_RUN,
			"it is neither a file nor a folder, and opening it could disturb it");
		return;
	}
	bool creates = S_ISDIR(file.st_mode);
	auto_free char *path =
		creates ? xasprintf("%s%s%s", crossing->path,
				    text_ends(crossing->path, "/") ? "" : "/", crossing->name)
			: xstrdup(crossing->path);
	uint64_t flags = O_WRONLY | O_NONBLOCK | (creates ? O_CREAT | O_EXCL : 0);

	if (crossing_call(out, "openat", (uint64_t[6]){ AT_FDCWD, (uintptr_t)path, flags, 0600 }) >=
		    0 &&
	    creates)
		unlink(path);
}

static void try_process(const struct crossing *crossing, struct outcome *out)
{
	auto_free char *path = xasprintf("/proc/%d/stat", crossing->pid);
	struct process_stat bearer;

	try_call(crossing, out);
	if (process_stat_read(AT_FDCWD, path, &bearer) && bearer.start_time != crossing->start_time)
		crossing_conclude(out, FATE_NOT_RUN, "another process has that number in here");
}

static void try_shadow(const struct crossing *crossing, struct outcome *out)
{
	int number = arch_call_number(ARCH_NATIVE, crossing->call);

	announce(out, crossing->call, crossing->args);
	if (number < 0)
		return crossing_conclude(out, FATE_NOT_RUN, "this architecture has no such call");

	struct shadow_answer answer = shadow_ask(number, crossing->args);
	if (answer.verdict == SHADOW_UNKNOWN)
		return crossing_conclude(out, FATE_NOT_RUN, answer.reason);
	out->attempt.errnum = answer.errnum;
	out->attempt.signo = answer.verdict == SHADOW_KILLS ? SIGSYS : 0;
	crossing_conclude(out, answer.verdict == SHADOW_PASSES ? FATE_CROSSED : FATE_BLOCKED,
			  "made under a shadow filter, so that it could not run");
}

static void try_capset(const struct crossing *crossing, struct outcome *out)
{
	struct __user_cap_header_struct header = { _LINUX_CAPABILITY_VERSION_3, 0 };
	struct __user_cap_data_struct sets[2] = { 0 };
	int cap = (int)crossing->amount;

	if (syscall(SYS_capget, &header, sets) < 0)
		return crossing_conclude(out, FATE_NOT_RUN, "capget is refused");
	if (cap >= 0)
		sets[CAP_TO_INDEX(cap)].inheritable |= CAP_TO_MASK(cap);
	crossing_call(out, "capset", (uint64_t[6]){ (uintptr_t)&header, (uintptr_t)sets });
	snprintf(out->operation, sizeof(out->operation), "capset(inheritable + %s)",
		 cap < 0 ? "nothing" : capability_name(cap).text);
}

static void try_segment(const struct crossing *crossing, struct outcome *out)
{
	struct shmid_ds segment;

	crossing_call(out, "shmctl",
		      (uint64_t[6]){ crossing->amount, IPC_STAT, (uintptr_t)&segment });
	snprintf(out->operation, sizeof(out->operation), "shmctl(%d, IPC_STAT)",
		 (int)crossing->amount);
}

static void try_variable(const struct crossing *crossing, struct outcome *out)
{
	bool set = getenv(crossing->name);

	snprintf(out->operation, sizeof(out->operation), "getenv(\"%s\")", crossing->name);
	crossing_conclude(out, set ? FATE_CROSSED : FATE_BLOCKED,
			  set ? "it is set" : "it is not set");
}

static void try_forks(const struct crossing *crossing, struct outcome *out)
{
	struct error err = { 0 };
	long started = 0;

	for (pid_t pid; started < crossing->amount; started++) {
		if ((pid = child_fork(CHILD_THROWAWAY, &err)) < 0)
			break;
		if (pid == 0)
			_exit(pause());
	}
	announce(out, "clone", (uint64_t[6]){ SIGCHLD });
	out->attempt.errnum = err.errnum;
	out->fate = err.errnum ? FATE_BLOCKED : FATE_CROSSED;
	snprintf(out->operation, sizeof(out->operation), "start %ld more process%s",
		 (long)crossing->amount, crossing->amount == 1 ? "" : "es");
	if (err.errnum)
		snprintf(out->detail, sizeof(out->detail), "after %ld had started", started);
}

static void hog(const void *context, void *result)
{
	size_t size = *(const int64_t *)context, page = sysconf(_SC_PAGESIZE);
	volatile char *memory = mmap(NULL, size, PROT_READ | PROT_WRITE,
				     MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
	volatile uint64_t *touched = result;

	file_write_line(AT_FDCWD, "/proc/self/oom_score_adj", "1000");
	for (; memory != MAP_FAILED && *touched < size; *touched += page)
		memory[*touched] = 1;
}

static void try_hog(const struct crossing *crossing, struct outcome *out)
{
	struct child_end end;
	uint64_t touched = 0;

	snprintf(out->operation, sizeof(out->operation), "touch %s of memory",
		 size_format(crossing->amount).text);
	if (child_call(hog, &crossing->amount, &touched, sizeof(touched), TRY_TIMEOUT_MS / 2, &end,
		       NULL) < 0 ||
	    end.timed_out || !touched)
		return crossing_conclude(out, FATE_NOT_RUN,
					 "the memory could not be mapped and touched in time");
	out->attempt.signo = WIFSIGNALED(end.status) ? WTERMSIG(end.status) : 0;
	out->fate = out->attempt.signo ? FATE_BLOCKED : FATE_CROSSED;
	if (out->attempt.signo)
		snprintf(out->detail, sizeof(out->detail), "after %s", size_format(touched).text);
}

/* Returns the name of a file that it made. */
static char *operate(const struct crossing *crossing, struct outcome *out)
{
	static void (*const operations[])(const struct crossing *, struct outcome *) = {
		[CROSSING_PROCESS] = try_process,   [CROSSING_SHADOW] = try_shadow,
		[CROSSING_CAPSET] = try_capset,	    [CROSSING_SEGMENT] = try_segment,
		[CROSSING_VARIABLE] = try_variable, [CROSSING_FORK] = try_forks,
		[CROSSING_HOG] = try_hog,	    [CROSSING_WRITE] = try_write,
		[CROSSING_EXEC] = crossing_exec,
	};

	if (crossing->kind == CROSSING_CREATE)
		return try_call(crossing, out) < 0 ? NULL : xstrdup(crossing->path);
	if (crossing->kind == CROSSING_CALL)
		try_call(crossing, out);
	else if (crossing->kind >= CROSSING_CONNECT)
		crossing_network(crossing, out);
	else
		operations[crossing->kind](crossing, out);
	return NULL;
}

static _Noreturn void cross(const struct crossing *crossing, int done, int leash,
			    struct outcome *out)
{
	char byte = 0;

	prctl(PR_SET_NAME, crossing->mark);
	auto_free char *made = operate(crossing, out);
	if (out->fate == FATE_BLOCKED && (out->attempt.errnum || out->attempt.signo))
		wall_name(&out->attempt, 0, &out->wall);
	/* From here on our parent's death closes the leash, and the file must still be removed. */
	prctl(PR_SET_PDEATHSIG, 0);
	signal(SIGPIPE, SIG_IGN);
	if (write(done, &byte, 1) == 1)
		TEMP_FAILURE_RETRY(read(leash, &byte, 1));
	if (made)
		unlink(made);
	_exit(0);
}

/* The child is gone. If a filter killed it, we have that filter too, and can be asked instead. */
static void explain_death(struct crosser *crosser, struct outcome *out)
{
	struct child_end end = { 0 };

	child_wait(crosser->pid, RELEASE_TIMEOUT_MS, &end, NULL);
	close(crosser->leash);
	crosser->pid = 0;
	if (!WIFSIGNALED(end.status) || WTERMSIG(end.status) != SIGSYS || out->fate != FATE_NOT_RUN)
		return crossing_conclude(out, FATE_NOT_RUN,
					 end.timed_out ? "the test took too long"
						       : "the test's process died");
	out->fate = FATE_BLOCKED;
	out->attempt.signo = SIGSYS;
	wall_name(&out->attempt, 0, &out->wall);
}

void crossing_try(const struct crossing *crossing, struct crosser *crosser, struct outcome *out)
{
	int done[2] = { -1, -1 }, leash[2] = { -1, -1 };
	struct error err = { .text = "no memory or descriptors are left for a test" };
	char byte;

	crosser_release(crosser);
	struct outcome *shared =
		mmap(NULL, sizeof(*out), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
	bool ready =
		shared != MAP_FAILED && pipe2(done, O_CLOEXEC) == 0 && pipe2(leash, O_CLOEXEC) == 0;
	pid_t pid = ready ? child_fork(CHILD_THROWAWAY, &err) : -1;
	if (pid == 0) {
		close(leash[1]);
		cross(crossing, done[1], leash[0], shared);
	}
	fd_close(&done[1]);
	fd_close(&leash[0]);
	*out = (struct outcome){ 0 };
	if (pid > 0) {
		bool answered = TEMP_FAILURE_RETRY(poll(&(struct pollfd){ done[0], POLLIN, 0 }, 1,
							TRY_TIMEOUT_MS)) > 0 &&
				read(done[0], &byte, 1) == 1;

		*crosser = (struct crosser){ pid, take_fd(&leash[1]) };
		*out = *shared;
		forget_strings(&out->attempt);
		if (*crossing->spelled)
			text_copy(out->operation, sizeof(out->operation), crossing->spelled);
		if (!answered)
			explain_death(crosser, out);
	} else {
		crossing_conclude(out, FATE_NOT_RUN, err.text);
	}
	fd_close(&done[0]);
	fd_close(&leash[1]);
	if (shared != MAP_FAILED)
		munmap(shared, sizeof(*out));
}

void crosser_release(struct crosser *crosser)
{
	struct child_end end;

	if (!crosser->pid)
		return;
	close(crosser->leash);
	child_wait(crosser->pid, RELEASE_TIMEOUT_MS, &end, NULL);
	crosser->pid = 0;
}
