// SPDX-License-Identifier: 0BSD
/* Runs probes in throwaway children.
 *
 * A fork costs more than dozens of probes, so all harmless ones share a child, and only a group
 * that changes its process gets one of its own. When a probe kills its child, that is its finding;
 * the next child repeats the stages that the remaining probes need, and goes on. */
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>

#include "base/alloc.h"
#include "base/child.h"
#include "base/clock.h"
#include "base/names.h"
#include "base/text.h"
#include "probes/planes/trial.h"
#include "probes/report.h"
#include "probes/shadow.h"

enum {
	CHILD_DEADLINE_MS = 3000,
	STUCK_AFTER_MS = 1500, /* a probe that had less than this was not the one that was slow */
	BATCH_DEADLINE_MS = 20000,
	FREED_DESCRIPTORS = 16,
};

struct slot {
	const struct probe *probe;
	const struct probe_group *group;
	bool wanted; /* by the caller, or by a later stage */
	bool done;
	struct finding finding;
};

/* The probes of one child, in the memory that it shares with us. */
struct batch {
	bool filtered;
	bool has_helpers; /* its probes may fork */
	const struct sockaddr_storage *target;
	size_t count;
	volatile size_t running; /* `count` while none is */
	volatile int64_t running_since_ms;
	struct slot slots[];
};

/* Marks the stages that wanted probes need. They come earlier, so one pass backwards finds all. */
static void want_earlier_stages(struct slot *slots, size_t count)
{
	for (size_t i = count; i-- > 0;) {
		const char *needs = slots[i].probe->needs;

		for (size_t k = 0; slots[i].wanted && needs && k < i; k++)
			slots[k].wanted |= text_among(slots[k].probe->id, needs);
	}
}

static bool stage_is_missing(const struct batch *batch, struct slot *slot)
{
	struct finding *out = &slot->finding;

	for (const struct slot *stage = batch->slots; slot->probe->needs && stage < slot; stage++) {
		const struct finding *seen = &stage->finding;

		if (seen->result == RESULT_ALLOWED || !text_among(seen->id, slot->probe->needs))
			continue;
		out->result = RESULT_UNKNOWN;
		if (finding_was_skipped(seen))
			text_copy(out->reason, sizeof(out->reason), seen->reason);
		else
			snprintf(out->reason, sizeof(out->reason), FINDING_SKIPPED "%s is %s",
				 seen->id, result_name(seen->result));
		return true;
	}
	return false;
}

static void run_slots(struct batch *batch, bool in_child)
{
	struct trial trial;

	trial_init(&trial);
	trial.in_child = in_child;
	trial.filtered = batch->filtered;
	trial.target = batch->target;
	for (size_t i = 0; i < batch->count; i++) {
		struct slot *slot = &batch->slots[i];

		if (!slot->wanted || (slot->done && slot->finding.result != RESULT_ALLOWED) ||
		    (!in_child && slot->group->kind != GROUP_READS))
			continue;
		trial.probe = slot->probe;
		trial.out = &slot->finding;
		batch->running_since_ms = clock_now_ms();
		batch->running = i;
		if (!stage_is_missing(batch, slot))
			slot->probe->run(&trial);
		slot->done = true;
	}
	batch->running = batch->count;
	trial_finish(&trial);
}

/* A probe that a filter kills leaves its helper an orphan, and a container's first process may
 * never reap one. So this process stays behind to do that, and only a child of it returns. */
static void stand_by_to_reap(void)
{
	struct child_end end;

	child_try_prctl(PR_SET_CHILD_SUBREAPER, 1);
	pid_t pid = child_fork(CHILD_PLAIN, NULL);
	if (pid == 0)
		child_follow_parent(SIGKILL);
	if (pid <= 0)
		return;
	if (child_wait(pid, CHILD_NO_DEADLINE, &end, NULL) < 0)
		_exit(125);
	/* There is a group with our pid only if we lead it. */
	signal(SIGTERM, SIG_IGN);
	if (end.status)
		kill(-getpid(), SIGTERM);
	while (wait(NULL) > 0)
		;
	_exit(child_exit_code(end.status));
}

static void run_in_child(UNUSED const void *context, void *shared)
{
	struct batch *batch = shared;

	if (batch->filtered && batch->has_helpers)
		stand_by_to_reap();
	/* Our copies of heptad's descriptors would leave no room under a tight RLIMIT_NOFILE. */
	for (int fd = 0; fd < FREED_DESCRIPTORS; fd++)
		close(fd);
	signal(SIGPIPE, SIG_IGN);
	signal(SIGXFSZ, SIG_IGN);
	run_slots(batch, true);
}

/* Records the child's early end against the probe that was running. */
static void blame_running(struct batch *batch, const struct child_end *end)
{
	struct slot *slot = &batch->slots[batch->running];
	struct finding *out = &slot->finding;
	int code = child_exit_code(end->status);
	int signo = code > 128 && !end->timed_out ? code - 128 : 0;

	if (end->timed_out && clock_now_ms() - batch->running_since_ms < STUCK_AFTER_MS)
		return;
	slot->done = true;
	/* What was learned beforehand does not depend on this child. */
	if (slot->group->prepare && out->result != RESULT_UNKNOWN)
		return;
	out->signo = signo;
	out->errnum = 0;
	out->result = signo == SIGSYS ? RESULT_DENIED : RESULT_UNKNOWN;
	if (end->timed_out)
		text_copy(out->reason, sizeof(out->reason), "no answer before the deadline");
	else if (signo)
		snprintf(out->reason, sizeof(out->reason), "the probe was killed by %s",
			 signal_name(signo));
	else
		text_copy(out->reason, sizeof(out->reason), "the probe ran out of memory");
}

static bool choose_unfinished(struct batch *batch)
{
	bool any = false;

	for (size_t i = 0; i < batch->count; i++)
		any |= batch->slots[i].wanted = !batch->slots[i].done;
	want_earlier_stages(batch->slots, batch->count);
	return any;
}

static void give_up(struct batch *batch, int errnum, const char *reason)
{
	for (struct slot *slot = batch->slots; slot < batch->slots + batch->count; slot++) {
		if (slot->done || slot->finding.result != RESULT_UNKNOWN)
			continue;
		slot->finding.errnum = errnum;
		text_copy(slot->finding.reason, sizeof(slot->finding.reason), reason);
	}
}

static void run_batch(struct batch *batch)
{
	size_t size = sizeof(*batch) + batch->count * sizeof(struct slot);
	int64_t deadline_ms = clock_now_ms() + BATCH_DEADLINE_MS;

	while (choose_unfinished(batch)) {
		struct child_end end;
		struct error err;

		if (clock_now_ms() > deadline_ms) {
			give_up(batch, 0, "earlier probes used up the time");
			return;
		}
		batch->running = batch->count;
		if (child_call(run_in_child, NULL, batch, size, CHILD_DEADLINE_MS, &end, &err) <
		    0) {
			run_slots(batch, false);
			give_up(batch, err.errnum, err.text);
			return;
		}
		if (batch->running == batch->count) {
			give_up(batch, 0,
				child_exit_code(end.status) == 128 + SIGSYS
					? "the probe's child was killed by SIGSYS while it was being set up"
					: "the probe's child died while it was being set up");
			return;
		}
		blame_running(batch, &end);
	}
}

struct selection {
	struct slot *slots;
	size_t count;
	const struct sockaddr_storage *target;
};

/* `alone` is the group to run, or NULL for all those that share a child. */
static bool belongs(const struct slot *slot, const struct probe_group *alone)
{
	return slot->wanted && (alone ? slot->group == alone : slot->group->kind != GROUP_ALONE);
}

static void run_child(struct selection *chosen, const struct probe_group *alone, bool filtered)
{
	size_t count = 0;

	for (size_t i = 0; i < chosen->count; i++)
		count += belongs(&chosen->slots[i], alone);

	auto_free struct batch *batch = xcalloc(1, sizeof(*batch) + count * sizeof(struct slot));
	batch->filtered = filtered;
	batch->has_helpers = alone && alone->has_helpers;
	batch->target = chosen->target;
	for (size_t i = 0; i < chosen->count; i++)
		if (belongs(&chosen->slots[i], alone))
			batch->slots[batch->count++] = chosen->slots[i];
	run_batch(batch);
	for (size_t i = 0, k = 0; i < chosen->count; i++)
		if (belongs(&chosen->slots[i], alone))
			chosen->slots[i].finding = batch->slots[k++].finding;
}

static void prepare_group(struct selection *chosen, const struct probe_group *group)
{
	auto_free const struct probe **probes = xcalloc(group->count, sizeof(struct probe *));
	auto_free struct finding **findings = xcalloc(group->count, sizeof(struct finding *));
	size_t count = 0;

	for (size_t i = 0; i < chosen->count; i++)
		if (belongs(&chosen->slots[i], group)) {
			probes[count] = chosen->slots[i].probe;
			findings[count++] = &chosen->slots[i].finding;
		}
	if (count)
		group->prepare(probes, findings, count);
}

static void select_groups(const struct probe_group *const *groups, struct selection *out)
{
	size_t room = 0;

	for (size_t g = 0; groups[g]; g++)
		room += groups[g]->count;
	out->slots = xcalloc(room, sizeof(*out->slots));
	for (size_t g = 0; groups[g]; g++)
		for (size_t i = 0; i < groups[g]->count; i++) {
			struct slot *slot = &out->slots[out->count++];

			slot->probe = &groups[g]->probes[i];
			slot->group = groups[g];
			slot->finding.plane = groups[g]->plane;
			text_copy(slot->finding.id, sizeof(slot->finding.id), slot->probe->id);
		}
}

/* Runs the wanted slots, and releases them all. */
static void run_selection(struct selection *chosen, struct probe_report *out)
{
	bool filtered = shadow_filter_present();

	want_earlier_stages(chosen->slots, chosen->count);
	for (size_t i = 0; i < chosen->count; i += chosen->slots[i].group->count) {
		const struct probe_group *group = chosen->slots[i].group;

		if (group->prepare)
			prepare_group(chosen, group);
		if (group->kind == GROUP_ALONE)
			run_child(chosen, group, filtered);
	}
	run_child(chosen, NULL, filtered);
	for (size_t i = 0; i < chosen->count; i++) {
		struct slot *slot = &chosen->slots[i];

		if (!slot->finding.operation[0])
			text_copy(slot->finding.operation, sizeof(slot->finding.operation),
				  slot->probe->id);
		if (slot->wanted)
			probe_report_add(out, &slot->finding);
	}
	free(chosen->slots);
}

/* PLANE_NONE stands for all of them. */
static void run_plane(enum plane plane, struct probe_report *out)
{
	struct selection chosen = { 0 };

	select_groups(probe_groups, &chosen);
	for (size_t i = 0; i < chosen.count; i++)
		chosen.slots[i].wanted =
			plane == PLANE_NONE || chosen.slots[i].group->plane == plane;
	run_selection(&chosen, out);
}

void probe_plane(enum plane plane, struct probe_report *out)
{
	run_plane(plane, out);
}

void probe_all(struct probe_report *out)
{
	run_plane(PLANE_NONE, out);
	probe_report_describe(out);
}

void probe_named(const char *const *ids, struct probe_report *out)
{
	struct selection chosen = { 0 };

	select_groups(probe_groups, &chosen);
	for (; *ids; ids++) {
		struct finding foreign = { .plane = PLANE_NONE,
					   .reason = "there is no such probe" };
		size_t i = 0;

		while (i < chosen.count && !text_equal(chosen.slots[i].probe->id, *ids))
			i++;
		if (i < chosen.count) {
			chosen.slots[i].wanted = true;
			continue;
		}
		text_copy(foreign.id, sizeof(foreign.id), *ids);
		probe_report_add(out, &foreign);
	}
	run_selection(&chosen, out);
}

void probe_target(const struct sockaddr_storage *target, struct probe_report *out)
{
	struct selection chosen = { .target = target };

	select_groups((const struct probe_group *const[]){ &target_group, NULL }, &chosen);
	for (size_t i = 0; i < chosen.count; i++)
		chosen.slots[i].wanted = true;
	run_selection(&chosen, out);
}
