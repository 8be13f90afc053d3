// SPDX-License-Identifier: 0BSD
/* One command in many guests. Each member is an ordinary launch, in a child of its own. */
#include "routes/launch/vm/fleet.h"

#include <poll.h>
#include <signal.h>
#include <string.h>

#include "base/alloc.h"
#include "base/child.h"
#include "base/file.h"
#include "base/text.h"
#include "routes/launch/vm/route.h"

/* The pipes from a member. It is over once all three have ended. */
enum { PIPE_OUTPUT, PIPE_ERRORS, PIPE_REPORT, PIPES };

struct report {
	enum member_state state;
	struct launch_result result;
};

struct runner {
	const struct fleet_request *request;
	struct intent intent;
	struct fleet *fleet;
	struct child {
		pid_t pid;
		struct strbuf report;
	} * children;
	struct pollfd *pipes; /* PIPES for each member */
};

static void runner_free(struct runner *runner)
{
	for (size_t i = 0; runner->children && i < runner->fleet->size; i++) {
		child_kill(runner->children[i].pid);
		strbuf_free(&runner->children[i].report);
		for (int pipe = 0; pipe < PIPES; pipe++)
			fd_close(&runner->pipes[i * PIPES + pipe].fd);
	}
	free(runner->children);
	free(runner->pipes);
	intent_free(&runner->intent);
}

static _Noreturn void be_member(struct runner *runner, size_t index, const int ends[PIPES])
{
	auto_free char *number = xasprintf("HEPTAD_MEMBER=%zu", index + 1);
	auto_free char *size = xasprintf("HEPTAD_MEMBERS=%zu", runner->fleet->size);
	struct report report = { .state = MEMBER_ENDED };
	struct error err = { .text = "cannot make a pipe" };
	int input[2];

	if (pipe2(input, O_CLOEXEC) < 0 || close(input[1]) < 0 ||
	    intent_set(&runner->intent, "env", number, "fleet", &err) < 0 ||
	    intent_set(&runner->intent, "env", size, "fleet", &err) < 0 ||
	    launch_run(&(struct launch_request){ .intent = &runner->intent,
						 .argv = runner->request->argv,
						 .streams = (int[]){ input[0], ends[PIPE_OUTPUT],
								     ends[PIPE_ERRORS] } },
		       &report.result, &err) < 0) {
		report.state = MEMBER_REFUSED;
		text_copy(report.result.message, sizeof(report.result.message), err.text);
	}
	_exit(file_write_all(ends[PIPE_REPORT], &report, sizeof(report)) < 0);
}

static int start_member(struct runner *runner, size_t index, struct error *err)
{
	int ends[PIPES] = { -1, -1, -1 }, pair[2], made = 0;

	for (; made < PIPES && pipe2(pair, O_CLOEXEC) == 0; made++) {
		runner->pipes[index * PIPES + made].fd = pair[0];
		ends[made] = pair[1];
	}
	pid_t pid = made < PIPES ? error_set(err, errno, "pipe") : child_fork(CHILD_PLAIN, err);
	if (pid == 0 && !child_follow_parent(SIGKILL))
		_exit(1);
	if (pid == 0)
		be_member(runner, index, ends);
	for (int pipe = 0; pipe < PIPES; pipe++)
		fd_close(&ends[pipe]);
	if (pid < 0)
		return error_wrap(err, "cannot start member %zu", index + 1);
	runner->children[index].pid = pid;
	runner->fleet->members[index].state = MEMBER_RUNNING;
	return 0;
}

static void end_member(struct child *child, struct member *member)
{
	struct report report = { MEMBER_REFUSED, { .message = "its supervisor was killed" } };
	struct child_end end;

	child_wait(child->pid, CHILD_NO_DEADLINE, &end, NULL);
	child->pid = 0;
	if (child->report.len == sizeof(report))
		memcpy(&report, child->report.data, sizeof(report));
	member->state = report.state;
	member->result = report.result;
}

/* Returns whether the member has just ended. */
static bool collect(struct runner *runner, size_t index)
{
	struct member *member = &runner->fleet->members[index];
	struct child *child = &runner->children[index];
	struct strbuf *into[PIPES] = { &member->output, &member->errors, &child->report };
	struct pollfd *pipes = &runner->pipes[index * PIPES];
	bool ended = member->state == MEMBER_RUNNING;

	for (int pipe = 0; pipe < PIPES; pipe++) {
		char chunk[65536];
		ssize_t got = pipes[pipe].revents ? read(pipes[pipe].fd, chunk, sizeof(chunk)) : -1;

		if (got > 0)
			strbuf_add(into[pipe], chunk, got);
		if (got == 0)
			fd_close(&pipes[pipe].fd);
		ended &= pipes[pipe].fd < 0;
	}
	if (ended)
		end_member(child, member);
	return ended;
}

static int run_all(struct runner *runner, struct error *err)
{
	const struct fleet_request *request = runner->request;
	struct fleet *fleet = runner->fleet;
	bool changed = false;

	for (size_t started = 0;;) {
		for (;
		     started < fleet->size && fleet_count(fleet, MEMBER_RUNNING) < request->at_once;
		     changed = true)
			if (start_member(runner, started++, err) < 0)
				return -1;
		if (changed && request->progress)
			request->progress(fleet);
		if (!fleet_count(fleet, MEMBER_RUNNING))
			return 0;
		if (TEMP_FAILURE_RETRY(poll(runner->pipes, started * PIPES, -1)) < 0)
			return error_set(err, errno, "poll");
		changed = false;
		for (size_t i = 0; i < started; i++)
			changed |= collect(runner, i);
	}
}

static int fleet_intent(const struct intent *given, struct intent *out, struct error *err)
{
	const char *isolation = isolation_name(ISOLATION_GUEST_KERNEL);
	auto_intent struct intent resolved = INTENT_DEFAULT;

	if (given->save_changes)
		return error_set(err, 0,
				 "the members of a fleet cannot save changes to one folder");
	intent_copy(given, out);
	if (intent_set(out, "isolation", isolation, "fleet", err) < 0 ||
	    (!out->max_output_bytes &&
	     intent_set(out, "max-output", FLEET_DEFAULT_OUTPUT, "fleet", err) < 0) ||
	    intent_resolve(out, &resolved, err) < 0)
		return -1;
	return vm_warm(&resolved, err);
}

int fleet_run(const struct fleet_request *request, struct fleet *out, struct error *err)
{
	AUTO(runner_free) struct runner runner = { request, INTENT_DEFAULT, out, NULL, NULL };

	*out = (struct fleet){ xcalloc(request->size, sizeof(*out->members)), request->size };
	if (request->progress)
		request->progress(out);
	if (fleet_intent(request->intent, &runner.intent, err) < 0)
		return -1;
	runner.children = xcalloc(out->size, sizeof(*runner.children));
	runner.pipes = xcalloc(out->size * PIPES, sizeof(*runner.pipes));
	for (size_t i = 0; i < out->size * PIPES; i++)
		runner.pipes[i] = (struct pollfd){ -1, POLLIN, 0 };
	return run_all(&runner, err);
}

size_t fleet_count(const struct fleet *fleet, enum member_state state)
{
	size_t count = 0;

	for (size_t i = 0; i < fleet->size; i++)
		count += fleet->members[i].state == state;
	return count;
}

size_t fleet_failures(const struct fleet *fleet)
{
	size_t count = fleet_count(fleet, MEMBER_REFUSED);

	for (size_t i = 0; i < fleet->size; i++)
		count += fleet->members[i].state == MEMBER_ENDED &&
			 fleet->members[i].result.exit_code;
	return count;
}

/* Output may hold NUL bytes, which are spelled as invalid bytes are. */
static json_t *json_output(const struct strbuf *bytes)
{
	auto_strbuf struct strbuf text = { 0 };

	for (size_t at = 0; at < bytes->len; at += strlen(bytes->data + at) + 1) {
		strbuf_puts(&text, at ? "\\x00" : "");
		strbuf_puts(&text, bytes->data + at);
	}
	if (bytes->len && !bytes->data[bytes->len - 1])
		strbuf_puts(&text, "\\x00");
	return json_text(strbuf_text(&text));
}

json_t *fleet_to_json(const struct fleet *fleet)
{
	json_t *document = json_document("vm fleet"), *members = json_array();

	for (size_t i = 0; i < fleet->size; i++) {
		const struct member *member = &fleet->members[i];
		const struct launch_result *result = &member->result;
		json_t *row = json_object();

		json_put(row, "member", json_integer((json_int_t)i + 1));
		json_put(row, "status",
			 member->state == MEMBER_ENDED ? json_integer(result->exit_code)
						       : json_null());
		json_put_text(row, "limit", limit_name(result->limit));
		json_put_text(row, "message", *result->message ? result->message : NULL);
		json_put(row, "elapsed_ms", json_integer(result->elapsed_ms));
		json_put(row, "stdout", json_output(&member->output));
		json_put(row, "stderr", json_output(&member->errors));
		json_array_append_new(members, row);
	}
	json_put(document, "members", members);
	return document;
}

void fleet_free(struct fleet *fleet)
{
	for (size_t i = 0; i < fleet->size; i++) {
		strbuf_free(&fleet->members[i].output);
		strbuf_free(&fleet->members[i].errors);
	}
	free(fleet->members);
	*fleet = (struct fleet){ 0 };
}
