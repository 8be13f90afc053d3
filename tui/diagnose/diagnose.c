// SPDX-License-Identifier: 0BSD
/* Diagnose: the three ways in, and the job that answers them. */
#include "tui/diagnose/diagnose.h"

#include <string.h>

#include "base/alloc.h"
#include "base/escape.h"
#include "tui/widgets/picker.h"
#include "tui/widgets/review.h"
#include "tui/widgets/words.h"

/* A longer error is not spelled out in the equivalent command. */
enum { LONGEST_QUOTED = 2000 };

enum way { WAY_TEXT, WAY_COMMAND, WAY_SYMPTOM, WAY_SUGGESTION, WAY_LAST };

static const struct {
	const char *name, *about;
} ways[] = {
	[WAY_TEXT] = { "Paste or type an error",
		       "Paste at any time, on any screen: a message, a stack trace, strace lines, a "
		       "kernel log. The text is only read, never run." },
	[WAY_COMMAND] = { "Run the command that failed",
			  "The surest way. The command runs once under a tracer, and the checks are "
			  "made from inside the process that was refused. You see what will run "
			  "before it does." },
	[WAY_SYMPTOM] = { "Pick a symptom",
			  "Search the field guide for what you saw. What can be measured is, and "
			  "the rest is asked." },
	[WAY_SUGGESTION] = { "Diagnose the refusal from Planes",
			     "One of heptad's own probes was refused like this." },
	[WAY_LAST] = { "Return to the last diagnosis", "It is as you left it." },
};

static const struct column way_columns[] = { { "", CUT_NEVER, 0 }, { "", CUT_CALL, 0 }, { 0 } };

static bool has_question(const struct diagnose *diagnose)
{
	return diagnose->text || diagnose->entry || diagnose->argv.count || diagnose->saved_path;
}

static void fill_ways(struct diagnose *diagnose)
{
	table_clear(&diagnose->ways);
	for (enum way way = 0; way < ARRAY_LEN(ways); way++) {
		if ((way == WAY_SUGGESTION && !diagnose->suggestion) ||
		    (way == WAY_LAST && !has_question(diagnose)))
			continue;
		table_add(&diagnose->ways, ways[way].name, way);
		table_cell(&diagnose->ways, INK_PLAIN, "%s", ways[way].name);
		if (way == WAY_SUGGESTION)
			table_cell(&diagnose->ways, INK_PLAIN, "%s", diagnose->suggestion);
	}
}

static int ask_why(const void *state, int channel, struct error *err)
{
	const struct diagnose *diagnose = state;
	struct why_request request = {
		.argv = diagnose->argv.items,
		.text = diagnose->text,
		.entry_id = diagnose->entry ? diagnose->entry->id : NULL,
		.pid = diagnose->argv.count ? 0 : diagnose->pid,
	};
	AUTO(diagnosis_free) struct diagnosis diagnosis = { 0 };

	if (why_run(&request, &diagnosis, err) < 0)
		return -1;
	job_send(channel, diagnosis_to_json(&diagnosis));
	return 0;
}

static void receive(struct app *app, void *state, json_t *message)
{
	struct diagnose *diagnose = state;
	struct error err;

	if (diagnosis_from_json(message, &diagnose->diagnosis, &err) < 0) {
		app_warn(app, "%s", err.text);
		return;
	}
	/* The report's copy has its secrets masked, and Launch must run the real one. */
	strlist_free(&diagnose->diagnosis.command);
	strlist_extend(&diagnose->diagnosis.command, diagnose->argv.items);
	diagnose->answered = true;
	diagnose->measured_at = time(NULL);
	walk_fill(diagnose);
}

static void ended(UNUSED struct app *app, void *state, const char *failure)
{
	struct diagnose *diagnose = state;

	diagnose->failure = diagnose->answered ? NULL : xstrdup(failure);
}

static const struct job_kind diagnosing = {
	.name = "diagnosing", .work = ask_why, .receive = receive, .end = ended
};

static void forget_answer(struct app *app, struct diagnose *diagnose)
{
	job_drop(app, &diagnose->job);
	diagnosis_free(&diagnose->diagnosis);
	diagnose->diagnosis = (struct diagnosis){ 0 };
	diagnose->answered = false;
	free(take_ptr(&diagnose->failure));
	strlist_free(&diagnose->replied);
	table_free(&diagnose->findings);
}

static void forget_question(struct app *app, struct diagnose *diagnose)
{
	forget_answer(app, diagnose);
	free(take_ptr(&diagnose->text));
	free(take_ptr(&diagnose->saved_path));
	diagnose->entry = NULL;
	strlist_free(&diagnose->argv);
}

/* Shows an empty walk, for the caller to put its question. NULL while a command is running. */
static struct diagnose *begin(struct app *app)
{
	struct diagnose *diagnose = app_state(app, TAB_DIAGNOSE);

	if (diagnose->job.pid && diagnose->job.streams != JOB_SILENT) {
		app_warn(app, "A command is still being diagnosed. Ctrl-C ends it.");
		return NULL;
	}
	app_jump(app, TAB_DIAGNOSE);
	forget_question(app, diagnose);
	app_push(app, &walk_screen, diagnose);
	return diagnose;
}

void diagnose_text(struct app *app, const char *text)
{
	/* Copied first: it may be the text that is about to be forgotten. */
	auto_free char *copy = xstrdup(text);
	struct diagnose *diagnose = text[strspn(text, " \t\n")] ? begin(app) : NULL;

	if (diagnose) {
		diagnose->text = take_ptr(&copy);
		diagnose_again(app, diagnose);
	}
}

void diagnose_entry(struct app *app, const struct entry *entry)
{
	struct diagnose *diagnose = begin(app);

	if (diagnose) {
		diagnose->entry = entry;
		diagnose_again(app, diagnose);
	}
}

void diagnose_own(struct app *app, const char *text)
{
	((struct diagnose *)app_state(app, TAB_DIAGNOSE))->picked_pid = 0;
	diagnose_text(app, text);
}

void diagnose_suggest(struct app *app, const char *text, bool selected)
{
	struct diagnose *diagnose = app_jump(app, TAB_DIAGNOSE);

	free(diagnose->suggestion);
	diagnose->suggestion = xstrdup(text);
	fill_ways(diagnose);
	table_select(&diagnose->ways, ways[text && selected ? WAY_SUGGESTION : WAY_TEXT].name);
}

void diagnose_process(struct app *app, pid_t pid)
{
	struct diagnose *diagnose = app_jump(app, TAB_DIAGNOSE);

	diagnose->picked_pid = pid;
	table_select(&diagnose->ways, ways[WAY_TEXT].name);
}

int diagnose_open(struct app *app, const char *path, const json_t *document, struct error *err)
{
	struct diagnosis saved = { 0 };

	if (diagnosis_from_json(document, &saved, err) < 0)
		return error_wrap(err, "%s", path);
	struct diagnose *diagnose = begin(app);
	if (!diagnose) {
		diagnosis_free(&saved);
		return error_set(err, 0, "a command is still being diagnosed");
	}
	diagnose->diagnosis = saved;
	diagnose->saved_path = xstrdup(path);
	diagnose->answered = true;
	walk_fill(diagnose);
	return 0;
}

void diagnose_command(const struct diagnose *diagnose, struct strbuf *out)
{
	auto_strlist struct strlist words = { 0 };

	strlist_split(&words, diagnose->saved_path ? "heptad --open" : "heptad why", " ");
	if (diagnose->saved_path) {
		strlist_add(&words, diagnose->saved_path);
	} else if (diagnose->argv.count) {
		strlist_add(&words, "--");
		strlist_extend(&words, diagnose->argv.items);
	} else {
		if (diagnose->pid) {
			strlist_add(&words, "--pid");
			strlist_addf(&words, "%d", diagnose->pid);
		}
		strlist_add(&words, diagnose->entry ? "--symptom" : "--error");
		if (diagnose->entry)
			strlist_add(&words, diagnose->entry->id);
		else
			strlist_add(&words,
				    strlen(diagnose->text) > LONGEST_QUOTED ? "-" : diagnose->text);
	}
	auto_free char *line = escape_command(words.items);
	strbuf_puts(out, line);
}

static void run_typed(struct app *app, UNUSED void *state, enum job_streams streams)
{
	struct diagnose *diagnose = begin(app);

	if (diagnose && words_command(diagnose->typed, &diagnose->argv, NULL) == 0)
		job_start(app, &diagnose->job, &diagnosing, streams, diagnose);
}

static void command_typed(struct app *app, void *state, const char *text)
{
	struct diagnose *diagnose = state, asking = { 0 };
	auto_strbuf struct strbuf command = { 0 };
	auto_free char *before = diagnose->typed;
	struct prose about = { 0 };
	struct error err;

	diagnose->typed = xstrdup(text);
	if (words_command(text, &asking.argv, &err) < 0) {
		diagnose_ask_command(app, diagnose);
		app_warn(app, "Not a command: %s.", err.text);
	}
	if (!asking.argv.count)
		return;
	diagnose_command(&asking, &command);
	prose_field(
		&about, INK_BOLD, "How",
		"Once, as you, and unconfined: whatever it does, it really does. heptad watches "
		"its system calls, and changes nothing that it depends on.");
	prose_field(&about, INK_BOLD, "Input",
		    "With x it has no input and no terminal, and its output is shown here. If it "
		    "asks for a password or needs a terminal, press t.");
	review_open(app,
		    &(struct review){ .headline = "Press x to run this command and diagnose it.",
				      .argv = asking.argv.items,
				      .command = command.data,
				      .run = run_typed },
		    &about);
	strlist_free(&asking.argv);
}

void diagnose_ask_command(struct app *app, struct diagnose *diagnose)
{
	static const struct prompt prompt = {
		.label = "Command:", .accept = "Review", .done = command_typed
	};

	app_ask(app, &prompt, diagnose->typed);
}

void diagnose_again(struct app *app, struct diagnose *diagnose)
{
	if (diagnose->argv.count) {
		diagnose_ask_command(app, diagnose);
		return;
	}
	forget_answer(app, diagnose);
	diagnose->pid = diagnose->picked_pid;
	job_start(app, &diagnose->job, &diagnosing, JOB_SILENT, diagnose);
}

static void process_picked(struct app *app, void *state, pid_t pid)
{
	struct diagnose *diagnose = state;

	diagnose->picked_pid = pid;
	if (app_layer(app)->screen == &walk_screen)
		diagnose_again(app, diagnose);
}

void diagnose_pick_process(struct app *app)
{
	picker_open(app, "In which process did it fail?", "heptad itself", process_picked);
}

static void describe(void *state, struct page *out)
{
	struct diagnose *diagnose = state;

	fill_ways(diagnose);
	enum way way = table_selected(&diagnose->ways)->tag;
	if (diagnose->picked_pid)
		strbuf_printf(&out->view, "Seen from: pid %d. Press p to pick another process.",
			      diagnose->picked_pid);
	else
		strbuf_puts(&out->view, "Seen from: heptad itself. If it failed elsewhere, press p "
					"to pick that process.");
	page_headline(out, INK_BOLD, "What failed?  Paste the error now, or choose a way in.");
	out->list = &diagnose->ways;
	strbuf_puts(&out->detail.title, ways[way].name);
	prose_add(&out->detail.text, INK_PLAIN, "%s", ways[way].about);
	page_offer(out, REQUEST_ENTER, "Choose");
	page_offer(out, REQUEST_RUN, "Run a command");
	page_offer(out, REQUEST_PICK, "Pick a process");
	page_offer(out, REQUEST_OPEN, "Open a report");
}

static void text_typed(struct app *app, UNUSED void *state, const char *text)
{
	diagnose_text(app, text);
}

static void handle(struct app *app, void *state, enum request request)
{
	static const struct prompt text_prompt = { .label = "Error:",
						   .accept = "Diagnose",
						   .done = text_typed,
						   .takes_paste_whole = true };
	struct diagnose *diagnose = state;
	enum way way = table_selected(&diagnose->ways)->tag;

	if (request == REQUEST_PICK)
		diagnose_pick_process(app);
	else if (request == REQUEST_OPEN)
		open_ask(app);
	else if (request == REQUEST_RUN || way == WAY_COMMAND)
		diagnose_ask_command(app, diagnose);
	else if (way == WAY_TEXT)
		app_ask(app, &text_prompt, NULL);
	else if (way == WAY_SYMPTOM)
		symptoms_open(app);
	else if (way == WAY_SUGGESTION)
		diagnose_own(app, diagnose->suggestion);
	else
		app_push(app, &walk_screen, diagnose);
}

static void *create(void)
{
	struct diagnose *diagnose = xcalloc(1, sizeof(*diagnose));

	diagnose->ways.columns = way_columns;
	diagnose->findings.columns = walk_columns;
	return diagnose;
}

static void release(struct app *app, void *state)
{
	auto_free struct diagnose *diagnose = state;

	forget_question(app, diagnose);
	table_free(&diagnose->ways);
	free(diagnose->suggestion);
	free(diagnose->typed);
}

const struct screen diagnose_screen = {
	.name = "Diagnose",
	.about = "Diagnose walks from a symptom, through the causes that could give it, to a fix. "
		 "PROVEN means that a check excluded every rival; LIKELY and POSSIBLE, that none "
		 "could. What cannot be measured is asked, and an answer makes a cause likely at "
		 "most.",
	.open = create,
	.describe = describe,
	.handle = handle,
	.close = release,
};
