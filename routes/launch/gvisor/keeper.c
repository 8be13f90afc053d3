// SPDX-License-Identifier: 0BSD
/* The child that stands between the supervisor and runsc. */
#include "routes/launch/gvisor/keeper.h"

#include <grp.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/prctl.h>
#include <sys/wait.h>

#include "base/alloc.h"
#include "base/child.h"
#include "base/file.h"
#include "base/text.h"

/* What runsc exits with when it fails itself. A workload may too, but then the log is empty. */
enum { RUNSC_FAILED = 128, LOG_LIMIT = MIB };

/* runsc always runs rootless, so that its file server has no more power than the workload. */
static _Noreturn void be_runsc(const struct keeper_request *request, const char *bundle,
			       int trouble)
{
	const struct identity *id = &request->bundle.identity;
	struct strlist argv = { 0 };
	bool ready = setpgid(0, 0) == 0 && limits_join(request->limits) == 0;

	strlist_add(&argv, request->runsc);
	strlist_addf(&argv, "--network=%s", request->bundle.intent->host_network ? "host" : "none");
	strlist_addf(&argv, "--root=%s/state", bundle);
	strlist_addf(&argv, "--log=%s/log", bundle);
	strlist_split(&argv, "--log-format=json --rootless --ignore-cgroups run", " ");
	strlist_addf(&argv, "--bundle=%s", bundle);
	strlist_addf(&argv, "--pid-file=%s/pid", bundle);
	/* Its name becomes that of an abstract socket, so it must be unique. */
	strlist_add(&argv, strrchr(bundle, '/') + 1);
	for (int fd = 0; fd < 3; fd++)
		ready = ready && dup2(request->streams[fd], fd) == fd;
	if (request->bundle.switches_user) {
		for (int fd = 0; fd < 3; fd++)
			ready = ready && fchown(fd, id->host_uid, id->host_gid) == 0;
		ready = ready && setgroups(0, NULL) == 0 && setgid(id->host_gid) == 0 &&
			setuid(id->host_uid) == 0;
	}
	close_range(3, ~0U, CLOSE_RANGE_CLOEXEC);
	if (ready && chdir(bundle) == 0 && child_follow_parent(SIGKILL))
		execve(request->runsc, argv.items, (char *[]){ NULL });
	_exit(file_write_all(trouble, &errno, sizeof(errno)) < 0);
}

static pid_t start_runsc(const struct keeper_request *request, const char *bundle,
			 struct error *err)
{
	int trouble[2], errnum = 0;

	if (pipe2(trouble, O_CLOEXEC) < 0)
		return error_set(err, errno, "pipe");
	pid_t pid = child_fork(CHILD_PLAIN, err);
	if (pid == 0)
		be_runsc(request, bundle, trouble[1]);
	fd_close(&trouble[1]);
	if (read(trouble[0], &errnum, sizeof(errnum)) > 0)
		pid = error_set(err, errnum, "cannot start %s", request->runsc);
	fd_close(&trouble[0]);
	return pid;
}

/* gVisor's kernel hands a signal from outside to the workload. 0 until it is there. */
static pid_t sandbox_of(const char *bundle)
{
	auto_free char *path = xasprintf("%s/pid", bundle);
	uint64_t pid;

	return file_read_u64(AT_FDCWD, path, &pid) && pid > 1 && pid < INT32_MAX ? (pid_t)pid : 0;
}

/* The number comes from a file of runsc's user, so the signal is sent with no more than its right.
 */
static void signal_sandbox(const struct keeper_request *request, pid_t sandbox, int signo)
{
	uid_t own = geteuid(), theirs = request->bundle.identity.host_uid;

	if (setresuid(theirs, theirs, own) == 0)
		kill(sandbox, signo);
	if (setresuid(own, own, own) < 0)
		return;
	child_follow_parent(KEEPER_END);
}

static int keep(const struct keeper_request *request, const char *bundle, pid_t runsc)
{
	sigset_t all;
	int status = 0;

	sigfillset(&all);
	while (waitpid(runsc, &status, WNOHANG) == 0) {
		int signo = sigwaitinfo(&all, NULL);
		pid_t sandbox = sandbox_of(bundle);

		if (signo == KEEPER_END ||
		    (!sandbox && (signo == SIGINT || signo == SIGTERM || signo == SIGHUP)))
			kill(-runsc, SIGKILL);
		else if (signo > 0 && signo != SIGCHLD && sandbox)
			signal_sandbox(request, sandbox, signo);
	}
	/* The sandbox and its file server die with runsc, and are then ours to reap. */
	kill(-runsc, SIGKILL);
	while (wait(NULL) > 0)
		continue;
	return status;
}

static void read_log(const char *bundle, struct keeper_report *report)
{
	auto_free char *path = xasprintf("%s/log", bundle);
	auto_strbuf struct strbuf log = { 0 };

	if (file_read(AT_FDCWD, path, LOG_LIMIT, &log, NULL) < 0)
		return;

	auto_json json_t *entry = json_loadb(log.data, log.len, JSON_DISABLE_EOF_CHECK, NULL);
	const char *message = json_get_text(entry, "msg");
	if (!message)
		return;
	report->started = false;
	error_format(&report->err, 0, "runsc: %s", message);
	if (strstr(message, "error finding executable") || strstr(message, "failed to load"))
		report->exec_errno = strstr(message, "no such file")	    ? ENOENT
				     : strstr(message, "permission denied") ? EACCES
									    : ENOEXEC;
}

static void serve(const struct keeper_request *request, int report, struct keeper_report *out)
{
	AUTO(bundle_remove) struct bundle bundle = { 0 };

	if (!child_follow_parent(KEEPER_END) || prctl(PR_SET_CHILD_SUBREAPER, 1) < 0 ||
	    setsid() < 0 ||
	    (request->terminal >= 0 && ioctl(request->terminal, TIOCSCTTY, 0) < 0)) {
		error_format(&out->err, errno, "cannot start a session for runsc");
		return;
	}
	if (bundle_make(&request->bundle, &bundle, &out->err) < 0)
		return;
	pid_t runsc = start_runsc(request, bundle.path, &out->err);
	if (runsc < 0)
		return;
	/* While we hold the relay's end of a pipe, the workload never sees its input end. */
	close_range(0, report - 1, 0);
	close_range(report + 1, ~0U, 0);
	out->status = keep(request, bundle.path, runsc);
	out->started = true;
	if (child_exit_code(out->status) == RUNSC_FAILED)
		read_log(bundle.path, out);
	if (out->started && WIFEXITED(out->status) && !sandbox_of(bundle.path)) {
		out->started = false;
		error_format(&out->err, 0, "runsc ended with status %d before it made a sandbox",
			     WEXITSTATUS(out->status));
	}
}

pid_t runsc_keeper_start(const struct keeper_request *request, int *report, struct error *err)
{
	struct keeper_report words = { 0 };
	sigset_t all;
	int ends[2];

	if (pipe2(ends, O_CLOEXEC) < 0)
		return error_set(err, errno, "pipe");
	pid_t pid = child_fork(CHILD_PLAIN, err);
	if (pid == 0) {
		sigfillset(&all);
		sigprocmask(SIG_SETMASK, &all, NULL);
		serve(request, ends[1], &words);
		_exit(file_write_all(ends[1], &words, sizeof(words)) < 0);
	}
	fd_close(&ends[1]);
	*report = ends[0];
	return pid;
}
