// SPDX-License-Identifier: 0BSD
/* Events as JSON. */
#include "probes/trace/event.h"

#include <stdio.h>
#include <string.h>
#include <sys/wait.h>

#include "base/child.h"
#include "base/names.h"
#include "base/strbuf.h"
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

/* A call's line is written by hand: an object for each took a fifth of the tracer's time. */
static void add_field(struct strbuf *line, const char *key, const char *literal)
{
	strbuf_puts(line, ",\"");
	strbuf_puts(line, key);
	strbuf_puts(line, "\":");
	strbuf_puts(line, literal);
}

static void add_number(struct strbuf *line, const char *key, int64_t number)
{
	char digits[24];

	snprintf(digits, sizeof(digits), "%jd", (intmax_t)number);
	add_field(line, key, digits);
}

static bool is_printable_ascii(const char *text)
{
	while (*text >= ' ' && *text <= '~')
		text++;
	return !*text;
}

static void add_text(struct strbuf *line, const char *key, const char *text)
{
	if (!text) {
		add_field(line, key, "null");
	} else if (is_printable_ascii(text)) {
		add_field(line, key, "\"");
		for (size_t plain; text[plain = strcspn(text, "\"\\")]; text += plain + 1) {
			strbuf_add(line, text, plain);
			strbuf_add(line, (char[]){ '\\', text[plain] }, 2);
		}
		strbuf_puts(line, text);
		strbuf_puts(line, "\"");
	} else {
		auto_json json_t *string = json_text(text);
		auto_free char *literal = json_dumps(string, JSON_ENCODE_ANY | JSON_ENSURE_ASCII);

		add_field(line, key, literal);
	}
}

static void add_call(struct strbuf *line, const struct task *task, const struct trace_call *call)
{
	const struct attempt *attempt = &call->attempt;
	struct address_text address = attempt_address(attempt);
	auto_free char *text = attempt_format_call(attempt);

	strbuf_printf(line, "{\"schema\":%d,\"event\":\"syscall\",\"pid\":%d,\"tid\":%d",
		      JSON_SCHEMA, task->tgid, task->tid);
	add_text(line, "call", attempt->call);
	add_text(line, "path", attempt->path);
	add_text(line, "errno", attempt->errnum ? errno_name(attempt->errnum) : NULL);
	add_text(line, "outcome", outcome_name(call->outcome));
	if (call->outcome != OUTCOME_UNKNOWN && !attempt->errnum && !attempt->signo)
		add_number(line, "result", call->result);
	else
		add_field(line, "result", "null");
	if (attempt->signo)
		add_text(line, "signal", signal_name(attempt->signo));
	if (attempt->path)
		add_field(line, "resolved", call->path.resolved ? "true" : "false");
	if (call->path.given && *call->path.given && !text_equal(call->path.given, attempt->path))
		add_text(line, "given", call->path.given);
	if (attempt->path2) {
		add_text(line, "path2", attempt->path2);
		add_field(line, "resolved2", call->path2.resolved ? "true" : "false");
	}
	if (address.host[0])
		add_text(line, "address", address.host);
	if (address.port >= 0)
		add_number(line, "port", address.port);
	if (call->unreadable)
		add_field(line, "unreadable", "true");
	if (task->arch != ARCH_NATIVE)
		add_number(line, "bits", 32);
	add_text(line, "text", text);
	strbuf_puts(line, "}\n");
}

static void put_status(json_t *object, int status)
{
	bool known = status != TASK_STATUS_UNKNOWN;

	json_put(object, "exit_code", known ? json_integer(child_exit_code(status)) : json_null());
	json_put_text(object, "signal",
		      known && WIFSIGNALED(status) ? signal_name(WTERMSIG(status)) : NULL);
}

static json_t *rare_event_to_json(const struct trace_event *event)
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
	json_put_text(object, "signal", signal_name(event->signal->si_signo));
	return object;
}

char *trace_event_to_json_line(const struct trace_event *event)
{
	struct strbuf line = { 0 };

	if (event->kind != EVENT_SYSCALL) {
		auto_json json_t *object = rare_event_to_json(event);

		return json_format(object, true);
	}
	add_call(&line, event->task, event->call);
	return strbuf_take(&line);
}

json_t *trace_event_to_json(const struct trace_event *event)
{
	auto_free char *line = trace_event_to_json_line(event);

	return json_loads(line, 0, NULL);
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
