// SPDX-License-Identifier: 0BSD
/* What is kept of a watched run. */
#include "probes/history/history.h"

#include <string.h>
#include <sys/wait.h>

#include "base/alloc.h"
#include "base/child.h"
#include "base/text.h"
#include "probes/history/observer.h"
#include "probes/history/script.h"
#include "probes/trace/tracee.h"

/* Past this many like failures in a row (find, on a forbidden tree), only a sample is looked into.
 */
enum { REPEATS_IN_FULL = 100, REPEAT_SAMPLE = 64 };

static struct process **slot_of(struct history *history, pid_t pid)
{
	struct process **slot = &history->processes[(unsigned)pid % HISTORY_BUCKETS];

	while (*slot && (*slot)->pid != pid)
		slot = &(*slot)->next;
	return slot;
}

struct process *history_process(struct history *history, pid_t pid)
{
	return *slot_of(history, pid);
}

static void release(struct process *process)
{
	while (process && --process->references == 0) {
		struct process *parent = process->parent;

		for (size_t i = 0; i < process->ruleset_count; i++)
			free(process->rulesets[i].layer.rules);
		free(process->rulesets);
		free(process->sockets);
		free(process->program);
		free(process->name);
		free(process->fstype);
		free(process->mount_options);
		attempt_free(&process->routine);
		free(process);
		process = parent;
	}
}

void history_task_born(struct history *history, const struct task *task,
		       const struct task *parent_task)
{
	struct process *parent = parent_task ? history_process(history, parent_task->tgid) : NULL;
	struct process **slot = slot_of(history, task->tgid);

	if (!*slot) {
		*slot = xcalloc(1, sizeof(**slot));
		**slot = (struct process){ .parent = parent,
					   .references = 1,
					   .pid = task->tgid,
					   .born = ++history->clock };
		if (parent) {
			parent->references++;
			(*slot)->layers = parent->layers;
		}
	}
	(*slot)->tasks++;
}

/* The holder has ended with `code`. Was that because of the incident? */
static void hand_up(struct history *history, struct incident *incident, int code,
		    struct process *heir)
{
	bool own = incident->holder == incident->process;
	bool same_code = !own && code == incident->exit_code;

	if (code == 0)
		incident->absorbed = true;
	else if (incident->rival_code && (!same_code || code == incident->rival_code))
		incident->superseded = true;
	else if (incident->holder_busy && !own && !same_code)
		incident->outlasted = true;
	/* Another child failed beside it, as the later members of a pipeline may. */
	if (!own && incident->holder->child_failed_at > incident->held_since)
		incident->unconfirmed = true;
	if (incident->rival_code)
		incident->one_of_several = code != incident->rival_code;
	incident->holder = heir;
	incident->held_since = ++history->clock;
	incident->exit_code = code;
	incident->rival_code = 0;
	incident->holder_busy = false;
}

static enum script_stance stance_of(const struct process *process, const char *program)
{
	auto_close int dir = tracee_dir_open(process->pid);

	return script_stance(dir, program);
}

/* Like a shell's, their programs can drop a child's status without a trace. */
static bool is_interpreter(const struct process *process)
{
	auto_free char *stem =
		process->name ? xstrndup(process->name, strcspn(process->name, "0123456789"))
			      : NULL;

	return stem && text_among(stem, "python perl ruby node nodejs php java");
}

/* `heir` has just been handed the incident by `child`. Will its status say anything about that? */
static void weigh_heir(struct incident *incident, const struct process *child,
		       const struct process *heir)
{
	const struct scene *scene = &incident->inquiry.scene;
	enum script_stance stance = stance_of(heir, child->name);
	bool tidies = scene->effect == EFFECT_REMOVE || scene_is(scene, "umount2 kill");

	if (stance == SCRIPT_IGNORES || (tidies && heir->had_faulty_child))
		incident->ignored = true;
	if (stance == SCRIPT_MAY_GO_ON || is_interpreter(heir) || heir->had_faulty_child ||
	    heir->child_failed_at > child->born)
		incident->unconfirmed = true;
	if (stance == SCRIPT_MAY_GO_ON) {
		incident->shrugged_by = heir;
		incident->shrugged_at = incident->held_since;
	}
}

static void process_ended(struct history *history, struct process *process, int status)
{
	int code = status < 0 ? 1 : child_exit_code(status);
	struct process *heir = process->parent;
	uint64_t now = ++history->clock;
	bool refused = false;

	while (heir && heir->ended)
		heir = heir->parent;
	process->ended = true;
	history->missed_something |= status < 0 && !history->command_ended && !process->complained;
	history->command_ended |= status >= 0 && !process->parent;
	if (code && process->routine_at > history->last_routine_at) {
		attempt_free(&history->last_routine);
		attempt_copy(&process->routine, &history->last_routine);
		history->last_routine_at = process->routine_at;
	}
	for_each_incident(history, incident) {
		if (incident->process == process) {
			incident->end_status = status;
			if (!incident->distance)
				incident->distance = process->calls - incident->calls_before + 1;
		}
		if (incident->holder == process) {
			hand_up(history, incident, code, heir);
			refused |= incident->audible && !incident->absorbed;
			if (heir && !incident->absorbed)
				weigh_heir(incident, process, heir);
		} else if (heir && incident->holder == heir &&
			   process->born > incident->held_since) {
			/* A clean-up step that was told to keep quiet is not why a script fails. */
			if (code && !(process->hushed && incident->audible))
				incident->rival_code = code;
			incident->holder_busy = true;
		}
	}
	if (!heir || !code || code == 128 + SIGPIPE)
		return;
	heir->child_failed_at = now;
	heir->had_faulty_child |= process->complained && !refused;
}

void history_task_gone(struct history *history, const struct task *task, int status)
{
	struct process **slot = slot_of(history, task->tgid), *process = *slot;

	if (!process || --process->tasks)
		return;
	*slot = process->next;
	process_ended(history, process, status);
	release(process);
}

static void incident_free(struct incident *incident)
{
	inquiry_free(&incident->inquiry);
	release(incident->process);
	strbuf_free(&incident->echo);
	strbuf_free(&incident->printed);
	free(incident->text);
	free(incident);
}

static void remove_at(struct history *history, size_t index)
{
	incident_free(history->incidents[index]);
	history->incident_count--;
	memmove(&history->incidents[index], &history->incidents[index + 1],
		(history->incident_count - index) * sizeof(struct incident *));
}

/* Programs say "permission denied" for either. */
static bool sounds_alike(int a, int b)
{
	return a == b || ((a == EPERM || a == EACCES) && (b == EPERM || b == EACCES));
}

static bool is_same_kind(const struct attempt *a, const struct attempt *b)
{
	return a->errnum == b->errnum && a->signo == b->signo && text_equal(a->call, b->call);
}

/* Gives up the oldest incident that came to nothing, else one that has a later twin, else the
 * oldest. */
static void make_room(struct history *history)
{
	size_t twin = SIZE_MAX;

	for (size_t i = 0; i < history->incident_count; i++) {
		const struct incident *old = history->incidents[i];

		if (old->absorbed || old->recovered ||
		    (old->moved_on && !old->echo.len && !old->latent))
			return remove_at(history, i);
		for (size_t j = i + 1; twin == SIZE_MAX && j < history->incident_count; j++)
			if (is_same_kind(&old->inquiry.scene.attempt,
					 &history->incidents[j]->inquiry.scene.attempt))
				twin = j;
	}
	remove_at(history, twin == SIZE_MAX ? 0 : twin);
}

/* Relates a new failure to the old ones. Returns how often this very failure has happened. */
static unsigned take_over(struct history *history, const struct process *process,
			  const struct attempt *attempt, const char *text)
{
	unsigned count = 1;

	for (size_t i = history->incident_count; i-- > 0;) {
		struct incident *old = history->incidents[i];
		const struct attempt *earlier = &old->inquiry.scene.attempt;
		enum effect effect = call_shape(attempt->call)->effect;

		if (old->process != process)
			continue;
		if (text_equal(old->text, text) && !old->echo.len) {
			count += old->count;
			remove_at(history, i);
		} else if (!old->echo.len && !observer_is_upkeep(attempt->path) &&
			   (sounds_alike(earlier->errnum, attempt->errnum) ||
			    text_equal(earlier->call, attempt->call) ||
			    (effect != EFFECT_OTHER && effect == old->inquiry.scene.effect))) {
			old->overtaken = true;
		}
	}
	return count;
}

struct incident *history_record(struct history *history, struct process *process, pid_t tid,
				struct scene *scene)
{
	struct incident *last =
		history->incident_count ? history->incidents[history->incident_count - 1] : NULL;

	history->repeats =
		last && last->process == process &&
				is_same_kind(&last->inquiry.scene.attempt, &scene->attempt)
			? history->repeats + 1
			: 0;
	if (last && history->repeats > REPEATS_IN_FULL && history->repeats % REPEAT_SAMPLE) {
		last->count++;
		last->moved_on = false;
		last->calls_before = process->calls;
		attempt_free(&scene->attempt);
		return NULL;
	}

	struct incident *incident = xcalloc(1, sizeof(*incident));
	incident->text = attempt_format(&scene->attempt);
	incident->count = take_over(history, process, &scene->attempt, incident->text);
	incident->process = incident->holder = process;
	incident->at = incident->held_since = ++history->clock;
	incident->calls_before = process->calls;
	incident->after_complaint = process->complained;
	incident->unconfirmed =
		!scene->attempt.signo && stance_of(process, NULL) == SCRIPT_MAY_GO_ON;
	process->references++;

	scene->memo = &history->memo;
	actor_read(tracee_dir_open(tid), &scene->actor);
	scene->actor.has_our_walls = true;
	scene->actor.layers = process->layers;
	incident->inquiry.scene = *scene;
	inquiry_open(&incident->inquiry);

	if (history->incident_count == HISTORY_INCIDENTS)
		make_room(history);
	history->incidents[history->incident_count++] = incident;
	return incident;
}

static bool is_self_or_ancestor(const struct process *process, const struct process *of)
{
	while (of && of != process)
		of = of->parent;
	return of;
}

void history_complaint(struct history *history, struct process *process, const char *text,
		       bool audible)
{
	process->hushed = !audible;
	process->complained |= audible;
	for_each_incident(history, incident) {
		if (!is_self_or_ancestor(process, incident->process))
			continue;
		if (!incident->distance)
			incident->distance = incident->process->calls - incident->calls_before + 1;
		if (incident->echo.len < HISTORY_ECHO)
			strbuf_puts(&incident->echo, text);
		incident->audible |= audible;
	}
}

void history_output(struct history *history, const struct process *process, const char *text)
{
	for_each_incident(history, incident) {
		if (incident->process != process || incident->moved_on || !text[strspn(text, "\n")])
			continue;
		strbuf_free(&incident->printed);
		strbuf_puts(&incident->printed, text);
	}
}

void history_progress(struct history *history, struct process *process)
{
	for_each_incident(history, incident) {
		if (incident->holder != process)
			continue;
		incident->holder_busy = true;
		if (incident->process != process)
			continue;
		if (!incident->echo.len)
			incident->moved_on = true;
		else if (!incident->carried_on_at)
			incident->carried_on_at = incident->echo.len;
	}
}

bool history_is_listening(const struct history *history, const struct process *process)
{
	for_each_incident(history, incident)
		if (incident->holder == process && !incident->recovered)
			return true;
	return false;
}

void history_free(struct history *history)
{
	while (history->incident_count)
		remove_at(history, history->incident_count - 1);
	for (size_t i = 0; i < history->layer_count; i++) {
		free(history->layers[i]->filter.code);
		free(history->layers[i]->rules);
		free(history->layers[i]);
	}
	free(history->layers);
	strlist_free(&history->let_go);
	attempt_free(&history->last_routine);
}
