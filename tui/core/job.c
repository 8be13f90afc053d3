// SPDX-License-Identifier: 0BSD
/* Background jobs. Each message is one line of JSON on a pipe. */
#include "tui/core/job.h"

#include <signal.h>
#include <string.h>
#include <sys/wait.h>

#include "base/child.h"
#include "base/clock.h"
#include "base/file.h"
#include "base/names.h"
#include "base/text.h"
#include "tui/core/app.h"

enum { OUTPUT_KEPT = 64 * KIB, READ_SIZE = 64 * KIB, CLEAN_UP_MS = 3000, LAST_READS = 32 };

#define FAILURE_KEY "job_failure"

void job_send(int channel, json_t *message)
{
	auto_free char *line = json_format(message, true);

	json_decref(message);
	if (file_write_all(channel, line, strlen(line)) < 0)
		raise(SIGTERM);
}

/* Away from the terminal, so that nothing the job starts can draw on it or read its keys. */
static void detach(int output)
{
	int input[2] = { open("/dev/null", O_RDONLY), -1 };

	setsid();
	if (input[0] < 0 && pipe(input) == 0)
		close(input[1]);
	if (dup2(input[0], STDIN_FILENO) < 0 || dup2(output, STDOUT_FILENO) < 0 ||
	    dup2(output, STDERR_FILENO) < 0)
		_exit(125);
	close(input[0]);
}

static void close_pipes(struct job *job)
{
	fd_close(&job->channel);
	fd_close(&job->output_fd);
}

static _Noreturn void be_child(struct app *app, struct job *job, int channel, int output)
{
	struct error err = { 0 };

	child_follow_parent(job->streams == JOB_SILENT ? SIGKILL : SIGTERM);
	close_pipes(job);
	for (struct job *other = app->jobs; other; other = other->next)
		close_pipes(other);
	if (job->streams != JOB_TERMINAL)
		detach(output);
	close(output);
	if (job->kind->work(job->state, channel, &err) < 0)
		job_send(channel, json_pack("{s:o}", FAILURE_KEY, json_text(err.text)));
	_exit(0);
}

static pid_t spawn(struct app *app, struct job *job)
{
	auto_close int channel = -1, output = -1;

	if (file_pipe(&job->channel, &channel, &job->failure) < 0 ||
	    file_pipe(&job->output_fd, &output, &job->failure) < 0)
		return -1;
	fcntl(job->channel, F_SETFL, O_NONBLOCK);
	fcntl(job->output_fd, F_SETFL, O_NONBLOCK);

	pid_t pid = child_fork(CHILD_PLAIN, &job->failure);
	if (pid == 0)
		be_child(app, job, channel, output);
	return pid;
}

static void forget(struct app *app, struct job *job)
{
	for (struct job **link = &app->jobs; *link; link = &(*link)->next) {
		if (*link == job) {
			*link = job->next;
			break;
		}
	}
	close_pipes(job);
	strbuf_free(&job->unread);
	job->pid = 0;
}

static void finish(struct app *app, struct job *job)
{
	/* A copy, because end() may start the job again. */
	struct error failure = job->failure;

	forget(app, job);
	app->changed = true;
	if (job->streams == JOB_TERMINAL)
		app_await_key(app);
	if (job->kind->end)
		job->kind->end(app, job->state, *failure.text ? failure.text : NULL);
	else if (*failure.text && !job->kind->unasked)
		app_warn(app, "%s", failure.text);
}

void job_start(struct app *app, struct job *job, const struct job_kind *kind,
	       enum job_streams streams, void *state)
{
	job_drop(app, job);
	*job = (struct job){
		.kind = kind, .state = state, .streams = streams, .channel = -1, .output_fd = -1
	};
	if (streams == JOB_TERMINAL)
		app_lend_terminal(app);
	job->pid = spawn(app, job);
	if (job->pid < 0) {
		finish(app, job);
		return;
	}
	app->changed |= !kind->unasked;
	job->next = app->jobs;
	app->jobs = job;
}

static void send_signal(const struct job *job, int signo)
{
	if (kill(-job->pid, signo) < 0)
		kill(job->pid, signo);
}

void job_cancel(struct job *job)
{
	if (!job->pid)
		return;
	send_signal(job, job->streams == JOB_SILENT || job->kill_at_ms ? SIGKILL : SIGTERM);
	job->kill_at_ms = clock_now_ms() + CLEAN_UP_MS;
	error_format(&job->failure, 0, "Cancelled %s.", job->kind->name);
}

void job_drop(struct app *app, struct job *job)
{
	struct child_end end;

	strbuf_free(&job->output);
	if (!job->pid)
		return;
	job_cancel(job);
	close_pipes(job);
	child_wait(job->pid, CLEAN_UP_MS, &end, NULL);
	forget(app, job);
}

size_t jobs_watch(const struct app *app, struct pollfd *fds, size_t room, int64_t *deadline_ms)
{
	size_t count = 0;

	for (const struct job *job = app->jobs; job && count + 2 <= room; job = job->next) {
		fds[count++] = (struct pollfd){ .fd = job->channel, .events = POLLIN };
		fds[count++] = (struct pollfd){ .fd = job->output_fd, .events = POLLIN };
		*deadline_ms = deadline_sooner(*deadline_ms, job->kill_at_ms);
	}
	return count;
}

/* One read, so that a flood cannot keep the keys waiting. Returns whether it gave anything. */
static bool read_some(int *fd, struct strbuf *into)
{
	char chunk[READ_SIZE];
	ssize_t len = *fd < 0 ? -1 : read(*fd, chunk, sizeof(chunk));

	if (len == 0)
		fd_close(fd);
	if (len > 0)
		strbuf_add(into, chunk, len);
	return len > 0;
}

static void deliver(struct app *app, struct job *job)
{
	size_t done = 0;
	const char *end;

	while (done < job->unread.len &&
	       (end = memchr(job->unread.data + done, '\n', job->unread.len - done))) {
		size_t len = end - (job->unread.data + done);
		auto_json json_t *message = json_loadb(job->unread.data + done, len, 0, NULL);
		const char *failure = json_get_text(message, FAILURE_KEY);

		done += len + 1;
		if (failure && !job->kill_at_ms)
			error_format(&job->failure, 0, "%s", failure);
		else if (message && !failure)
			job->kind->receive(app, job->state, message);
	}
	if (done && job->pid)
		strbuf_keep_tail(&job->unread, job->unread.len - done);
}

static bool take_input(struct app *app, struct job *job)
{
	bool output = read_some(&job->output_fd, &job->output);
	bool messages = read_some(&job->channel, &job->unread);

	strbuf_keep_tail(&job->output, OUTPUT_KEPT);
	if (messages)
		deliver(app, job);
	app->changed |= output || messages;
	return output || messages;
}

/* End of file would not tell: whatever the job left running may still hold the pipes. */
static bool has_exited(pid_t pid)
{
	siginfo_t info = { 0 };

	return waitid(P_PID, pid, &info, WEXITED | WNOHANG | WNOWAIT) < 0 || info.si_pid;
}

static void reap(struct app *app, struct job *job)
{
	struct child_end end = { 0 };

	for (int i = 0; i < LAST_READS && take_input(app, job); i++)
		continue;
	/* Until it is reaped the number of its process group cannot be reused. */
	if (job->kill_at_ms)
		send_signal(job, SIGKILL);
	child_wait(job->pid, CHILD_NO_DEADLINE, &end, NULL);
	if (!*job->failure.text && WIFSIGNALED(end.status))
		error_format(&job->failure, 0, "heptad was killed by %s while %s",
			     signal_name(WTERMSIG(end.status)), job->kind->name);
	else if (!*job->failure.text && end.status)
		error_format(&job->failure, 0, "heptad gave up %s, with status %d", job->kind->name,
			     WEXITSTATUS(end.status));
	finish(app, job);
}

void jobs_serve(struct app *app)
{
	for (struct job *job = app->jobs; job; job = job->next) {
		take_input(app, job);
		if (job->kill_at_ms && clock_now_ms() >= job->kill_at_ms)
			job_cancel(job);
	}
	/* Each end() may change the list, so the search begins again after it. */
	for (struct job *job = app->jobs; job;) {
		bool over = has_exited(job->pid);

		if (over)
			reap(app, job);
		job = over ? app->jobs : job->next;
	}
}
