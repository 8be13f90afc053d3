// SPDX-License-Identifier: 0BSD
/* The command under observation. */
#include "probes/trace/subject.h"

#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>

#include "base/alloc.h"
#include "base/child.h"
#include "base/clock.h"
#include "base/escape.h"
#include "base/file.h"
#include "base/strlist.h"
#include "probes/trace/tracee.h"

static const int forwarded[] = { SIGHUP,  SIGINT,  SIGQUIT, SIGTERM, SIGUSR1,  SIGUSR2,
				 SIGALRM, SIGTSTP, SIGTTIN, SIGTTOU, SIGWINCH, SIGPIPE };

/* What the handler needs, and what it leaves behind. */
static volatile sig_atomic_t recipient, terminal_stop;
static struct sigaction displaced[ARRAY_LEN(forwarded)];

/* The terminal signals the whole process group, so the subject has that signal already. */
static void forward(int signo, siginfo_t *info, UNUSED void *frame)
{
	int saved = errno;
	bool from_process =
		info->si_code == SI_USER || info->si_code == SI_QUEUE || info->si_code == SI_TKILL;
	bool from_leader_hangup = signo == SIGHUP && getsid(0) == getpid();

	if (signo == SIGTSTP || signo == SIGTTIN || signo == SIGTTOU)
		terminal_stop = true;
	if (recipient > 0 && (from_process || from_leader_hangup) && info->si_pid != recipient &&
	    info->si_pid != getpid())
		kill(recipient, signo);
	errno = saved;
}

static _Noreturn void become(const struct subject_request *request, int gate)
{
	/* Searched now, so that an observer sees one exec and not a failure for each folder. */
	char *program = subject_find_program(request->argv[0]);
	char go;

	if (request->stdout_to_stderr)
		dup2(STDERR_FILENO, STDOUT_FILENO);
	if (request->stderr_fd >= 0)
		dup2(request->stderr_fd, STDERR_FILENO);
	if (TEMP_FAILURE_RETRY(read(gate, &go, 1)) != 1)
		_exit(125);
	if (request->prepare)
		request->prepare(request->context);
	execvp(program ? program : request->argv[0], request->argv);

	/* As to a shell, a folder of PATH that may not be searched holds nothing. */
	int errnum = !program && errno == EACCES ? ENOENT : errno;
	const char *message =
		xasprintf("heptad: %s: %s\n", escape_terminal(request->argv[0]), strerror(errnum));
	file_write_all(STDERR_FILENO, message, strlen(message));
	_exit(errnum == ENOENT ? 127 : 126);
}

int subject_start(const struct subject_request *request, struct subject *out, struct error *err)
{
	struct sigaction action = { .sa_sigaction = forward, .sa_flags = SA_SIGINFO | SA_RESTART };
	int ends[2];

	if (pipe2(ends, O_CLOEXEC) < 0)
		return error_set(err, errno, "cannot make a pipe");
	auto_close int gate = ends[0];
	auto_close int opener = ends[1];
	pid_t pid = child_fork(CHILD_SUBJECT, err);
	if (pid < 0)
		return -1;
	if (pid == 0) {
		fd_close(&opener);
		become(request, gate);
	}
	recipient = pid;
	for (size_t i = 0; i < ARRAY_LEN(forwarded); i++)
		sigaction(forwarded[i], &action, &displaced[i]);
	*out = (struct subject){ pid, take_fd(&opener) };
	return 0;
}

void subject_release(struct subject *subject)
{
	file_write_all(subject->gate, "", 1);
	fd_close(&subject->gate);
}

/* A continued process runs again, or, while its tracer is stopped, has SIGCONT pending. */
static bool is_still_stopped(int pid_dir)
{
	char text[4096];

	if (file_read_line(pid_dir, "status", text, sizeof(text)) < 0)
		return false;

	const char *pending = strstr(text, "\nShdPnd:");
	if (pending && strtoull(pending + strlen("\nShdPnd:"), NULL, 16) &
			       (1 << (SIGCONT - 1) | 1 << (SIGKILL - 1)))
		return false;
	return strcasestr(text, "\nState:\tt");
}

/* Someone may continue or kill the subject alone, and a stopped heptad would never hear of it. */
static pid_t start_waker(pid_t pid)
{
	auto_close int pid_dir = tracee_dir_open(pid);
	pid_t waker = pid_dir < 0 ? -1 : child_fork(CHILD_THROWAWAY, NULL);

	if (waker != 0)
		return waker;
	for (;;) {
		poll(NULL, 0, 100);
		if (!is_still_stopped(pid_dir))
			kill(getppid(), SIGCONT);
	}
}

void subject_mirror_stop(pid_t pid, int signo, bool alone)
{
	struct sigaction ours, plain = { .sa_handler = SIG_DFL };

	if (!alone && !terminal_stop)
		return;
	terminal_stop = false;
	pid_t waker = start_waker(pid);
	bool caught = sigaction(signo, &plain, &ours) == 0;
	kill(getpid(), signo);
	if (caught)
		sigaction(signo, &ours, NULL);
	child_kill(waker);

	/* By now the terminal may have stopped it anew, and that stop must stand. */
	auto_close int pid_dir = tracee_dir_open(pid);
	if ((pid_dir < 0 || is_still_stopped(pid_dir)) && !terminal_stop)
		kill(pid, SIGCONT);
}

void subject_stop_note(struct subject_stop *stop, int signo, bool alone)
{
	int64_t now = clock_now_ms();

	*stop = (struct subject_stop){ signo, alone, now, now };
}

void subject_stop_settle(struct subject_stop *stop, pid_t pid, bool busy)
{
	enum { QUIET_MS = 100, PATIENCE_MS = 1000 };

	/* A process that is not our subject has a parent of its own to mirror its stops. */
	if (pid != recipient)
		stop->signo = 0;
	if (!stop->signo)
		return;

	int64_t now = clock_now_ms();
	if (busy)
		stop->last_busy_ms = now;
	if (!stop->alone && now - stop->last_busy_ms < QUIET_MS &&
	    now - stop->began_ms < PATIENCE_MS)
		return;
	subject_mirror_stop(pid, stop->signo, stop->alone);
	stop->signo = 0;
}

int subject_wait(pid_t pid, struct error *err)
{
	for (int status;;) {
		if (TEMP_FAILURE_RETRY(waitpid(pid, &status, WUNTRACED)) < 0)
			return error_set(err, errno, "cannot wait for the command");
		if (!WIFSTOPPED(status))
			return status;
		subject_mirror_stop(pid, WSTOPSIG(status), true);
	}
}

void subject_end(struct subject *subject)
{
	recipient = 0;
	fd_close(&subject->gate);
	for (size_t i = 0; i < ARRAY_LEN(forwarded); i++)
		sigaction(forwarded[i], &displaced[i], NULL);
}

char *subject_find_program(const char *name)
{
	const char *search = getenv("PATH");
	auto_free char *folders = xstrdup(search ? search : "/bin:/usr/bin");
	auto_free char *not_executable = NULL;
	struct stat file;

	if (strchr(name, '/'))
		return xstrdup(name);
	for (char *rest = folders, *folder; (folder = strsep(&rest, ":"));) {
		auto_free char *path = xasprintf("%s/%s", *folder ? folder : ".", name);

		if (stat(path, &file) < 0 || !S_ISREG(file.st_mode))
			continue;
		if (access(path, X_OK) == 0)
			return take_ptr(&path);
		if (!not_executable)
			not_executable = take_ptr(&path);
	}
	return take_ptr(&not_executable);
}
