// SPDX-License-Identifier: 0BSD
/* A sandbox with the tester in it. */
#include "routes/verify/receipt/venue.h"

#include <poll.h>
#include <signal.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/param.h>

#include "base/alloc.h"
#include "base/child.h"
#include "base/file.h"
#include "base/text.h"
#include "probes/state/processes.h"
#include "probes/state/status.h"

/* An emulated guest may have to boot before its first answer. */
enum { ANSWER_TIMEOUT_MS = 300000, END_TIMEOUT_MS = 60000 };

static int note_workload(void *context, pid_t workload, UNUSED struct error *err)
{
	((struct venue_shared *)context)->workload = workload;
	return 0;
}

static int launch_tester(const struct venue_request *request, const int streams[static 3],
			 struct venue_shared *shared)
{
	auto_strlist struct strlist argv = { 0 };
	auto_close int program = open("/proc/self/exe", O_RDONLY | O_CLOEXEC);
	int extra_fd = request->extra_fd;

	if (program < 0)
		return error_set(&shared->err, errno,
				 "cannot open /proc/self/exe, to run it inside");
	strlist_split(&argv, "heptad verify " TESTER_OPERAND " --", " ");
	strlist_extend(&argv, request->command);

	struct launch_request launch = {
		.intent = request->intent,
		.argv = argv.items,
		.streams = streams,
		.program_fd = program,
		.extra_fds = { &extra_fd, extra_fd > STDERR_FILENO },
		.before_exec = request->intent->isolation <= ISOLATION_SHARED_KERNEL ? note_workload
										     : NULL,
		.context = shared,
	};
	return launch_run(&launch, &shared->result, &shared->err);
}

static _Noreturn void supervise(const struct venue_request *request, const int streams[static 3],
				struct venue *venue)
{
	child_follow_parent(SIGTERM);
	close(venue->errands);
	close(venue->answers);
	if (request->intent) {
		venue->shared->refused = launch_tester(request, streams, venue->shared) < 0;
		_exit(0);
	}
	venue->shared->workload = getpid();
	for (int fd = 0; fd <= STDERR_FILENO; fd++)
		dup2(streams[fd], fd);
	_exit(tester_main(request->command));
}

int venue_open(const struct venue_request *request, struct venue *out, struct error *err)
{
	void *shared = mmap(NULL, sizeof(*out->shared), PROT_READ | PROT_WRITE,
			    MAP_SHARED | MAP_ANONYMOUS, -1, 0);
	auto_close int answering = -1, complaining = -1;

	if (shared == MAP_FAILED)
		return error_set(err, errno, "cannot map memory for a launch");
	*out = (struct venue){ 0, -1, -1, -1, -1, shared };
	/* We keep the far end of the errands too, so that a dead tester is no SIGPIPE. */
	if (file_pipe(&out->errands_far, &out->errands, err) < 0 ||
	    file_pipe(&out->answers, &answering, err) < 0 ||
	    file_pipe(&out->complaints, &complaining, err) < 0)
		return -1;
	fcntl(out->complaints, F_SETFL, O_NONBLOCK);

	pid_t pid = child_fork(CHILD_SUBJECT, err);
	if (pid == 0)
		supervise(request,
			  (int[]){ out->errands_far, answering,
				   request->command ? STDERR_FILENO : complaining },
			  out);
	out->supervisor = MAX(pid, 0);
	return pid < 0 ? -1 : 0;
}

void venue_send(struct venue *venue, enum errand_kind kind, const struct crossing *crossing)
{
	struct errand errand = { .kind = kind };

	if (crossing)
		errand.crossing = *crossing;
	file_write_all(venue->errands, &errand, sizeof(errand));
}

/* As read(), with -1 at the deadline. */
static ssize_t receive(struct venue *venue, void *out, size_t size, int timeout_ms)
{
	if (TEMP_FAILURE_RETRY(
		    poll(&(struct pollfd){ venue->answers, POLLIN, 0 }, 1, timeout_ms)) <= 0)
		return -1;
	return read(venue->answers, out, size);
}

static int explain_silence(struct venue *venue, struct error *err)
{
	const struct launch_result *result = &venue->shared->result;
	char said[256] = "";

	venue_hang_up(venue);
	if (venue_wait(venue, err) < 0)
		return -1;
	if (read(venue->complaints, said, sizeof(said) - 1) <= 0)
		text_copy(said, sizeof(said), result->message);
	return error_set(
		err, 0,
		"heptad must run inside the sandbox to test it, and ended there with status %d%s%s%s",
		result->exit_code, *said ? ": " : "", text_trim(said),
		result->exit_code == 127 ? " (a static heptad needs no libraries in view)" : "");
}

static int ask(struct venue *venue, enum errand_kind kind, const struct crossing *crossing,
	       void *out, size_t size, struct error *err)
{
	if (!venue->supervisor)
		return error_set(err, 0, "the sandbox has ended");
	venue_send(venue, kind, crossing);
	for (size_t have = 0; have < size;) {
		ssize_t got = receive(venue, (char *)out + have, size - have, ANSWER_TIMEOUT_MS);

		if (got <= 0)
			return explain_silence(venue, err);
		have += got;
	}
	return 0;
}

int venue_facts(struct venue *venue, struct facts *out, struct error *err)
{
	return ask(venue, ERRAND_FACTS, NULL, out, sizeof(*out), err);
}

int venue_cross(struct venue *venue, const struct crossing *crossing, struct outcome *out,
		struct error *err)
{
	return ask(venue, ERRAND_CROSS, crossing, out, sizeof(*out), err);
}

bool venue_drain(struct venue *venue, int timeout_ms, uint64_t *bytes)
{
	char block[16384];
	ssize_t got;

	for (*bytes = 0; (got = receive(venue, block, sizeof(block), timeout_ms)) > 0;)
		*bytes += got;
	return got == 0;
}

pid_t venue_crosser(const struct venue *venue, const struct crossing *crossing)
{
	auto_process_list struct process_list all = { 0 };
	size_t count = 0;

	if (!venue->shared->workload || process_list_read(PROCESSES_BARE, &all, NULL) < 0)
		return 0;

	auto_free struct process_branch *tree =
		process_list_tree(&all, venue->shared->workload, &count);
	for (size_t i = 0; i < count; i++) {
		auto_close int dir = pid_dir_open(tree[i].entry->stat.pid, NULL);
		char name[32];

		if (file_read_line(dir, "comm", name, sizeof(name)) >= 0 &&
		    text_equal(name, crossing->mark))
			return tree[i].entry->stat.pid;
	}
	return 0;
}

void venue_hang_up(struct venue *venue)
{
	fd_close(&venue->errands);
}

int venue_wait(struct venue *venue, struct error *err)
{
	struct child_end end = { 0 };
	pid_t supervisor = venue->supervisor;

	venue->supervisor = 0;
	if (supervisor && child_wait(supervisor, END_TIMEOUT_MS, &end, err) < 0)
		return -1;
	if (end.timed_out)
		return error_set(err, 0, "the sandbox did not end, and was killed");
	if (end.status && !venue->shared->result.exit_code)
		venue->shared->result.exit_code = child_exit_code(end.status);
	if (venue->shared->refused)
		return error_set(err, 0, "cannot launch the sandbox (heptad plan says more): %s",
				 venue->shared->err.text);
	return 0;
}

void venue_free(struct venue *venue)
{
	if (!venue->shared)
		return;
	venue_hang_up(venue);
	venue_wait(venue, NULL);
	fd_close(&venue->errands_far);
	fd_close(&venue->answers);
	fd_close(&venue->complaints);
	munmap(take_ptr(&venue->shared), sizeof(*venue->shared));
}
