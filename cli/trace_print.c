// SPDX-License-Identifier: 0BSD
/* Trace events and reports as readable lines. */
#include "cli/trace_print.h"

#include <string.h>
#include <sys/wait.h>
#include <termios.h>

#include "base/child.h"
#include "base/file.h"
#include "base/names.h"
#include "base/redact.h"
#include "base/text.h"
#include "cli/print.h"

enum { LABEL_COLUMNS = 8 };

static void print_begin(FILE *to, const struct trace_begin *begin)
{
	print_field(to, INK_BOLD, LABEL_COLUMNS, "BEGIN", "Tracing by %s%s%s.",
		    begin->backend == BACKEND_NOTIFY ? "seccomp notification" : "ptrace",
		    begin->ptrace_refusal ? ", since ptrace is refused: " : "",
		    begin->ptrace_refusal ?: "");
	for (size_t i = 0; i < begin->blind_spots.count; i++)
		print_field(to, INK_UNKNOWN, LABEL_COLUMNS, i ? "" : "BLIND", "%s",
			    begin->blind_spots.items[i]);
}

static void print_call(FILE *to, const struct task *task, const struct trace_call *call)
{
	const struct attempt *attempt = &call->attempt;
	auto_free char *text = attempt_format_call(attempt);
	bool unresolved =
		(attempt->path && *attempt->path && !call->path.resolved) ||
		(attempt->path2 && !call->path2.resolved && task->shape->effect != EFFECT_MOUNT);
	char result[32] = "?", remarks[64];

	if (attempt->signo)
		text_copy(result, sizeof(result), signal_name(attempt->signo));
	else if (attempt->errnum)
		text_copy(result, sizeof(result), errno_name(attempt->errnum));
	else if (call->outcome != OUTCOME_UNKNOWN && call->result > 0 &&
		 (task->shape->effect == EFFECT_MAP || attempt_is(attempt, "brk shmat")))
		snprintf(result, sizeof(result), "%#jx", (uintmax_t)call->result);
	else if (call->outcome != OUTCOME_UNKNOWN)
		snprintf(result, sizeof(result), "%jd", (intmax_t)call->result);
	snprintf(remarks, sizeof(remarks), "%s%s%s%s",
		 call->outcome == OUTCOME_INJECTED ? " (injected)" : "",
		 call->outcome == OUTCOME_WITHHELD ? " (withheld)" : "",
		 unresolved ? " (unresolved)" : "", task->arch != ARCH_NATIVE ? " (32-bit)" : "");
	print_line(to, INK_PLAIN, "%s = %s%s", text, result, remarks);
}

static void print_ending(FILE *to, int status)
{
	if (status == TASK_STATUS_UNKNOWN)
		print_part(to, INK_PLAIN, "ended, with a status that is unknown");
	else if (WIFSIGNALED(status))
		print_part(to, INK_PLAIN, "was killed by %s", signal_name(WTERMSIG(status)));
	else
		print_part(to, INK_PLAIN, "exited with %d", WEXITSTATUS(status));
}

void trace_print_event(FILE *to, const struct trace_event *event)
{
	const struct task *task = event->task;

	if (event->kind == EVENT_BEGIN) {
		print_begin(to, event->begin);
		return;
	}
	if (task->tid == task->tgid)
		fprintf(to, "%-*d ", LABEL_COLUMNS - 1, task->tgid);
	else
		fprintf(to, "%d/%d ", task->tgid, task->tid);
	if (event->kind == EVENT_SYSCALL) {
		print_call(to, task, event->call);
	} else if (event->kind == EVENT_SIGNAL) {
		print_line(to, INK_PLAIN, "got %s", signal_name(event->signal->si_signo));
	} else if (event->let_go) {
		print_line(to, INK_UNKNOWN, "is traced no further: %s", event->let_go);
	} else {
		print_ending(to, event->status);
		print_blank(to);
	}
}

void trace_print_denial(FILE *to, const struct denial *denial)
{
	const struct trace_call *call = denial->event.call;
	const struct diagnosis *diagnosis = denial->diagnosis;
	auto_free char *text = attempt_format(&call->attempt);
	bool explained = false;

	print_part(to, INK_REFUSED, "%-*s", LABEL_COLUMNS, "DENIED");
	print_line(to, INK_PLAIN, "%s (pid %d)", text, denial->event.task->tgid);
	for (size_t i = 0; i < diagnosis->candidate_count; i++) {
		const struct candidate *cause = &diagnosis->candidates[i];

		if (!candidate_is_cause(cause))
			continue;
		auto_free char *headline = entry_headline(cause->entry, &cause->details);
		print_field(to, INK_PLAIN, LABEL_COLUMNS, "", "%s, %s: %s", cause->entry->id,
			    standing_name(cause->standing), headline);
		explained = true;
	}
	if (!explained && denial->allow && call->attempt.errnum == ENOENT)
		print_field(to, INK_PLAIN, LABEL_COLUMNS, "",
			    "The host has it; the sandbox does not.");
	else if (!explained && !denial->allow)
		print_field(to, INK_PLAIN, LABEL_COLUMNS, "",
			    "No cause in the guide was found for it.");
	if (denial->allow)
		print_line(to, INK_PLAIN, "%*sTo allow it: %s", LABEL_COLUMNS, "", denial->allow);
}

void trace_tell_denial(int fd, const struct denial *denial)
{
	auto_strbuf struct strbuf lines = { 0 };
	auto_free char *text = NULL;
	size_t size;
	FILE *memory = open_memstream(&text, &size);
	struct termios terminal;

	if (!memory)
		return;
	trace_print_denial(memory, denial);
	fclose(memory);

	auto_free char *masked = redact_text(text);
	bool raw = tcgetattr(fd, &terminal) == 0 && !(terminal.c_oflag & OPOST);
	for (const char *at = masked; *at; at++)
		strbuf_add(&lines, raw && *at == '\n' ? "\r\n" : at, raw && *at == '\n' ? 2 : 1);
	file_write_all(fd, lines.data, lines.len);
}

void trace_print_findings(FILE *to, const json_t *findings)
{
	auto_strlist struct strlist allow = { 0 }, notes = { 0 };
	size_t count = json_array_size(json_object_get(findings, "refusals"));

	json_get_texts(findings, "allow", &allow);
	json_get_texts(findings, "notes", &notes);
	print_field(to, INK_BOLD, LABEL_COLUMNS, "SUMMARY", "%zu distinct refusal%s.%s", count,
		    count == 1 ? "" : "s",
		    allow.count ? " Programs try much that they do not need, so add only the lines "
				  "that matter:"
				: "");
	for (size_t i = 0; i < allow.count; i++)
		print_line(to, INK_PLAIN, "%*s%s", LABEL_COLUMNS, "", allow.items[i]);
	for (size_t i = 0; i < notes.count; i++)
		print_field(to, INK_UNKNOWN, LABEL_COLUMNS, "NOTE", "%s", notes.items[i]);
}

void trace_print_files(FILE *to, const struct ledger *ledger)
{
	auto_free struct ledger_row *rows = ledger_rows(ledger);

	print_line(to, INK_BOLD, "%-7s %-18s %6s  %s", "USE", "OUTCOME", "TIMES", "PATH");
	for (const struct ledger_row *row = rows; row < rows + ledger->count; row++) {
		char outcome[48];

		if (row->use <= USE_LOOK)
			continue;
		snprintf(outcome, sizeof(outcome), "%s %s",
			 row->inherited ? "inherited" : outcome_name(row->outcome),
			 row->errnum ? errno_name(row->errnum) : "");
		print_line(to, INK_PLAIN, "%-7s %-18s %6ju  %s%s", file_use_name(row->use), outcome,
			   (uintmax_t)row->count, row->resolved ? "" : "(unresolved) ", row->path);
	}
	if (ledger->dropped)
		print_field(to, INK_UNKNOWN, LABEL_COLUMNS, "NOTE",
			    "The report is full: %ju further uses are not in it.",
			    (uintmax_t)ledger->dropped);
}

void trace_print_summary(FILE *to, const struct trace_summary *summary)
{
	print_part(to, INK_BOLD, "%-*s", LABEL_COLUMNS, "SUMMARY");
	print_part(to, INK_PLAIN, "The command ");
	print_ending(to, summary->status);
	print_part(to, INK_PLAIN, ". %ju process%s, %ju call%s", (uintmax_t)summary->processes,
		   summary->processes == 1 ? "" : "es", (uintmax_t)summary->calls,
		   summary->calls == 1 ? "" : "s");
	for (enum outcome i = OUTCOME_FAILED; i < ARRAY_LEN(summary->outcomes); i++)
		if (summary->outcomes[i])
			print_part(to, INK_PLAIN, ", %ju %s", (uintmax_t)summary->outcomes[i],
				   outcome_name(i));
	if (summary->unreadable)
		print_part(to, INK_PLAIN, ", %ju unreadable", (uintmax_t)summary->unreadable);
	print_line(to, INK_PLAIN, ".");
}
