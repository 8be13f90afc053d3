// SPDX-License-Identifier: 0BSD
/* The supervisor is busy with the workload's streams, so the tracer is a process of its own. It
 * hands its findings back as JSON, through a file in memory. */
#include "routes/trace/confined.h"

#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>

#include "base/alloc.h"
#include "base/child.h"
#include "base/file.h"
#include "base/redact.h"
#include "probes/trace/tracer.h"

enum { TRACER_GRACE_MS = 10000, NOTE_LIMIT = 16 };

struct tracing {
	const struct launch_request *launch;
	confined_teller *tell;
	pid_t tracer;
	int findings, error_stream;

	/* In the tracer. */
	struct strlist told, allow, notes;
	json_t *refusals;
};

static void on_denial(void *context, const struct denial *denial)
{
	struct tracing *tracing = context;
	auto_free char *text = attempt_format(&denial->event.call->attempt);
	const char *key = denial->allow ?: text;

	if (strlist_has(&tracing->told, key))
		return;
	if (tracing->told.count == CONFINED_REFUSAL_LIMIT) {
		strlist_add_once(&tracing->notes, "There were more refusals than are shown.");
		return;
	}
	strlist_add(&tracing->told, key);
	if (denial->allow)
		strlist_add(&tracing->allow, denial->allow);
	json_array_append_new(tracing->refusals, denial_to_json(denial));
	tracing->tell(tracing->error_stream, denial);
}

static void on_event(void *context, const struct trace_event *event)
{
	struct tracing *tracing = context;

	if (event->kind != EVENT_EXIT || !event->let_go || tracing->notes.count >= NOTE_LIMIT)
		return;

	auto_free char *note = xasprintf("A process was traced no further: %s.", event->let_go);
	strlist_add_once(&tracing->notes, note);
}

static _Noreturn void be_tracer(struct tracing *tracing, pid_t workload, int verdict)
{
	auto_intent struct intent intent = INTENT_DEFAULT;
	struct denials denials = { &intent, on_denial, .context = tracing };
	struct trace_request request = { .argv = tracing->launch->argv,
					 .brief = true,
					 .receive = on_event,
					 .context = tracing };
	struct trace_summary summary;
	struct error err = { 0 };

	child_close_others((int[]){ verdict, tracing->findings, tracing->error_stream }, 3);
	signal(SIGPIPE, SIG_IGN);
	bool seized = intent_resolve(tracing->launch->intent, &intent, &err) == 0 &&
		      tracer_check(&err) == 0 && tracer_seize(workload, &err) == 0;
	file_write_all(verdict, &err, sizeof(err));
	if (!seized)
		_exit(125);
	tracing->refusals = json_array();
	denials_attach(&denials, &request);
	/* It fails only for a workload that it has let go of, which a note says. */
	trace_seized(&request, workload, &summary, NULL);

	auto_json json_t *findings =
		json_pack("{s:o, s:o, s:o}", "refusals", tracing->refusals, "allow",
			  json_texts(&tracing->allow), "notes", json_texts(&tracing->notes));
	auto_free char *text = json_format(findings, true);
	auto_free char *masked = redact_text(text);
	_exit(file_write_all(tracing->findings, masked, strlen(masked)) == 0 ? 0 : 125);
}

static int start_tracer(void *context, pid_t workload, struct error *err)
{
	struct tracing *tracing = context;
	struct error verdict;
	int ends[2];

	if (pipe2(ends, O_CLOEXEC) < 0)
		return error_set(err, errno, "cannot make a pipe");
	auto_close int ours = ends[0];
	auto_close int theirs = ends[1];
	tracing->tracer = child_fork(CHILD_THROWAWAY, err);
	if (tracing->tracer < 0)
		return -1;
	if (tracing->tracer == 0)
		be_tracer(tracing, workload, theirs);
	fd_close(&theirs);
	if (TEMP_FAILURE_RETRY(read(ours, &verdict, sizeof(verdict))) != sizeof(verdict))
		return error_set(err, 0, "--trace: the tracer died as it started");
	if (verdict.text[0])
		return error_set(err, 0, "--trace needs ptrace, to see what calls return: %s",
				 verdict.text);
	return 0;
}

static json_t *read_findings(const struct tracing *tracing)
{
	json_t *findings = lseek(tracing->findings, 0, SEEK_SET) == 0
				   ? json_loadfd(tracing->findings, 0, NULL)
				   : NULL;

	return findings
		       ?: json_pack("{s:[], s:[], s:[s]}", "refusals", "allow", "notes",
				    "The tracer ended early, so refusals may be missing.");
}

int confined_run(const struct launch_request *launch, confined_teller *tell,
		 struct launch_result *out, json_t **out_trace, struct error *err)
{
	auto_close int memory = memfd_create("findings", MFD_CLOEXEC);
	auto_close int findings = fcntl(memory, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
	struct tracing tracing = { launch, tell, .findings = findings };
	struct launch_request traced = *launch;
	struct child_end end;

	*out_trace = NULL;
	if (launch->intent->isolation > ISOLATION_SHARED_KERNEL)
		return error_set(err, 0,
				 "--trace cannot see into another kernel; find the lines with "
				 "--isolation shared-kernel first");
	if (findings < 0)
		return error_set(err, errno, "cannot make a file in memory");
	fd_close(&memory);

	auto_close int error_stream = fcntl(STDERR_FILENO, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
	tracing.error_stream = error_stream;
	traced.before_exec = start_tracer;
	traced.context = &tracing;

	int result = launch_run(&traced, out, err);
	if (tracing.tracer > 0)
		child_wait(tracing.tracer, TRACER_GRACE_MS, &end, NULL);
	if (result == 0)
		*out_trace = read_findings(&tracing);
	return result;
}
