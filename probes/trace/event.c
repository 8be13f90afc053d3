// SPDX-License-Identifier: 0BSD
/* Events as JSON. */
#include "probes/trace/event.h"

#include <string.h>
#include <sys/wait.h>

#include "base/child.h"
#include "base/names.h"
#include "base/text.h"

bool trace_call_is_in_memory(const struct trace_call *call)
{
	const char *path = call->attempt.path;

	return path && !(call->path.given && *call->path.given) && call->path.resolved &&
	       text_starts(path, "/memfd:") && text_ends(path, " (deleted)");
}

const char *backend_name(enum backend backend)
{
	return backend == BACKEND_NOTIFY ? "notify" : "ptrace";
}

const char *outcome_name(enum outcome outcome)
{
	static const char *const names[] = { "unknown", "ok", "failed", "injected", "withheld" };

	return names[outcome];
}

static json_t *event_object(const char *kind)
{
	json_t *object = json_object();

	json_put(object, "schema", json_integer(JSON_SCHEMA));
	json_put_text(object, "event", kind);
	return object;
}

static void put_begin(json_t *object, const struct trace_begin *begin)
{
	auto_strlist struct strlist command = { 0 };

	strlist_extend(&command, begin->argv);
	json_put_text(object, "report", "trace");
	json_put(object, "command", json_texts(&command));
	json_put_text(object, "backend", backend_name(begin->backend));
	json_put_text(object, "ptrace_refusal", begin->ptrace_refusal);
	json_put(object, "blind_spots", json_texts(&begin->blind_spots));
}

static void put_call(json_t *object, const struct task *task, const struct trace_call *call)
{
	const struct attempt *attempt = &call->attempt;
	struct address_text address = attempt_address(attempt);
	bool has_result = call->outcome != OUTCOME_UNKNOWN && !attempt->errnum && !attempt->signo;
	auto_free char *text = attempt_format_call(attempt);

	json_put_text(object, "call", attempt->call);
	json_put_text(object, "path", attempt->path);
	json_put(object, "errno", json_errno(attempt->errnum));
	json_put_text(object, "outcome", outcome_name(call->outcome));
	json_put(object, "result", has_result ? json_integer(call->result) : json_null());
	if (attempt->signo)
		json_put_text(object, "signal", signal_name(attempt->signo));
	if (attempt->path)
		json_put(object, "resolved", json_boolean(call->path.resolved));
	if (call->path.given && *call->path.given && !text_equal(call->path.given, attempt->path))
		json_put_text(object, "given", call->path.given);
	if (attempt->path2) {
		json_put_text(object, "path2", attempt->path2);
		json_put(object, "resolved2", json_boolean(call->path2.resolved));
	}
	if (address.host[0])
		json_put_text(object, "address", address.host);
	if (address.port >= 0)
		json_put(object, "port", json_integer(address.port));
	if (call->unreadable)
		json_put(object, "unreadable", json_true());
	if (task->arch != ARCH_NATIVE)
		json_put(object, "bits", json_integer(32));
	json_put_text(object, "text", text);
}

static void put_status(json_t *object, int status)
{
	bool known = status != TASK_STATUS_UNKNOWN;

	json_put(object, "exit_code", known ? json_integer(child_exit_code(status)) : json_null());
	json_put_text(object, "signal",
		      known && WIFSIGNALED(status) ? signal_name(WTERMSIG(status)) : NULL);
}

json_t *trace_event_to_json(const struct trace_event *event)
{
	static const char *const kinds[] = { "begin", "syscall", "signal", "exit" };
	json_t *object = event_object(kinds[event->kind]);

	if (event->kind == EVENT_BEGIN) {
		put_begin(object, event->begin);
		return object;
	}
	json_put(object, "pid", json_integer(event->task->tgid));
	if (event->kind == EVENT_EXIT) {
		put_status(object, event->let_go ? TASK_STATUS_UNKNOWN : event->status);
		json_put_text(object, "let_go", event->let_go);
		return object;
	}
	json_put(object, "tid", json_integer(event->task->tid));
	if (event->kind == EVENT_SYSCALL)
		put_call(object, event->task, event->call);
	else
		json_put_text(object, "signal", signal_name(event->signal->si_signo));
	return object;
}

json_t *trace_summary_to_json(const struct trace_summary *summary)
{
	json_t *object = event_object("summary");

	json_put_text(object, "backend", backend_name(summary->backend));
	put_status(object, summary->status);
	json_put(object, "processes", json_integer((json_int_t)summary->processes));
	json_put(object, "let_go", json_integer((json_int_t)summary->let_go));
	json_put(object, "calls", json_integer((json_int_t)summary->calls));
	for (enum outcome i = 0; i < ARRAY_LEN(summary->outcomes); i++)
		json_put(object, outcome_name(i), json_integer((json_int_t)summary->outcomes[i]));
	json_put(object, "unreadable", json_integer((json_int_t)summary->unreadable));
	return object;
}
