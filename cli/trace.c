// SPDX-License-Identifier: 0BSD
/* heptad trace: system call events, a file report, faults, a dry run, and a drafted intent. */
#include <fcntl.h>
#include <libgen.h>
#include <string.h>

#include "base/alloc.h"
#include "base/child.h"
#include "base/escape.h"
#include "base/file.h"
#include "base/text.h"
#include "cli/command.h"
#include "cli/print.h"
#include "cli/trace_print.h"
#include "routes/trace/draft.h"

enum { LABEL_COLUMNS = 8 };

struct session {
	struct trace_request request;
	struct ledger ledger;
	struct denials denials;
	FILE *out;
	int write_errno;
	bool json, files, denied;
	const char *draft_path;
};

static void session_free(struct session *session)
{
	for (size_t i = 0; i < session->request.fault_count; i++)
		fault_free(&session->request.faults[i]);
	free(session->request.faults);
	ledger_free(&session->ledger);
	denials_free(&session->denials);
	if (session->out)
		fclose(session->out);
}

/* One write for each event keeps it whole beside the command's own output, and loses nothing if
 * heptad is killed. If the reader goes away, the command still runs to its end. */
static void flush(struct session *session)
{
	if (fflush(session->out) != 0 && !session->write_errno)
		session->write_errno = errno;
}

static void write_json(const struct session *session, json_t *object)
{
	auto_free char *text = json_format(object, true);

	fputs(text, session->out);
	json_decref(object);
}

/* Otherwise whoever is at the other end of a pipe would not notice the command closing it. */
static void release_streams(void)
{
	auto_close int null = open("/dev/null", O_RDWR | O_CLOEXEC);

	if (null > STDERR_FILENO) {
		dup2(null, STDIN_FILENO);
		dup2(null, STDOUT_FILENO);
	}
}

static bool is_shown(const struct session *session, const struct trace_event *event)
{
	if (!session->request.brief || event->kind == EVENT_BEGIN)
		return true;
	if (event->kind == EVENT_EXIT)
		return event->let_go;
	return event->kind == EVENT_SYSCALL && event->call->outcome >= OUTCOME_INJECTED;
}

static void receive(void *context, const struct trace_event *event)
{
	struct session *session = context;

	if (event->kind == EVENT_BEGIN)
		release_streams();
	if (session->write_errno || !is_shown(session, event))
		return;
	if (session->json) {
		auto_free char *line = trace_event_to_json_line(event);

		fputs(line, session->out);
	} else {
		trace_print_event(session->out, event);
	}
	flush(session);
}

static void receive_denial(void *context, const struct denial *denial)
{
	struct session *session = context;

	if (session->json)
		write_json(session, denial_to_json(denial));
	else
		trace_print_denial(session->out, denial);
	flush(session);
}

static void write_summary_json(const struct session *session, const struct trace_summary *summary,
			       const struct draft *draft)
{
	json_t *object = trace_summary_to_json(summary), *faults = json_array();

	for (size_t i = 0; i < session->request.fault_count; i++) {
		const struct fault *fault = &session->request.faults[i];

		json_array_append_new(faults,
				      json_pack("{s:o, s:I}", "fail", json_text(fault->text),
						"hits", (json_int_t)fault->hits));
	}
	json_put(object, "faults", faults);
	if (session->denied)
		json_put(object, "denied", json_integer((json_int_t)session->denials.count));
	if (session->files) {
		json_put(object, "files", ledger_to_json(&session->ledger));
		json_put(object, "files_dropped",
			 json_integer((json_int_t)session->ledger.dropped));
	}
	if (draft)
		json_put(object, "draft",
			 json_pack("{s:o, s:o, s:o}", "file", json_text(session->draft_path),
				   "intent", intent_to_json(&draft->intent, true), "notes",
				   json_texts(&draft->notes)));
	write_json(session, object);
}

static void write_summary_text(const struct session *session, const struct trace_summary *summary,
			       const struct draft *draft)
{
	FILE *to = session->out;

	if (session->files)
		trace_print_files(to, &session->ledger);
	trace_print_summary(to, summary);
	if (session->denied && !session->denials.count)
		print_field(to, INK_PLAIN, LABEL_COLUMNS, "", "No refusal was seen.");
	for (size_t i = 0; i < session->request.fault_count; i++)
		if (!session->request.faults[i].hits)
			print_field(to, INK_UNKNOWN, LABEL_COLUMNS, "NOTE",
				    "No call matched --fail %s", session->request.faults[i].text);
	if (!draft)
		return;
	for (size_t i = 0; i < draft->notes.count; i++)
		print_field(to, INK_UNKNOWN, LABEL_COLUMNS, "NOTE", "%s", draft->notes.items[i]);

	/* A bare name could be taken for a preset's. */
	auto_free char *name = xasprintf("%s%s", strpbrk(session->draft_path, "./") ? "" : "./",
					 session->draft_path);
	auto_free char *file = escape_shell(name);
	auto_free char *command = escape_command(draft->command.items);
	print_field(to, INK_BOLD, LABEL_COLUMNS, "DRAFT", "Read %s, then:", file);
	print_line(to, INK_PLAIN, "$ heptad run --intent %s -- %s", file, command);
}

static int read_faults(const struct arguments *args, struct trace_request *request,
		       struct error *err)
{
	for (const struct given_flag *flag = args->flags; flag < args->flags + args->flag_count;
	     flag++)
		if (text_equal(flag->name, "fail") &&
		    fault_parse(flag->value, ARRAY_PUSH(request->faults, request->fault_count),
				err) < 0)
			return error_wrap(err, "--fail %s", flag->value);
	return 0;
}

/* Found out now, and not after a run that may have taken an hour. */
static int check_draft_path(const char *path, struct error *err)
{
	auto_free char *copy = xstrdup(path);
	struct stat file;
	bool exists = stat(path, &file) == 0;

	if (!*path || text_equal(path, "-"))
		return error_set(err, 0, "--draft needs the name of a file");
	if (exists && S_ISDIR(file.st_mode))
		return error_set(err, EISDIR, "cannot write %s", path);
	if (access(exists && !S_ISREG(file.st_mode) ? path : dirname(copy), W_OK) < 0)
		return error_set(err, errno, "cannot write %s", path);
	return 0;
}

static int open_output(const char *path, struct session *session, struct error *err)
{
	auto_close int opened =
		path ? open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666) : -1;
	int source = path ? opened : session->json ? STDOUT_FILENO : STDERR_FILENO;
	auto_close int fd = source < 0 ? -1 : fcntl(source, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);

	session->out = fd < 0 ? NULL : fdopen(fd, "w");
	if (!session->out)
		return error_set(err, errno, "cannot write %s", path ?: "the events");
	take_fd(&fd);
	setvbuf(session->out, NULL, _IOFBF, 0);
	return 0;
}

static int session_open(const struct arguments *args, struct session *session, struct error *err)
{
	const char *backend = arguments_get(args, "backend"),
		   *output = arguments_get(args, "output");
	struct trace_request *request = &session->request;

	session->json = args->json;
	session->files = arguments_get(args, "files");
	session->denied = arguments_get(args, "denied");
	session->draft_path = arguments_get(args, "draft");
	*request = (struct trace_request){
		.argv = args->workload.items,
		.stdout_to_stderr = args->json && !output,
		.backend = text_equal(backend, "ptrace")   ? BACKEND_PTRACE
			   : text_equal(backend, "notify") ? BACKEND_NOTIFY
							   : BACKEND_ANY,
		.dry_run = arguments_get(args, "dry-run"),
		.receive = receive,
		.context = session,
	};
	if (session->files || session->draft_path || request->dry_run)
		request->ledger = &session->ledger;
	request->brief = request->ledger || session->denied;
	session->denials = (struct denials){ .receive = receive_denial, .context = session };
	if (session->denied)
		denials_attach(&session->denials, request);

	if (!args->workload.count)
		return error_set(err, 0, "no command to trace (try: heptad trace -- ls)");
	if (backend && request->backend == BACKEND_ANY && !text_equal(backend, "auto"))
		return error_set(err, 0, "unknown back end '%s' (auto, ptrace or notify)", backend);
	if (session->draft_path && request->dry_run)
		return error_set(err, 0, "--draft needs a real run, and cannot go with --dry-run");
	if (read_faults(args, request, err) < 0 ||
	    (session->draft_path && check_draft_path(session->draft_path, err) < 0))
		return -1;
	return open_output(output, session, err);
}

static int run_trace(const struct arguments *args, struct error *err)
{
	AUTO(session_free) struct session session = { 0 };
	AUTO(draft_free) struct draft draft = { .intent = INTENT_DEFAULT };
	struct trace_summary summary;

	if (session_open(args, &session, err) < 0)
		return -1;
	if (session.draft_path ? draft_from_trace(&session.request, &summary, &draft, err)
			       : trace_run(&session.request, &summary, err))
		return -1;

	bool drafted = session.draft_path && summary.executed;
	auto_free char *text = drafted ? draft_format(&draft) : NULL;
	if (text && file_save(session.draft_path, text, strlen(text), 0666, err) < 0)
		return -1;
	signal(SIGPIPE, SIG_IGN);
	(session.json ? write_summary_json : write_summary_text)(&session, &summary,
								 drafted ? &draft : NULL);
	flush(&session);
	if (session.write_errno && session.write_errno != EPIPE)
		return error_set(
			err, session.write_errno,
			"the command ended with status %d, but its events could not be written",
			child_exit_code(summary.status));
	return child_exit_code(summary.status);
}

static const struct flag flags[] = {
	{ "files", NULL, "Report by path what was read, written, created and executed" },
	{ "denied", NULL, "Show only refusals, each with its cause" },
	{ "draft", "FILE", "Write the tightest readable intent under which this run works" },
	{ "fail", "CALL=ERRNO[:PATH]", "Make this call fail, everywhere or at and below one path" },
	{ "dry-run", NULL, "Report changes to files, and connections, without making them" },
	{ "backend", "NAME", "ptrace, notify or auto (the default: ptrace unless it is refused)" },
	{ "output", "FILE", "Write the events here, and leave the command's streams alone" },
	{ 0 },
};

const struct command trace_command = {
	.name = "trace",
	.summary = "Show a command's system calls and files, or draft an intent from them",
	.usage = "[FLAGS] -- COMMAND...",
	.about =
		"Runs the command, unconfined, and follows its children and threads: by ptrace, or by "
		"seccomp notification where ptrace is refused. Events go to standard error, or with "
		"--json to standard output as JSON Lines. --fail and --dry-run are aids for programs "
		"that you trust, not a security boundary.",
	.example = "heptad trace --files -- make\n"
		   "heptad trace --fail open=EACCES:/etc/hosts -- cat /etc/hosts\n"
		   "heptad trace --draft build.ini -- make",
	.flags = flags,
	.runs_workload = true,
	.run = run_trace,
};
