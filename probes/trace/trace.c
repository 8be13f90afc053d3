// SPDX-License-Identifier: 0BSD
/* Chooses the back end, says what it cannot see, and starts the command under it. */
#include "probes/trace/trace.h"

#include <fcntl.h>
#include <sys/ptrace.h>
#include <sys/wait.h>

#include "base/cleanup.h"
#include "probes/shadow.h"
#include "probes/trace/listener.h"
#include "probes/trace/notify.h"
#include "probes/trace/stream.h"
#include "probes/trace/subject.h"
#include "probes/trace/tracee.h"
#include "probes/trace/tracer.h"

/* What run_with_ptrace() returns when ptrace is refused, and nothing has run. */
enum { REFUSED = -2 };

static void list_blind_spots(const struct trace_request *request, struct trace_begin *begin)
{
	struct strlist *spots = &begin->blind_spots;

	if (begin->backend == BACKEND_NOTIFY) {
		strlist_add(spots, "The result of a call that is let run is unknown.");
		strlist_addf(spots, "A call that an outer seccomp filter refuses is never seen%s.",
			     shadow_filter_present() ? ", and there is such a filter here" : "");
		strlist_add(spots,
			    "Routine calls (read, write, mmap, fork and the like) and signals "
			    "are not reported.");
		strlist_add(spots, "A signal that arrives just as a call is reported can make it "
				   "fail with EINTR.");
		if (listener_needs_no_new_privs())
			strlist_add(spots, "The filter needs no_new_privs, so setuid programs and "
					   "file capabilities grant nothing.");
	} else if (request->dry_run) {
		strlist_add(spots,
			    "No process is let go, so a debugger cannot attach, and a setuid "
			    "program may gain nothing.");
	} else {
		strlist_add(spots, "A process is let go, with an event, where tracing would change "
				   "it: for a setuid program or another tracer.");
	}
	strlist_add(spots, "Work that is done through io_uring or the vDSO makes no call.");
	if (request->dry_run || request->fault_count)
		strlist_add(spots, "Holding calls back is an aid, not a security boundary.");
}

static void announce(const struct trace_request *request, enum backend backend,
		     const char *ptrace_refusal)
{
	struct trace_begin begin = { backend, request->argv, .ptrace_refusal = ptrace_refusal };

	list_blind_spots(request, &begin);
	request->receive(request->context, &(struct trace_event){ EVENT_BEGIN, .begin = &begin });
	strlist_free(&begin.blind_spots);
}

/* The subject is still a copy of us, so it has our words at the same address. */
static int check_readable(const struct trace_request *request, pid_t pid, struct error *err)
{
	auto_free char *word = tracee_read_string(pid, (uintptr_t)request->argv[0]);
	auto_close int dir = tracee_dir_open(pid);
	auto_free char *cwd = tracee_fd_path(dir, AT_FDCWD);

	if (!request->dry_run && !request->fault_count)
		return 0;
	if (!word)
		return error_set(err, 0,
				 "no call can be held back: the command's memory, and so "
				 "the arguments of its calls, cannot be read here");
	if (!cwd)
		return error_set(err, 0,
				 "no call can be held back: without /proc, the command's "
				 "paths cannot be resolved");
	return 0;
}

static int start_subject(const struct trace_request *request, struct listener_plan *plan,
			 struct subject *out, struct error *err)
{
	const struct subject_request start = {
		.argv = request->argv,
		.stdout_to_stderr = request->stdout_to_stderr,
		.stderr_fd = -1,
		.prepare = plan ? listener_install : NULL,
		.context = plan,
	};

	return subject_start(&start, out, err);
}

static void abandon(struct subject *subject)
{
	int status = 0;

	kill(subject->pid, SIGKILL);
	/* A tracee stops once more on its way out. */
	while (waitpid(subject->pid, &status, __WALL) > 0 && WIFSTOPPED(status))
		ptrace(PTRACE_CONT, subject->pid, NULL, NULL);
	subject_end(subject);
}

static int conclude(struct stream *stream, int status, struct trace_summary *out)
{
	stream_close(stream);
	*out = stream->summary;
	out->status = status;
	/* An exec's result was not seen, but a program that began would have done something. */
	if (out->backend == BACKEND_NOTIFY && !stream->got_further && WIFEXITED(status) &&
	    (WEXITSTATUS(status) == 126 || WEXITSTATUS(status) == 127))
		out->executed = false;
	return status < 0 ? -1 : 0;
}

int trace_seized(const struct trace_request *request, pid_t pid, struct trace_summary *out,
		 struct error *err)
{
	struct stream stream;
	struct tracer_hooks hooks = stream_open(request, BACKEND_PTRACE, &stream);

	announce(request, BACKEND_PTRACE, NULL);
	return conclude(&stream, tracer_run(pid, &hooks, &stream, err), out);
}

static int run_with_ptrace(const struct trace_request *request, struct trace_summary *out,
			   struct error *err)
{
	struct subject subject;

	if (tracer_check(err) < 0)
		return REFUSED;
	if (start_subject(request, NULL, &subject, err) < 0)
		return -1;
	if ((request->dry_run ? tracer_seize_for_good : tracer_seize)(subject.pid, err) < 0) {
		abandon(&subject);
		return REFUSED;
	}
	if (check_readable(request, subject.pid, err) < 0) {
		abandon(&subject);
		return -1;
	}
	subject_release(&subject);

	int result = trace_seized(request, subject.pid, out, err);
	subject_end(&subject);
	return result;
}

/* The routine calls that this request needs reported all the same. */
static void list_wanted_calls(const struct trace_request *request, struct strlist *out)
{
	for (size_t i = 0; i < request->fault_count; i++)
		strlist_extend(out, request->faults[i].calls.items);
	if (request->ledger)
		strlist_split(out, "getdents getdents64", " ");
	if (request->dry_run)
		strlist_add(out, "ioctl");
}

static int run_with_notify(const struct trace_request *request, const char *ptrace_refusal,
			   struct trace_summary *out, struct error *err)
{
	AUTO(listener_plan_free) struct listener_plan plan = { .ours = -1, .theirs = -1 };
	auto_strlist struct strlist wanted = { 0 };
	auto_close int listener = -1;
	struct subject subject;
	struct stream stream;

	list_wanted_calls(request, &wanted);
	if (listener_plan_make(&wanted, &plan, err) < 0 ||
	    start_subject(request, &plan, &subject, err) < 0)
		return -1;
	if (check_readable(request, subject.pid, err) == 0) {
		subject_release(&subject);
		listener = listener_receive(&plan, err);
	}
	if (listener < 0) {
		abandon(&subject);
		return -1;
	}

	struct tracer_hooks hooks = stream_open(request, BACKEND_NOTIFY, &stream);
	announce(request, BACKEND_NOTIFY, ptrace_refusal);
	int status = notify_run(subject.pid, listener, &hooks, &stream, err);
	if (status < 0)
		abandon(&subject);
	else
		subject_end(&subject);
	return conclude(&stream, status, out);
}

int trace_run(const struct trace_request *request, struct trace_summary *out, struct error *err)
{
	static const char no_results[] = "seccomp notification never sees what a call returns";
	struct error ptrace_refusal = { 0 };

	if (request->backend != BACKEND_NOTIFY) {
		int result = run_with_ptrace(request, out, err);

		if (result != REFUSED)
			return result;
		if (request->backend == BACKEND_PTRACE)
			return error_wrap(err, "cannot trace");
		ptrace_refusal = *err;
	}
	if (request->needs_results)
		error_set(err, 0, "%s", no_results);
	else if (notify_check(err) == 0)
		return run_with_notify(request, ptrace_refusal.text[0] ? ptrace_refusal.text : NULL,
				       out, err);
	else
		error_prefix(err, "seccomp notification fails at one of its four legs");

	const struct error notify_refusal = *err;
	return error_set(err, 0, "cannot trace: %s%s%s", ptrace_refusal.text,
			 ptrace_refusal.text[0] ? "; and " : "", notify_refusal.text);
}
