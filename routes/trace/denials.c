// SPDX-License-Identifier: 0BSD
/* Picks the refusals out of a trace. */
#include "routes/trace/denials.h"

#include <string.h>

#include "base/alloc.h"
#include "base/text.h"
#include "guide/engine/explain.h"
#include "guide/engine/judge.h"

/* The filter was loaded before anybody watched, so the guide can only guess at it. The intent says
 * what it holds, and nothing behind it was reached. */
static void blame_our_filter(const struct attempt *attempt, struct diagnosis *diagnosis)
{
	for (size_t i = 0; i < diagnosis->candidate_count; i++)
		if (diagnosis->candidates[i].standing != STANDING_PROVEN)
			diagnosis->candidates[i].standing = STANDING_OPEN;

	struct candidate *cause =
		judge_declare(diagnosis, entry_find("seccomp-errno"), STANDING_PROVEN,
			      "the sandbox's own filter refuses this %s", attempt->call);
	free(cause->subject);
	cause->subject = xstrdup(attempt->call);
}

/* What the guide advises a launch to add, for walls that the intent alone does not show. */
static struct allowance advised(const struct diagnosis *diagnosis)
{
	auto_strlist struct strlist lines = { 0 };
	struct allowance line = { 0 };

	if (diagnosis->candidate_count == 0 || diagnosis->candidates[0].standing != STANDING_PROVEN)
		return line;
	advice_launch(diagnosis->candidates[0].entry, &diagnosis->candidates[0].details, &lines);
	if (lines.count == 1 && text_starts(lines.items[0], "cap=")) {
		line.key = "cap";
		text_copy(line.value, sizeof(line.value), lines.items[0] + strlen("cap="));
	}
	return line;
}

static void report(struct denials *denials, const struct task *task, const struct trace_call *call,
		   struct diagnosis *diagnosis)
{
	const struct attempt *attempt = &call->attempt;
	struct allowance line = { 0 };

	if (denials->intent && attempt->errnum)
		line = allowance_for_failure(denials->intent, call);
	if (line.is_for_filter)
		blame_our_filter(attempt, diagnosis);
	if (attempt->signo == SIGSYS && task->trapped)
		judge_declare(diagnosis, entry_find("seccomp-kill"), STANDING_PROVEN,
			      "the call left a SIGSYS pending, with the code SYS_SECCOMP");
	diagnosis_settle(diagnosis);
	if (denials->intent && !line.key)
		line = advised(diagnosis);

	/* A connection is refused on the host too, unless the guide finds its listener there. */
	bool is_wall = judge_has(diagnosis, STANDING_POSSIBLE) ||
		       (line.key && attempt->errnum != ECONNREFUSED);
	if (!is_wall && attempt->errnum != EPERM && attempt->errnum != EACCES &&
	    attempt->errnum != EROFS)
		return;

	auto_free char *allow = line.key ? allowance_format(&line) : NULL;
	denials->count++;
	denials->receive(
		denials->context,
		&(struct denial){ { EVENT_SYSCALL, task, .call = call }, diagnosis, allow });
}

/* Some failures surface later than the call that was refused: a connect through SO_ERROR, a limit
 * through a signal. `call` is the one that has just returned, or NULL. */
static void review(struct denials *denials, const struct task *task, const struct trace_call *call)
{
	AUTO(diagnosis_free) struct diagnosis diagnosis = { 0 };
	const struct history *history = &denials->history;
	struct trace_call earlier = { .outcome = OUTCOME_FAILED };
	uint64_t seen = denials->seen;
	bool failed = call && call->outcome == OUTCOME_FAILED;

	explain_latest(&denials->history, &denials->seen, &diagnosis);
	/* Each refusal is measured, and none takes its cause from the one before. */
	denials->history.repeats = 0;
	if (seen != denials->seen && !failed) {
		earlier.attempt =
			history->incidents[history->incident_count - 1]->inquiry.scene.attempt;
		earlier.path.resolved = earlier.attempt.path && *earlier.attempt.path == '/';
		/* The call that a filter killed for has been reported already. */
		if (earlier.attempt.signo != SIGSYS || !task->trapped)
			report(denials, task, &earlier, &diagnosis);
	} else if (failed) {
		report(denials, task, call, &diagnosis);
	}
}

static void receive(void *context, const struct trace_event *event)
{
	struct denials *denials = context;

	if (event->kind == EVENT_SYSCALL)
		review(denials, event->task, event->call);
	if (denials->inner.receive)
		denials->inner.receive(denials->inner.context, event);
}

static struct denials *denials_of(void *history)
{
	return (void *)((char *)history - offsetof(struct denials, history));
}

static void on_exiting(void *history, struct task *task, int status)
{
	observer_hooks.exiting(history, task, status);
	review(denials_of(history), task, NULL);
}

static void on_gone(void *history, struct task *task, int status, const char *let_go)
{
	observer_hooks.gone(history, task, status, let_go);
	review(denials_of(history), task, NULL);
}

void denials_attach(struct denials *denials, struct trace_request *request)
{
	denials->inner = *request;
	denials->witness = observer_hooks;
	denials->witness.exiting = on_exiting;
	denials->witness.gone = on_gone;
	request->needs_results = true;
	request->witness = &denials->witness;
	request->witness_context = &denials->history;
	request->receive = receive;
	request->context = denials;
}

void denials_free(struct denials *denials)
{
	history_free(&denials->history);
}

json_t *denial_to_json(const struct denial *denial)
{
	auto_json json_t *document = diagnosis_to_json(denial->diagnosis);
	json_t *object = trace_event_to_json(&denial->event);

	json_object_set(object, "causes", json_object_get(document, "causes"));
	json_put_text(object, "allow", denial->allow);
	return object;
}
