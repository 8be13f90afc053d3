// SPDX-License-Identifier: 0BSD
/* Runs a lab. A supervisor, itself a throwaway child, traces it as `why` traces a command: once
 * with the wall, and once after the repair. */
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/utsname.h>
#include <sys/wait.h>

#include "base/alloc.h"
#include "base/child.h"
#include "base/file.h"
#include "base/names.h"
#include "base/text.h"
#include "base/tree.h"
#include "guide/engine/judge.h"
#include "guide/labs/stage.h"
#include "probes/history/observer.h"

enum { LAB_TIMEOUT_MS = 20000, REPORT_LIMIT = 128 << 10 };

struct request {
	const struct lab *lab;
	const char *folder;
};

/* One of the two runs. */
struct act {
	const char *outcome; /* LAB_WORKS, an errno or a signal */
	struct history history;
	struct incident *incident; /* the lab's own call, if it failed */
};

static void act_free(struct act *act)
{
	history_free(&act->history);
}

static void play(const struct request *request, struct stage *stage, int gate)
{
	const char *folder = stage->walled ? "1" : "2";
	char go;

	if (read(gate, &go, 1) != 1)
		_exit(1);
	umask(0077);
	STEP(stage, "entering its folder", chdir(request->folder));
	stage_folder(stage, folder);
	STEP(stage, "entering its folder", chdir(folder));
	stage_enter(stage, request->lab->namespaces);
	stage->errnum = request->lab->play(stage) < 0 ? errno : 0;
	_exit(stage->errnum != 0);
}

/* Returns the child's wait status, or -1. */
static int watch(const struct request *request, struct stage *stage, struct history *history,
		 struct error *err)
{
	auto_close int gate = -1, opener = -1;

	if (file_pipe(&gate, &opener, err) < 0)
		return -1;

	pid_t pid = child_fork(CHILD_THROWAWAY, err);
	if (pid == 0)
		play(request, stage, gate);
	if (pid < 0)
		return -1;
	if (tracer_check(err) < 0 || tracer_seize_for_good(pid, err) < 0) {
		child_kill(pid);
		return error_wrap(err, "the lab's child cannot be traced");
	}
	if (write(opener, "", 1) < 0)
		return error_set(err, errno, "cannot start the lab's child");
	return tracer_run(pid, &observer_hooks, history, err);
}

static int perform(const struct request *request, bool walled, struct act *out, struct error *err)
{
	struct stage *shared = mmap(NULL, sizeof(*shared), PROT_READ | PROT_WRITE,
				    MAP_SHARED | MAP_ANONYMOUS, -1, 0);

	if (shared == MAP_FAILED)
		return error_set(err, errno, "cannot map memory for a child");
	shared->walled = walled;

	int status = watch(request, shared, &out->history, err);
	struct stage stage = *shared;
	munmap(shared, sizeof(*shared));
	if (status < 0)
		return -1;

	int signo = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
	out->outcome = signo ? signal_name(signo) : status ? errno_name(stage.errnum) : LAB_WORKS;
	for_each_incident(&out->history, incident) {
		const struct attempt *attempt = &incident->inquiry.scene.attempt;

		if (status && (signo ? attempt->signo == signo : attempt->errnum == stage.errnum))
			out->incident = incident;
	}
	return stage.step[0] ? error_set(err, 0, "%s gets %s", stage.step, out->outcome) : 0;
}

static void diagnose(struct incident *incident, struct diagnosis *out)
{
	out->view = actor_describe(&incident->inquiry.scene.actor);
	judge(&incident->inquiry, STANDING_PROVEN, out);
	diagnosis_settle(out);
}

/* The machine has a wall of its own in the lab's way, so the engine is asked about that one. */
static char *excuse(struct act *act, const char *what)
{
	AUTO(diagnosis_free) struct diagnosis diagnosis = { 0 };

	if (act->incident)
		diagnose(act->incident, &diagnosis);
	if (!diagnosis.candidate_count || diagnosis.candidates[0].standing < STANDING_LIKELY)
		return xstrdup(what);
	return xasprintf("%s (%s: %s)", what, standing_name(diagnosis.candidates[0].standing),
			 diagnosis.candidates[0].entry->label);
}

static enum clue_verdict clue_verdict_of(const struct verdict *verdict)
{
	if (!verdict)
		return CLUE_NO_BEARING;
	if (verdict->wall == WALL_UNKNOWN)
		return CLUE_UNKNOWN;
	if (verdict->wall == WALL_ABSENT)
		return CLUE_CLEAR;
	return verdict->wall == WALL_MEASURED ? CLUE_REFUSES : CLUE_SUSPECT;
}

static int compare_clues(const void *left, const void *right)
{
	return strcasecmp(((const struct clue *)left)->entry->label,
			  ((const struct clue *)right)->entry->label);
}

/* Every discriminator with something to say, and the cause's look-alikes even if they have not. */
static void gather_clues(struct inquiry *inquiry, struct lab_report *out)
{
	const struct entry *cause = entry_find(out->lab->cause), *entry;

	for (size_t i = 0; (entry = entry_at(i)); i++) {
		const struct verdict *verdict = inquiry_verdict(inquiry, entry->discriminator);

		if (!verdict && !(entry->discriminator && strlist_has(&cause->rivals, entry->id)))
			continue;

		struct clue *clue = ARRAY_PUSH(out->clues, out->clue_count);
		*clue = (struct clue){ .entry = entry, .verdict = clue_verdict_of(verdict) };
		if (verdict)
			strlist_extend(&clue->evidence, verdict->evidence.items);
		else
			strlist_add(&clue->evidence,
				    "its discriminator has nothing to say about such a failure");
	}
	if (out->clues)
		qsort(out->clues, out->clue_count, sizeof(*out->clues), compare_clues);
}

static void run_walled(const struct request *request, struct lab_report *out)
{
	AUTO(act_free) struct act act = { 0 };
	const struct lab *lab = request->lab;
	struct error err;

	if (perform(request, true, &act, &err) < 0) {
		out->unavailable = excuse(&act, err.text);
	} else if (text_equal(act.outcome, LAB_WORKS)) {
		out->unavailable =
			xasprintf("the call works here, where it should get %s", lab->outcome);
	} else if (!text_equal(act.outcome, lab->outcome)) {
		auto_free char *what =
			xasprintf("the call gets %s here, not %s", act.outcome, lab->outcome);

		out->unavailable = excuse(&act, what);
	} else if (!act.incident) {
		out->unavailable = xstrdup("the tracer did not see the call fail");
	} else {
		out->reproduced = true;
		out->call = xstrdup(act.incident->text);
		diagnose(act.incident, &out->diagnosis);
		gather_clues(&act.incident->inquiry, out);
		out->diagnosed =
			judge_has(&out->diagnosis, STANDING_POSSIBLE) &&
			text_equal(out->diagnosis.candidates[0].entry->id,
				   geteuid() == 0 && lab->cause_as_root ? lab->cause_as_root
									: lab->cause);
	}
}

static void run_repaired(const struct request *request, struct lab_report *out)
{
	AUTO(act_free) struct act act = { 0 };
	struct error err;

	if (perform(request, false, &act, &err) == 0) {
		out->repaired = text_equal(act.outcome, LAB_WORKS);
		error_format(&err, 0, "the call gets %s here even after the repair", act.outcome);
	}
	if (!out->repaired)
		out->unavailable = excuse(&act, err.text);
}

static void supervise(const void *context, void *result)
{
	const struct request *request = context;
	auto_lab_report struct lab_report report = { .lab = request->lab };
	struct utsname system = { 0 };

	uname(&system);
	report.kernel =
		xasprintf("%s %.*s %s", system.sysname, (int)strspn(system.release, "0123456789."),
			  system.release, system.machine);
	run_walled(request, &report);
	if (!report.unavailable)
		run_repaired(request, &report);

	auto_json json_t *document = lab_report_to_json(&report);
	auto_free char *text = json_format(document, true);
	text_copy(result, REPORT_LIMIT, text);
}

/* /dev/shm comes last, since it is usually noexec and nodev. */
static char *make_folder(struct error *err)
{
	const char *const parents[] = { getenv("TMPDIR"), "/tmp", "/var/tmp", ".", "/dev/shm" };

	for (size_t i = 0; i < ARRAY_LEN(parents); i++) {
		auto_free char *path = parents[i] && *parents[i]
					       ? xasprintf("%s/heptad-lab.XXXXXX", parents[i])
					       : NULL;

		if (path && mkdtemp(path))
			return take_ptr(&path);
	}
	error_format(
		err, 0,
		"it needs a folder to write in, and neither /tmp, /var/tmp, /dev/shm nor the working directory is one");
	return NULL;
}

static int run_supervised(const struct lab *lab, struct lab_report *out, struct error *err)
{
	auto_free char *folder = make_folder(err);
	auto_free char *text = xcalloc(1, REPORT_LIMIT);
	struct child_end end;

	if (!folder)
		return -1;

	int result = child_call(supervise, &(struct request){ lab, folder }, text, REPORT_LIMIT,
				LAB_TIMEOUT_MS, &end, err);
	tree_remove(AT_FDCWD, folder);
	if (result < 0)
		return -1;
	if (end.timed_out)
		return error_set(err, 0, "it did not end within %d seconds", LAB_TIMEOUT_MS / 1000);

	auto_json json_t *document = json_loads(text, 0, NULL);
	if (!document)
		return error_set(err, 0, "its supervisor ended with status %d",
				 child_exit_code(end.status));
	return lab_report_from_json(document, out, err);
}

void lab_run(const struct lab *lab, struct lab_report *out)
{
	static const int held[] = { SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGPIPE, SIGXFSZ };
	sigset_t ending, old;
	struct error err;

	/* These wait for the few milliseconds until the folder is gone. A fork flushes the caller's
	 * output, which can raise the last two. */
	sigemptyset(&ending);
	for (size_t i = 0; i < ARRAY_LEN(held); i++)
		sigaddset(&ending, held[i]);
	sigprocmask(SIG_BLOCK, &ending, &old);
	*out = (struct lab_report){ 0 };
	if (run_supervised(lab, out, &err) < 0) {
		lab_report_free(out);
		*out = (struct lab_report){ .lab = lab, .unavailable = xstrdup(err.text) };
	}
	sigprocmask(SIG_SETMASK, &old, NULL);
}
