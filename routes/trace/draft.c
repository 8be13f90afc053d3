// SPDX-License-Identifier: 0BSD
/* Drafts an intent: watches the run for ports and calls, and leaves the paths to paths.c. */
#include "routes/trace/draft.h"

#include <string.h>

#include "base/alloc.h"
#include "base/child.h"
#include "base/escape.h"
#include "base/redact.h"
#include "base/text.h"
#include "routes/trace/allowance.h"
#include "routes/trace/needs.h"
#include "routes/trace/paths.h"

enum { NOTE_LIMIT = 40, JOINED_LIMIT = 1024, PORTS = UINT16_MAX + 1, READABLE_PORTS = 32 };

enum port_use {
	PORT_BOUND = 1 << 0,
	PORT_CALLED_WITHIN = 1 << 1, /* on loopback, where the run itself serves it */
	PORT_CALLED_OUTSIDE = 1 << 2,
};

struct observer {
	const struct trace_request *request;
	bool seen[2][ARCH_CALL_LIMIT];
	struct strlist calls, guarded_calls, joined;
	uint8_t tcp[PORTS], udp[PORTS];
	bool listens, calls_itself;
	char *abstract_socket;
};

void draft_note(struct draft *draft, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	auto_free char *text = xvasprintf(format, args);
	va_end(args);
	strlist_add_once(&draft->notes, draft->notes.count < NOTE_LIMIT
						? text
						: "There are more notes than fit here.");
}

void draft_set(struct draft *draft, const char *key, const char *value, const char *why)
{
	struct error err;

	if (intent_set(&draft->intent, key, value, why, &err) < 0)
		draft_note(draft, "Left out %s = %s: %s.", key, value, err.text);
}

static bool is_this_host(const char *host)
{
	return text_starts(host, "127.") || text_starts(host, "::ffff:127.") ||
	       text_among(host, "::1 :: 0.0.0.0");
}

static void observe_address(struct observer *observer, const struct trace_call *call)
{
	enum { DNS_PORT = 53 };
	const struct attempt *attempt = &call->attempt;
	struct address_text address = attempt_address(attempt);
	bool is_udp = attempt->socket_type == SOCK_DGRAM, nearby = is_this_host(address.host);

	if (address.host[0] == '@' && !observer->abstract_socket && !attempt_is(attempt, "bind"))
		observer->abstract_socket = xstrdup(address.host);
	if (address.port < 0)
		return;

	uint8_t *use = &(is_udp ? observer->udp : observer->tcp)[address.port];
	if (attempt_is(attempt, "bind")) {
		*use |= PORT_BOUND;
	} else if (nearby && (is_udp ? *use & PORT_BOUND : call->served_within)) {
		*use |= PORT_CALLED_WITHIN;
		observer->calls_itself |= !is_udp;
	} else if (!is_udp || !nearby || address.port == DNS_PORT ||
		   !attempt_is(attempt, "connect")) {
		/* getaddrinfo() connects UDP sockets only to sort its answers, and sends nothing.
		 */
		*use |= PORT_CALLED_OUTSIDE;
	}
}

/* The innermost folder that holds both names, unless they share their folder. */
static void observe_crossing(struct observer *observer, const struct trace_call *call)
{
	if (!call->path.resolved || !call->path2.resolved || *call->attempt.path != '/' ||
	    *call->attempt.path2 != '/' || observer->joined.count == JOINED_LIMIT)
		return;

	auto_free char *from = folder_above(call->attempt.path);
	auto_free char *to = folder_above(call->attempt.path2);
	if (text_equal(from, to))
		return;
	while (!text_path_within(to, from)) {
		char *above = folder_above(from);

		free(from);
		from = above;
	}
	strlist_add_once(&observer->joined, from);
}

static void observe_call(struct observer *observer, const struct task *task,
			 const struct trace_call *call)
{
	const struct attempt *attempt = &call->attempt;

	if (task->number < ARCH_CALL_LIMIT &&
	    !observer->seen[task->arch != ARCH_NATIVE][task->number]) {
		observer->seen[task->arch != ARCH_NATIVE][task->number] = true;
		strlist_add_once(&observer->calls, attempt->call);
	}
	if (allowance_is_guarded(attempt))
		strlist_add_once(&observer->guarded_calls, attempt->call);
	if (attempt->address_len)
		observe_address(observer, call);
	observer->listens |= text_equal(attempt->call, "listen");
	if (task->shape->effect == EFFECT_RENAME || task->shape->effect == EFFECT_LINK)
		observe_crossing(observer, call);
}

static void observe(void *context, const struct trace_event *event)
{
	struct observer *observer = context;

	if (event->kind == EVENT_SYSCALL &&
	    (event->call->outcome <= OUTCOME_OK || event->call->attempt.errnum == EINPROGRESS))
		observe_call(observer, event->task, event->call);
	if (observer->request->receive)
		observer->request->receive(observer->request->context, event);
}

/* Whether the sandbox's own loopback would not do for the port. */
static bool leaves_the_run(uint8_t use, int port)
{
	return use & PORT_CALLED_OUTSIDE || (port && use == PORT_BOUND);
}

static size_t count_ports(const uint8_t *ports, uint8_t uses)
{
	size_t count = 0;

	for (int port = 0; port < PORTS; port++)
		count += (ports[port] & uses) != 0;
	return count;
}

static void draft_ports(struct draft *draft, const uint8_t *ports, uint8_t uses, const char *key,
			const char *why)
{
	if (!count_ports(ports, uses))
		draft_set(draft, key, "none", "never did");
	for (int port = 0; port < PORTS; port++) {
		auto_free char *number = ports[port] & uses ? xasprintf("%d", port) : NULL;

		if (number)
			draft_set(draft, key, number, why);
	}
}

static void draft_network(const struct observer *observer, struct draft *draft)
{
	const uint8_t called = PORT_CALLED_WITHIN | PORT_CALLED_OUTSIDE;
	auto_free char *why = NULL;
	bool calls_a_chosen_port = false;

	for (int port = 0; port < PORTS; port++) {
		if (!why && leaves_the_run(observer->tcp[port], port))
			why = xasprintf("used TCP port %d", port);
		calls_a_chosen_port |= observer->tcp[port] == PORT_CALLED_WITHIN;
	}
	for (int port = 0; port < PORTS && !why; port++)
		if (leaves_the_run(observer->udp[port], port))
			why = xasprintf("used UDP port %d", port);
	if (!why && observer->tcp[0] & PORT_BOUND && observer->listens && !observer->calls_itself)
		why = xstrdup("listened on a port that the kernel chose");
	if (observer->abstract_socket)
		draft_note(draft,
			   "The abstract socket %s is out of reach, unless the run serves it.",
			   observer->abstract_socket);
	draft_set(draft, "net", why ? "host" : "none", why ?: "talked to nothing but itself");
	if (!why)
		return;
	if (calls_a_chosen_port ||
	    count_ports(observer->tcp, called | PORT_BOUND) > READABLE_PORTS) {
		draft_note(draft,
			   "TCP ports are not restricted: they are many, or differ each run.");
		return;
	}
	draft_ports(draft, observer->tcp, called, "tcp-connect", "connected");
	draft_ports(draft, observer->tcp, PORT_BOUND, "tcp-bind", "bound");
	draft_note(draft, "Port rules say nothing of the address, and leave UDP open.");
}

static void draft_calls(const struct observer *observer, struct draft *draft)
{
	for (size_t i = 0; i < observer->calls.count; i++) {
		const char *call = observer->calls.items[i];
		struct allowance line = allowance_for_call(
			&draft->intent, call, strlist_has(&observer->guarded_calls, call));
		auto_free char *why = xasprintf("called %s", call);

		if (!line.key)
			continue;
		draft_set(draft, line.key, line.value, why);
		draft_note(draft,
			   "Calls beyond the default may need a capability too (cap = NAME), "
			   "which a trace cannot show.");
	}
}

static void note_limits(const struct trace_request *request, const struct trace_summary *summary,
			struct draft *draft)
{
	if (draft->exit_code)
		draft_note(draft,
			   "The command ended with status %d, so it may not have done all "
			   "that it usually does.",
			   draft->exit_code);
	if (request->ledger->dropped)
		draft_note(draft, "INCOMPLETE: the run used more paths than can be kept.");
	if (summary->let_go)
		draft_note(draft,
			   "INCOMPLETE: %ju of its processes were not followed to their end.",
			   (uintmax_t)summary->let_go);
	if (summary->unreadable)
		draft_note(draft, "INCOMPLETE: the arguments of %ju calls could not be read.",
			   (uintmax_t)summary->unreadable);
	if (summary->backend == BACKEND_NOTIFY)
		draft_note(draft,
			   "Results were not seen, so what the run merely tried is granted too.");
}

int draft_from_trace(const struct trace_request *request, struct trace_summary *summary,
		     struct draft *out, struct error *err)
{
	auto_free struct observer *observer = xcalloc(1, sizeof(*observer));
	struct trace_request observed = *request;

	*out = (struct draft){ .intent = INTENT_DEFAULT };
	observer->request = request;
	observed.receive = observe;
	observed.context = observer;
	observed.ledger->keeps_looks = true;

	int result = trace_run(&observed, summary, err);
	if (result == 0) {
		strlist_extend(&out->command, request->argv);
		out->exit_code = child_exit_code(summary->status);
		note_limits(request, summary, out);
		draft_paths(request->ledger, &observer->joined, out);
		draft_network(observer, out);
		draft_calls(observer, out);
	}
	strlist_free(&observer->calls);
	strlist_free(&observer->guarded_calls);
	strlist_free(&observer->joined);
	free(observer->abstract_socket);
	return result;
}

int draft_run(char *const *argv, struct draft *out, struct error *err)
{
	AUTO(ledger_free) struct ledger ledger = { 0 };
	const struct trace_request request = { .argv = argv, .brief = true, .ledger = &ledger };
	struct trace_summary summary;

	if (draft_from_trace(&request, &summary, out, err) < 0)
		return -1;
	if (summary.executed)
		return 0;
	draft_free(out);
	return error_set(err, 0, "%s could not be executed", argv[0]);
}

static void add_comment(struct strbuf *out, const char *text)
{
	auto_free char *shown = escape_terminal(text);

	strbuf_printf(out, "# %s\n", shown);
}

char *draft_format(const struct draft *draft)
{
	enum { HEADER_LINES = 2, COMMENT_COLUMN = 48 };
	auto_free char *command = redact_command(draft->command.items);
	auto_free char *title = xasprintf("Drafted from one run of: %s", command);
	auto_free char *plain = intent_format(&draft->intent);
	auto_strlist struct strlist lines = { 0 };
	struct strbuf out = { 0 };

	add_comment(&out, title);
	add_comment(&out,
		    "Another run may need more. Variables that it reads must be added: env = NAME");
	for (size_t i = 0; i < draft->notes.count; i++)
		add_comment(&out, draft->notes.items[i]);
	strlist_split(&lines, plain, "\n");
	for (size_t i = 0; i < lines.count; i++) {
		if (i < HEADER_LINES) {
			strbuf_printf(&out, "%s\n", lines.items[i]);
			continue;
		}
		strbuf_printf(&out, "%-*s ", COMMENT_COLUMN - 1, lines.items[i]);
		add_comment(&out, draft->intent.settings[i - HEADER_LINES].origin);
	}
	return strbuf_take(&out);
}

void draft_free(struct draft *draft)
{
	intent_free(&draft->intent);
	strlist_free(&draft->notes);
	strlist_free(&draft->command);
}
