// SPDX-License-Identifier: 0BSD
/* `why`: from a command, a pasted error or a symptom to a diagnosis. */
#include <string.h>
#include <sys/wait.h>

#include "base/alloc.h"
#include "base/child.h"
#include "base/names.h"
#include "base/text.h"
#include "guide/engine/judge.h"
#include "guide/engine/pasted.h"
#include "guide/engine/relevance.h"
#include "probes/environment.h"
#include "probes/history/observation.h"
#include "probes/survey.h"

/* An incident, with the highest standing that it can lend to a cause. */
struct weighed {
	struct incident *incident;
	enum standing link;
	bool walled;
};

static bool is_explicit(const struct incident *incident)
{
	return relevance_is_named(incident) || incident->inquiry.scene.attempt.signo;
}

/* Of the failures before one complaint that it does not name, only the last can be what it is
 * about; and none, if it names another. */
static bool is_eclipsed(const struct weighed *all, size_t count, size_t index)
{
	const struct incident *own = all[index].incident;

	for (size_t i = 0; i < count && !is_explicit(own) && !own->latent; i++) {
		const struct incident *other = all[i].incident;

		if (i != index && other->process == own->process &&
		    all[i].link >= STANDING_LIKELY && !other->latent &&
		    other->echo.len == own->echo.len &&
		    (relevance_is_named(other) ||
		     (all[i].walled && (other->inquiry.scene.attempt.signo ||
					(i > index && all[i].link >= all[index].link &&
					 !relevance_is_described(own))))))
			return true;
	}
	return false;
}

/* Whether the incident's process would have had what the latent one's exec ignored. */
static bool is_heir(const struct incident *incident, const struct incident *latent)
{
	const struct process *process = incident->process;

	while (process && process != latent->process && process->born > latent->at)
		process = process->parent;
	return process == latent->process && incident->at > latent->at;
}

/* Privilege that was ignored explains only a refusal that privilege would have lifted. */
static bool is_beside_the_point(const struct weighed *all, size_t count,
				const struct incident *latent)
{
	for (size_t i = 0; i < count; i++) {

		if (all[i].walled && all[i].link >= STANDING_LIKELY && !all[i].incident->latent &&
		    (!is_heir(all[i].incident, latent) ||
		     !inquiry_wants_privilege(&all[i].incident->inquiry)))
			return true;
	}
	return false;
}

/* In a user namespace nearly every setuid program loses its bit, and most never miss it. Without a
 * refusal that the bit would have lifted, that counts only if the program failed, and blames its
 * privilege. */
static bool is_unmissed(const struct weighed *all, size_t count, const struct incident *latent)
{
	bool other_wall = false;

	for (size_t i = 0; i < count; i++)
		other_wall |=
			all[i].walled && all[i].link >= STANDING_LIKELY && !all[i].incident->latent;
	return latent->latent && latent->inquiry.scene.setid_unmapped &&
	       (other_wall || latent->absorbed || !relevance_speaks_of_privilege(latent));
}

/* A parent that went on, and then gave up over a failure of its own, did not fail for its child. */
static bool is_outlived(const struct weighed *all, size_t count, size_t index)
{
	const struct incident *own = all[index].incident;

	for (size_t i = index + 1; i < count && !own->latent; i++) {
		const struct incident *later = all[i].incident;

		if (all[i].link >= STANDING_LIKELY && is_explicit(later) &&
		    own->shrugged_by == later->process && own->shrugged_at < later->at &&
		    !text_equal(own->text, later->text))
			return true;
	}
	return false;
}

static void weigh(struct history *history, struct weighed *all)
{
	size_t count = history->incident_count;

	for (size_t i = 0; i < count; i++) {
		all[i] = (struct weighed){ history->incidents[i],
					   relevance_of(history, history->incidents[i]), false };
		all[i].walled = all[i].link >= STANDING_POSSIBLE &&
				judge_is_walled(&all[i].incident->inquiry);
	}
	for (size_t i = 0; i < count; i++)
		if (all[i].link > STANDING_POSSIBLE && is_outlived(all, count, i))
			all[i].link = STANDING_POSSIBLE;
	/* An earlier job's wall counts beside a later job's, but not against a later ordinary
	 * failure. */
	bool later_wall = false;
	for (size_t i = count; i-- > 0;) {
		if (all[i].incident->superseded && all[i].incident->one_of_several && !later_wall &&
		    all[i].link > STANDING_POSSIBLE)
			all[i].link = STANDING_POSSIBLE;
		later_wall |= all[i].walled && all[i].link >= STANDING_LIKELY;
	}
	for (size_t i = 0; i < count; i++)
		if (all[i].link >= STANDING_LIKELY &&
		    (all[i].incident->latent ? is_beside_the_point(all, count, all[i].incident)
					     : is_eclipsed(all, count, i)))
			all[i].link = STANDING_RULED_OUT;
	for (size_t i = 0; i < count; i++)
		if (all[i].link > STANDING_POSSIBLE && is_unmissed(all, count, all[i].incident))
			all[i].link = STANDING_POSSIBLE;
}

/* A refusal that ignored privilege would have lifted is only that wall's symptom. */
static void mark_consequences(struct weighed *all, size_t count)
{
	for (size_t i = 0; i < count; i++) {
		const struct incident *latent = all[i].incident;

		if (!latent->latent || !all[i].walled || all[i].link < STANDING_POSSIBLE)
			continue;
		for (size_t j = i + 1; j < count; j++)
			if (all[j].link >= STANDING_LIKELY && is_heir(all[j].incident, latent) &&
			    inquiry_note_lost(&all[j].incident->inquiry,
					      &latent->inquiry.scene.privilege))
				all[i].link = STANDING_LIKELY;
	}
}

static void list_calls(const struct weighed *all, size_t count, bool mattered,
		       struct diagnosis *out)
{
	for (size_t i = 0; i < count; i++) {
		const struct incident *incident = all[i].incident;

		if ((all[i].link >= STANDING_LIKELY) == mattered && !incident->latent)
			*ARRAY_PUSH(out->calls, out->call_count) =
				(struct failed_call){ xstrdup(incident->text),
						      incident->process->pid, incident->count,
						      mattered };
	}
}

static void begin_trail(const struct incident *incident, struct diagnosis *out)
{
	if (out->view)
		return;
	out->view = actor_describe(&incident->inquiry.scene.actor);
	strlist_add(&out->trail, incident->text);
}

static void judge_history(struct history *history, struct diagnosis *out)
{
	struct weighed all[HISTORY_INCIDENTS];
	size_t count = history->incident_count;

	weigh(history, all);
	mark_consequences(all, count);
	list_calls(all, count, true, out);
	list_calls(all, count, false, out);
	/* Walls first, so that what is ruled out for one failure cannot hide them. */
	for (int walled = 1; walled >= 0 && !judge_has(out, STANDING_LIKELY); walled--) {
		for (size_t i = 0; i < count; i++) {
			if (all[i].link >= STANDING_LIKELY && all[i].walled == walled) {
				begin_trail(all[i].incident, out);
				judge(&all[i].incident->inquiry, all[i].link, out);
			}
		}
	}
	for (size_t i = 0; i < count && !judge_has(out, STANDING_LIKELY); i++)
		if (all[i].link == STANDING_POSSIBLE && all[i].walled)
			judge(&all[i].incident->inquiry, STANDING_POSSIBLE, out);
}

static void declare_innocent(const struct observation *run, struct diagnosis *out)
{
	const struct history *history = &run->history;
	const struct failed_call *fatal =
		out->call_count && out->calls[0].mattered ? out->calls : NULL;
	bool refused =
		fatal && (text_ends(fatal->text, "EPERM") || text_ends(fatal->text, "EACCES"));
	bool doubtful = refused || (history->missed_something && !run->error_output && !fatal &&
				    !history->last_routine_at);
	struct candidate *innocent = judge_declare(
		out, judge_innocent(), doubtful ? STANDING_POSSIBLE : STANDING_LIKELY, "%s",
		fatal ? "no wall that heptad can see explains the failure that mattered"
		      : "no refusal by the kernel led to the failure");

	if (fatal) {
		strlist_add(&innocent->evidence, fatal->text);
	} else if (WIFSIGNALED(run->status)) {
		strlist_addf(&innocent->evidence, "the command died of %s, which no wall sent",
			     signal_name(WTERMSIG(run->status)));
	} else if (history->last_routine_at) {
		auto_free char *text = attempt_format(&history->last_routine);

		strlist_addf(&innocent->evidence, "the last call to fail was an ordinary one: %s",
			     text);
	}
	if (!fatal && out->call_count)
		strlist_addf(&innocent->evidence, "it met %zu other failure%s, and went on",
			     out->call_count, out->call_count == 1 ? "" : "s");
}

static int diagnose_command(const struct why_request *request, struct diagnosis *out,
			    struct error *err)
{
	AUTO(observation_free) struct observation run = { 0 };

	strlist_extend(&out->command, request->argv);
	if (observation_run(request->argv, request->stdout_to_stderr, &run, err) < 0)
		return -1;
	out->exit_code = child_exit_code(run.status);
	out->routine_failures = run.history.routine_failures;
	strlist_extend(&out->notes, run.history.let_go.items);
	if (!run.traced)
		strlist_addf(&out->notes, "the command could not be traced (%s)", run.refusal.text);
	if (out->exit_code == 0)
		return 0;

	judge_history(&run.history, out);
	if (!judge_has(out, STANDING_LIKELY) &&
	    (!run.traced || (run.history.let_go.count && run.error_output))) {
		struct pasted_request fallback = {
			.text = run.error_output ? run.error_output : "",
			.signo = out->exit_code > 128 && out->exit_code < 128 + SIGRTMIN
					 ? out->exit_code - 128
					 : 0,
			.watched = run.error_output,
			.memo = &run.history.memo,
		};

		strlist_addf(
			&out->notes,
			"so this rests on its exit status%s, and on probes from heptad's own view",
			run.error_output ? ", on its error output" : "");
		run.history.memo.ran_command = true;
		if (pasted_diagnose(&fallback, out, err) < 0)
			return -1;
		if (!judge_has(out, STANDING_POSSIBLE))
			judge_declare(out, judge_innocent(), STANDING_POSSIBLE,
				      "nothing of the command could be seen but its status");
	} else if (!judge_has(out, STANDING_LIKELY)) {
		declare_innocent(&run, out);
	}
	return 0;
}

/* The entry and its look-alikes: measured where the symptom says what to try, and otherwise asked.
 */
static int diagnose_symptom(const struct why_request *request, struct memo *memo,
			    struct diagnosis *out, struct error *err)
{
	const struct entry *entry = entry_find(request->entry_id);
	AUTO(diagnosis_free) struct diagnosis tried = { 0 };

	if (!entry)
		return error_set(err, 0, "the guide has no entry '%s' (heptad guide lists them)",
				 request->entry_id);

	struct pasted_request seen = { .text = entry->seen.count ? entry->seen.items[0] : "",
				       .pid = request->pid,
				       .memo = memo };
	if (pasted_diagnose(&seen, &tried, err) < 0)
		return -1;
	out->view = take_ptr(&tried.view);
	strlist_add(&out->trail, entry->label);
	for (size_t i = 0; i <= entry->rivals.count; i++) {
		const struct entry *asked = i ? entry_find(entry->rivals.items[i - 1]) : entry;
		const char *fact = "only you can tell: the symptom does not say what was tried";
		enum standing standing = STANDING_OPEN;

		for (size_t j = 0; j < tried.candidate_count; j++) {
			if (tried.candidates[j].entry == asked &&
			    tried.candidates[j].standing >= STANDING_LIKELY) {
				standing = STANDING_POSSIBLE;
				fact = tried.candidates[j].evidence.items[0];
			}
		}
		if (asked)
			judge_declare(out, asked, standing, "%s", fact);
	}
	return 0;
}

/* The runtime that the command itself starts, or else the one around the process in question. */
static const char *detect_runtime(const struct why_request *request)
{
	const char *started =
		request->argv ? advice_runtime_find(basename(request->argv[0])) : NULL;
	struct environment environment;

	if (started)
		return started;
	environment_detect(request->pid, &environment);

	enum environment_kind kind = environment_innermost(&environment);
	/* Most containers that leave no name take Docker's flags. */
	return advice_runtime_find(
		environment_id(kind == ENVIRONMENT_CONTAINER ? ENVIRONMENT_DOCKER : kind));
}

int why_run(const struct why_request *request, struct diagnosis *out, struct error *err)
{
	struct memo memo = { 0 };
	struct pasted_request pasted = { .text = request->text,
					 .pid = request->pid,
					 .memo = &memo };
	const char *runtime = request->runtime ? advice_runtime_find(request->runtime) : NULL;

	*out = (struct diagnosis){ 0 };
	if (request->runtime && !runtime)
		return error_set(
			err, 0,
			"unknown runtime '%s' (try docker, podman, compose, kubernetes, systemd, bwrap, oci or host)",
			request->runtime);
	if (request->text && strlen(request->text) > WHY_TEXT_LIMIT)
		return error_set(
			err, 0,
			"the text is past the limit of 1 MiB: paste only the lines around the error");

	survey_fatal_calls();

	int result = request->argv   ? diagnose_command(request, out, err)
		     : request->text ? pasted_diagnose(&pasted, out, err)
				     : diagnose_symptom(request, &memo, out, err);
	if (result < 0)
		return -1;
	if (!out->view)
		out->view = xstrdup("the command and its children");
	out->runtime =
		xstrdup(runtime || !out->candidate_count ? runtime : detect_runtime(request));
	diagnosis_settle(out);
	return 0;
}
