// SPDX-License-Identifier: 0BSD
/* From hooks to events. */
#include "probes/trace/stream.h"

#include <fcntl.h>

#include "base/alloc.h"
#include "base/text.h"
#include "probes/trace/dry_run.h"
#include "probes/trace/tracee.h"

/* A task's data: the call that it is in. */
struct pending {
	bool active;
	bool first_exec; /* heptad's own exec of the command */
	int stand_in_content;
	struct trace_call call;
};

#define TELL_WITNESS(stream, hook, ...)                                                            \
	((stream)->request->witness ? (void)(stream)->request->witness->hook(                      \
					      (stream)->request->witness_context, __VA_ARGS__)     \
				    : (void)0)

static void publish(const struct stream *stream, struct trace_event event)
{
	stream->request->receive(stream->request->context, &event);
}

static void drop(struct pending *pending)
{
	trace_call_free(&pending->call);
	fd_close(&pending->stand_in_content);
	pending->active = false;
}

static void on_born(void *context, struct task *task, struct task *parent)
{
	struct stream *stream = context;
	struct pending *pending = xcalloc(1, sizeof(*pending));

	TELL_WITNESS(stream, born, task, parent);
	pending->stand_in_content = -1;
	task->data = pending;
	stream->summary.processes += task->tid == task->tgid;
}

static void note_existence(struct stream *stream, const struct task *task, struct trace_call *call)
{
	const struct attempt *attempt = &call->attempt;
	enum effect effect = task->shape->effect;
	bool opens_to_change = effect == EFFECT_OPEN &&
			       attempt_flags(attempt) & (O_CREAT | O_TRUNC | O_ACCMODE) &&
			       (attempt_flags(attempt) & O_TMPFILE) != O_TMPFILE;
	struct stat file;

	if (!opens_to_change && effect != EFFECT_CREATE && effect != EFFECT_REMOVE &&
	    effect != EFFECT_RENAME && effect != EFFECT_LINK)
		return;
	call->path.existed =
		call->path.resolved && locus_stat(&stream->locus, attempt->path, false, &file);
	call->path2.existed =
		call->path2.resolved && locus_stat(&stream->locus, attempt->path2, false, &file);
}

static void note_inherited(struct stream *stream, const struct task *task, bool first_exec)
{
	auto_close int dir = tracee_dir_open(task->tid);

	ledger_add_inherited(stream->request->ledger, dir, first_exec);
}

static bool intervene(struct stream *stream, struct task *task, struct trace_call *call)
{
	const struct trace_request *request = stream->request;

	for (size_t i = 0; i < request->fault_count; i++) {
		if (fault_matches(&request->faults[i], &stream->locus, call)) {
			request->faults[i].hits++;
			task->result = -request->faults[i].errnum;
			call->outcome = OUTCOME_INJECTED;
			return true;
		}
	}
	if (!request->dry_run || !dry_run_withholds(&stream->locus, request->ledger, call, task))
		return false;
	call->outcome = OUTCOME_WITHHELD;
	return true;
}

static bool on_enter(void *context, struct task *task)
{
	struct stream *stream = context;
	const struct trace_request *request = stream->request;
	struct pending *pending = task->data;
	bool blind = stream->summary.backend == BACKEND_NOTIFY;
	bool is_exec = task->shape->effect == EFFECT_EXEC;

	drop(pending);
	/* Until its exec, the process runs heptad's code. */
	pending->first_exec = !stream->summary.executed;
	if (pending->first_exec && !is_exec)
		return false;
	TELL_WITNESS(stream, enter, task);
	pending->active = true;
	stream->got_further |= !is_exec;
	locus_decode(&stream->locus, task, &pending->call);
	if (!request->brief || request->fault_count || task->shape->effect == EFFECT_ALTER ||
	    text_starts(task->call, "getdents"))
		locus_describe_descriptor(&stream->locus, &pending->call);
	if (request->ledger) {
		note_existence(stream, task, &pending->call);
		locus_match_listeners(&stream->locus, &pending->call);
	}
	if (request->ledger && is_exec && blind)
		note_inherited(stream, task, pending->first_exec);

	bool kept = !pending->first_exec && intervene(stream, task, &pending->call);
	pending->stand_in_content = task->stand_in.content;
	return kept;
}

static void on_executed(void *context, struct task *task)
{
	struct stream *stream = context;

	TELL_WITNESS(stream, executed, task);
	locus_leave(&stream->locus);
	if (stream->request->ledger)
		note_inherited(stream, task, !stream->summary.executed);
	stream->summary.executed = true;
}

static void publish_call(struct stream *stream, const struct task *task)
{
	struct pending *pending = task->data;

	stream->summary.calls++;
	stream->summary.outcomes[pending->call.outcome]++;
	stream->summary.unreadable += pending->call.unreadable;
	if (stream->request->ledger)
		ledger_add_call(stream->request->ledger, &pending->call);
	publish(stream, (struct trace_event){ EVENT_SYSCALL, task, .call = &pending->call });
	drop(pending);
}

static void on_leave(void *context, struct task *task)
{
	enum { LAST_ERRNO = 4095 };
	struct stream *stream = context;
	struct pending *pending = task->data;
	struct trace_call *call = &pending->call;
	bool blind = stream->summary.backend == BACKEND_NOTIFY;

	if (!pending->active)
		return;
	if (call->outcome == OUTCOME_UNKNOWN)
		TELL_WITNESS(stream, leave, task);
	stream->summary.executed |= blind;
	if (!blind || call->outcome != OUTCOME_UNKNOWN) {
		bool failed = task->result < 0 && task->result >= -LAST_ERRNO;

		call->result =
			task->arch == ARCH_NATIVE || failed ? task->result : (uint32_t)task->result;
		call->attempt.errnum = failed ? (int)-task->result : 0;
		call->attempt.signo = task->trapped ? SIGSYS : 0;
		if (call->outcome == OUTCOME_UNKNOWN)
			call->outcome = failed || task->trapped ? OUTCOME_FAILED : OUTCOME_OK;
	}
	if (call->outcome == OUTCOME_FAILED && stream->request->brief) {
		locus_enter(&stream->locus, task->tid);
		locus_describe_descriptor(&stream->locus, call);
	}
	publish_call(stream, task);
}

static void on_signalled(void *context, struct task *task, const siginfo_t *info)
{
	const struct stream *stream = context;

	TELL_WITNESS(stream, signalled, task, info);
	if (stream->summary.executed)
		publish(stream, (struct trace_event){ EVENT_SIGNAL, task, .signal = info });
}

static void on_exiting(void *context, struct task *task, int status)
{
	const struct stream *stream = context;

	TELL_WITNESS(stream, exiting, task, status);
}

static void on_gone(void *context, struct task *task, int status, const char *let_go)
{
	struct stream *stream = context;
	struct pending *pending = task->data;
	bool merely_forgotten = let_go && !*let_go;

	TELL_WITNESS(stream, gone, task, status, let_go);
	/* A call that never returned: exit, one that was killed, or an exec that was let go. */
	if (pending->active && stream->summary.backend == BACKEND_PTRACE) {
		stream->summary.executed |= pending->first_exec && let_go;
		publish_call(stream, task);
	}
	drop(pending);
	free(pending);
	if (stream->locus.tid == task->tid)
		locus_leave(&stream->locus);
	stream->summary.processes -= merely_forgotten;
	if (task->tid != task->tgid || merely_forgotten)
		return;
	stream->summary.let_go += let_go != NULL;
	publish(stream,
		(struct trace_event){ EVENT_EXIT, task, .status = status, .let_go = let_go });
}

struct tracer_hooks stream_open(const struct trace_request *request, enum backend backend,
				struct stream *out)
{
	*out = (struct stream){ request, { .backend = backend }, .locus = LOCUS_NONE };
	return (struct tracer_hooks){
		.born = on_born,
		.enter = on_enter,
		.leave = on_leave,
		.executed = on_executed,
		.signalled = on_signalled,
		.exiting = on_exiting,
		.gone = on_gone,
		.never_let_go = request->dry_run,
		.leave_runs_alongside = !request->witness && !request->brief,
	};
}

void stream_close(struct stream *stream)
{
	locus_leave(&stream->locus);
}
