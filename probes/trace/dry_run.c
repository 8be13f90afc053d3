// SPDX-License-Identifier: 0BSD
/* Decides which calls a dry run holds back, and what they return. */
#include "probes/trace/dry_run.h"

#include <fcntl.h>
#include <linux/fs.h>
#include <sched.h>
#include <string.h>
#include <sys/sysmacros.h>

#include "base/alloc.h"
#include "base/text.h"
#include "probes/trace/tracee.h"

static bool answer(struct task *task, int errnum)
{
	task->result = -errnum;
	return true;
}

static bool was_withheld(const struct ledger *ledger, const char *path, enum file_use use)
{
	return ledger_find(ledger, &(struct ledger_row){ path, use, .outcome = OUTCOME_WITHHELD });
}

/* Whether the program has reason to be sure that the path is, or is not, there. */
static bool is_missing(const struct ledger *ledger, const struct trace_call *call)
{
	return call->path.resolved && !call->path.existed &&
	       !was_withheld(ledger, call->attempt.path, USE_CREATE);
}

static bool is_taken(const struct ledger *ledger, const char *path, const struct trace_path *facts)
{
	return facts->existed && !was_withheld(ledger, path, USE_REMOVE);
}

/* /dev/null and its kin (major 1), terminals (5) and ptys (136 to 143), by devices.txt. */
static bool keeps_nothing(const struct stat *file)
{
	unsigned kind = major(file->st_rdev), unit = minor(file->st_rdev);

	return S_ISFIFO(file->st_mode) ||
	       (S_ISCHR(file->st_mode) &&
		((kind == 1 && (unit == 3 || unit == 5 || (unit >= 7 && unit <= 9))) ||
		 (kind == 5 && unit <= 2) || (kind >= 136 && kind <= 143)));
}

/* Output belongs to the user, who chose where it goes. Opening it again would empty a file. */
static bool is_harmless_to_write(struct locus *locus, const char *path)
{
	static const char *const own_names[][2] = {
		{ "/dev/stdout", "1" }, { "/dev/stderr", "2" },	  { "/dev/stdin", "0" },
		{ "/dev/fd/", "" },	{ "/proc/self/fd/", "" },
	};
	struct stat file;

	for (size_t i = 0; i < ARRAY_LEN(own_names); i++) {
		if (!text_starts(path, own_names[i][0]))
			continue;

		auto_free char *name =
			xasprintf("fd/%s%s", own_names[i][1], path + strlen(own_names[i][0]));
		return fstatat(locus->dir, name, &file, 0) == 0 && keeps_nothing(&file);
	}
	/* We might follow a link to somewhere else than the process would. */
	return locus_stat(locus, path, text_equal(path, "/dev/ptmx"), &file) &&
	       keeps_nothing(&file);
}

/* We may be able to read more than the process can, and must not pass that on. */
static int open_content(struct locus *locus, const char *path)
{
	auto_free char *route = locus_route(locus, path);
	struct stat file, process;

	if (!route || stat(route, &file) < 0 || !S_ISREG(file.st_mode) ||
	    fstat(locus->dir, &process) < 0 ||
	    (process.st_uid != geteuid() && !(file.st_mode & S_IROTH)))
		return -1;
	return open(route, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
}

static bool withhold_open(struct locus *locus, const struct ledger *ledger,
			  const struct trace_call *call, struct task *task)
{
	const struct attempt *attempt = &call->attempt;
	uint64_t flags = attempt_flags(attempt);
	bool writes = (flags & O_ACCMODE) != O_RDONLY || flags & O_TRUNC;
	bool unnamed = (flags & O_TMPFILE) == O_TMPFILE;
	bool pretended = call->path.resolved && !call->path.existed &&
			 was_withheld(ledger, attempt->path, USE_CREATE);
	struct stat file;
	char first;

	/* Unread, openat2's flags could be any. */
	if (attempt_is(attempt, "openat2") && !tracee_read(task->tid, task->args[2], &first, 1))
		return answer(task, EFAULT);
	if (flags & O_PATH || (!writes && !(flags & O_CREAT)))
		return false;
	/* Through a dangling link, O_CREAT makes the target. */
	if (!writes && call->path.existed && locus_stat(locus, attempt->path, true, &file))
		return false;
	if (!call->path.given)
		return answer(task, EFAULT);
	if (call->path.resolved && is_harmless_to_write(locus, attempt->path))
		return false;
	if (flags & O_CREAT && flags & O_EXCL && is_taken(ledger, attempt->path, &call->path))
		return answer(task, EEXIST);
	if (!(flags & O_CREAT) && !unnamed && !pretended && is_missing(ledger, call))
		return answer(task, ENOENT);
	task->stand_in = (struct stand_in){
		.wanted = true,
		.close_on_exec = flags & O_CLOEXEC,
		.empty_text = attempt_argument(attempt, 'p', 0) + strlen(call->path.given),
		.content = (flags & O_ACCMODE) == O_RDWR && !(flags & (O_TRUNC | O_EXCL))
				   ? open_content(locus, attempt->path)
				   : -1,
	};
	return true;
}

/* Netlink goes to the kernel, and AF_UNSPEC only undoes a connection. */
static bool reaches_out(const struct trace_call *call)
{
	int family = call->attempt.address.ss_family;

	return call->unreadable ||
	       (call->attempt.address_len && family != AF_NETLINK && family != AF_UNSPEC);
}

static bool withhold_other(const struct attempt *attempt, struct task *task)
{
	uint32_t request = attempt->args[1];

	/* Each would make changes that no call shows. */
	if (attempt_is(attempt, "io_uring_setup socketcall") ||
	    text_starts(attempt->call, "syscall_"))
		return answer(task, ENOSYS);
	if (attempt_is(attempt, "open_by_handle_at") &&
	    attempt_flags(attempt) & (O_ACCMODE | O_TRUNC))
		return answer(task, EPERM);
	if (attempt_is(attempt, "clone clone3") && attempt_flags(attempt) & CLONE_UNTRACED)
		return answer(task, EPERM);
	if (attempt_is(attempt, "acct swapon swapoff mq_unlink"))
		return answer(task, 0);
	/* chattr needs no more than a descriptor that is open for reading. */
	return attempt_is(attempt, "ioctl") &&
	       (request == FS_IOC_SETFLAGS || request == FS_IOC32_SETFLAGS ||
		request == FS_IOC_FSSETXATTR) &&
	       answer(task, 0);
}

bool dry_run_withholds(struct locus *locus, const struct ledger *ledger,
		       const struct trace_call *call, struct task *task)
{
	const struct attempt *attempt = &call->attempt;

	switch (task->shape->effect) {
	case EFFECT_OPEN:
		return withhold_open(locus, ledger, call, task);
	case EFFECT_CREATE:
		return answer(task, is_taken(ledger, attempt->path, &call->path) ? EEXIST : 0);
	case EFFECT_LINK:
		return answer(task, is_taken(ledger, attempt->path2, &call->path2) ? EEXIST : 0);
	case EFFECT_RENAME:
		if (attempt_flags(attempt) & RENAME_NOREPLACE &&
		    is_taken(ledger, attempt->path2, &call->path2))
			return answer(task, EEXIST);
		return answer(task, is_missing(ledger, call) ? ENOENT : 0);
	case EFFECT_REMOVE:
		return answer(task, is_missing(ledger, call) ? ENOENT : 0);
	case EFFECT_ALTER:
		return !trace_call_is_in_memory(call) && answer(task, 0);
	case EFFECT_TRUNCATE:
		return answer(task, 0);
	case EFFECT_MOUNT:
		return answer(task, attempt_is(attempt, "mount umount umount2") ? 0 : ENOSYS);
	case EFFECT_BIND:
		return (attempt->path || call->unreadable) && answer(task, 0);
	case EFFECT_CONNECT:
	case EFFECT_SEND:
		return reaches_out(call) &&
		       answer(task, attempt->path ? ECONNREFUSED : ENETUNREACH);
	default:
		return withhold_other(attempt, task);
	}
}
