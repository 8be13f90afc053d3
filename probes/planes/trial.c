// SPDX-License-Identifier: 0BSD
/* Recording what a probe saw. */
#include "probes/planes/trial.h"

#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <sys/wait.h>
#include <time.h>

#include "base/child.h"
#include "base/file.h"
#include "base/names.h"
#include "probes/shadow.h"
#include "probes/state/status.h"

#define FORMAT_INTO(field, format)                                                                 \
	do {                                                                                       \
		va_list args;                                                                      \
		va_start(args, format);                                                            \
		vsnprintf((field), sizeof(field), (format), args);                                 \
		va_end(args);                                                                      \
	} while (0)

void trial_init(struct trial *trial)
{
	*trial = (struct trial){ .fd = -1, .self = -1 };
}

void trial_finish(struct trial *trial)
{
	child_kill(trial->helper);
	fd_close(&trial->fd);
	fd_close(&trial->self);
	mount_table_free(&trial->mounts);
}

void trial_begin(struct trial *trial, const char *format, ...)
{
	struct finding *out = trial->out;

	out->result = RESULT_UNKNOWN;
	out->errnum = 0;
	out->reason[0] = '\0';
	FORMAT_INTO(out->operation, format);
}

void trial_conclude(struct trial *trial, enum result result, const char *format, ...)
{
	trial->out->result = result;
	FORMAT_INTO(trial->out->reason, format);
}

void trial_value(struct trial *trial, const char *format, ...)
{
	trial_errno(trial, 0);
	FORMAT_INTO(trial->out->value, format);
}

bool trial_errno(struct trial *trial, int errnum)
{
	trial->out->errnum = errnum;
	switch (errnum) {
	case 0:
		trial->out->result = RESULT_ALLOWED;
		break;
	case ENOENT:
	case ENOSYS:
	case ENODEV:
	case ENXIO:
	case ENOTTY:
	case EOPNOTSUPP:
	case EAFNOSUPPORT:
	case EPROTONOSUPPORT:
	case ESOCKTNOSUPPORT:
		trial->out->result = RESULT_ABSENT;
		break;
	case EMFILE:
	case ENFILE:
	case ENOMEM:
	case ENOBUFS:
	case EAGAIN:
		trial_conclude(trial, RESULT_UNKNOWN, "the probe itself ran short: %s (%s)",
			       strerror(errnum), errno_name(errnum));
		break;
	default:
		trial->out->result = RESULT_DENIED;
	}
	return errnum == 0;
}

long trial_call(struct trial *trial, int number, const uint64_t args[static 6])
{
	long returned = syscall(number, args[0], args[1], args[2], args[3], args[4], args[5]);

	trial_errno(trial, returned < 0 ? errno : 0);
	if (trial->out->result != RESULT_ABSENT || !trial->filtered)
		return returned;

	struct shadow_answer answer = shadow_ask(number, args);
	if (answer.verdict == SHADOW_ERRNO)
		trial_conclude(trial, RESULT_DENIED, "answered before the kernel ran it");
	else if (answer.verdict == SHADOW_UNKNOWN &&
		 (!answer.passes_or_enosys || trial->out->errnum == ENOSYS))
		trial_conclude(trial, RESULT_UNKNOWN, "%s, from the kernel or from a filter",
			       errno_name(trial->out->errnum));
	return returned;
}

void trial_expect(struct trial *trial, int errnum)
{
	if (trial->out->errnum != errnum)
		return;
	trial->out->errnum = 0;
	trial_conclude(trial, RESULT_ALLOWED, "got as far as %s, which the probe provokes",
		       errno_name(errnum));
}

void trial_absent_if(struct trial *trial, int errnum)
{
	if (trial->out->errnum == errnum)
		trial->out->result = RESULT_ABSENT;
}

void trial_unprepared(struct trial *trial)
{
	trial_conclude(trial, RESULT_UNKNOWN, "the probe needs this first, and got %s",
		       errno_name(trial->out->errnum));
}

void trial_unread(struct trial *trial, int errnum)
{
	trial->out->errnum = errnum;
	if (errnum != ENOENT)
		trial_conclude(trial, RESULT_UNKNOWN, "cannot be read: %s",
			       errnum ? strerror(errnum) : "not understood");
	else if (access("/proc/sys/kernel", F_OK) < 0)
		trial_conclude(trial, RESULT_UNKNOWN, "/proc is not mounted, or shows only a part");
	else
		trial->out->result = RESULT_ABSENT;
}

int trial_hold(struct trial *trial, int fd)
{
	fd_close(&trial->fd);
	return trial->fd = fd;
}

pid_t trial_fork(struct trial *trial)
{
	struct error err;

	child_kill(trial->helper);
	/* It stays in the probe's process group, which the runner kills at the deadline. */
	trial->helper = child_fork(CHILD_PLAIN, &err);
	if (trial->helper == 0)
		child_follow_parent(SIGKILL);
	if (trial->helper < 0) {
		trial->out->errnum = err.errnum;
		trial_conclude(trial, RESULT_UNKNOWN, "needs a second process: %s", err.text);
	}
	return trial->helper;
}

bool trial_await(struct trial *trial)
{
	struct child_end end;
	struct error err;

	if (child_wait(trial->helper, CHILD_NO_DEADLINE, &end, &err) < 0) {
		trial_conclude(trial, RESULT_UNKNOWN, "%s", err.text);
		return false;
	}
	if (WIFSTOPPED(end.status))
		return true;
	trial->helper = 0;
	if (WIFEXITED(end.status)) {
		trial_errno(trial, WEXITSTATUS(end.status));
		return false;
	}
	trial->out->signo = WTERMSIG(end.status);
	trial_conclude(trial, trial->out->signo == SIGSYS ? RESULT_DENIED : RESULT_UNKNOWN,
		       "the probe was killed by %s", signal_name(trial->out->signo));
	return false;
}

int trial_self(struct trial *trial)
{
	struct error err;

	if (trial->self < 0 && (trial->self = pid_dir_open(0, &err)) < 0)
		trial_conclude(trial, RESULT_UNKNOWN, "%s", err.text);
	return trial->self;
}

const struct mount_table *trial_mounts(struct trial *trial)
{
	struct error err;

	if (trial->mounts.count)
		return &trial->mounts;
	if (trial_self(trial) < 0)
		return NULL;
	if (mount_table_read(trial->self, &trial->mounts, &err) == 0)
		return &trial->mounts;
	trial_conclude(trial, RESULT_UNKNOWN, "%s", err.text);
	return NULL;
}

bool trial_would_load(struct trial *trial, const char *list, const char *entry)
{
	auto_strbuf struct strbuf text = { 0 };

	/* A kernel without /proc/modules has none to load. */
	if (access("/proc/modules", F_OK) < 0 || file_read(AT_FDCWD, list, MIB, &text, NULL) < 0 ||
	    strstr(strbuf_text(&text), entry))
		return false;
	trial_conclude(trial, RESULT_UNKNOWN, "not in %s, and to try it could load a module", list);
	return true;
}

struct trial_name trial_unique_name(void)
{
	struct timespec now = { 0 };
	struct trial_name name;

	clock_gettime(CLOCK_MONOTONIC, &now);
	snprintf(name.text, sizeof(name.text), "heptad-%d-%ld", getpid(), now.tv_nsec);
	return name;
}

bool trial_scratch_name(struct trial *trial, const char *folder, char out[static 64])
{
	snprintf(out, 64, "%s/.%s", folder, trial_unique_name().text);
	/* If a filter refuses unlink or kills for it, let that happen while there is no file. */
	if (unlink(out) < 0 && errno == ENOENT)
		return true;
	trial->out->errnum = errno;
	trial_conclude(trial, RESULT_UNKNOWN, "nothing was created, as unlink() in %s gives %s",
		       folder, errno_name(errno));
	return false;
}

void read_setting(struct trial *trial)
{
	char text[sizeof(trial->out->value)];

	trial_begin(trial, "%s", trial->probe->subject);
	if (file_read_line(AT_FDCWD, trial->probe->subject, text, sizeof(text)) < 0) {
		trial_unread(trial, errno);
		return;
	}
	text[strcspn(text, "\n")] = '\0';
	for (char *tab = text; (tab = strchr(tab, '\t'));)
		*tab = ' ';
	trial_value(trial, "%s", text);
}
