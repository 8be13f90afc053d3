// SPDX-License-Identifier: 0BSD
/* The job behind `heptad verify`: set the bait, launch, try every crossing, and write it down. */
#include "routes/verify/receipt/verify.h"

#include <stdio.h>
#include <string.h>

#include "base/alloc.h"
#include "base/text.h"
#include "routes/launch/record.h"
#include "routes/verify/receipt/areas.h"
#include "routes/verify/receipt/audit.h"
#include "routes/verify/receipt/command.h"
#include "routes/verify/receipt/ending.h"
#include "routes/verify/receipt/proof.h"
#include "routes/verify/receipt/scope.h"
#include "routes/verify/receipt/venue.h"
#include "routes/verify/receipt/wall.h"

struct verification {
	struct intent intended; /* what the rows demand */
	struct intent launched; /* what the tests run under */
	struct setup setup;
	struct matrix matrix;
	struct audit audit;
	unsigned crossings;
	struct receipt *receipt;
};

static int leave_out(const char *name, struct verification *job, struct error *err)
{
	uint32_t before = job->launched.waived;
	bool removed = false;

	if (intent_set(&job->launched, "waive", name, "--without", err) < 0)
		return error_wrap(err, "--without");
	for (enum control control = 0; control < CONTROL_COUNT; control++)
		removed |= (job->launched.waived & ~before) >> control & 1 &&
			   matrix_covers(control) && meaning_wants(&job->intended, control);
	return removed ? 0
		       : error_set(err, 0,
				   "--without %s: no row of this intent rests on that control",
				   name);
}

static int adopt(const struct verify_request *request, struct verification *job, struct error *err)
{
	/* These act on the tester's own streams and lifetime, or would keep what it writes. */
	static const char *const set_aside[] = { "timeout", "max-output", "redact",
						 "save-changes" };

	if (request->without.count && !request->intent)
		return error_set(err, 0, "--without needs an intent to leave the control out of");
	if (request->without.count && request->argv)
		return error_set(err, 0,
				 "--without weakens the sandbox, so no command is run in it");
	if (!request->intent)
		return 0;
	if (intent_resolve(request->intent, &job->intended, err) < 0)
		return -1;
	job->setup.intent = &job->intended;
	intent_copy(&job->intended, &job->launched);
	for (size_t i = 0; i < ARRAY_LEN(set_aside); i++)
		intent_unset(&job->launched, set_aside[i]);
	for (size_t i = 0; i < request->without.count; i++)
		if (leave_out(request->without.items[i], job, err) < 0)
			return -1;
	return 0;
}

static void cross_here(const struct crossing *crossing, struct outcome *out)
{
	AUTO(crosser_release) struct crosser crosser = { 0 };

	crossing_try(crossing, &crosser, out);
}

static int run_control(const struct verification *job, struct venue *venue, struct check *check,
		       struct control_run *out, struct error *err)
{
	*out = (struct control_run){ .other_side = check->tries_outside && job->setup.intent };
	if (out->other_side && check->outside.fate == FATE_NOT_RUN)
		cross_here(&check->crossing, &check->outside);
	out->outcome = check->outside;
	if (out->outcome.fate == FATE_CROSSED || !check->twin.kind)
		return 0;
	out->other_side = false;
	return venue_cross(venue, &check->twin, &out->outcome, err);
}

/* From within, a cgroup or another network namespace is out of sight. The refused process is still
 * there, so the engine can be asked about it again from here. */
static void ask_from_outside(const struct verification *job, const struct venue *venue,
			     const struct check *check, struct outcome *outcome)
{
	const struct crossing *crossing = &check->crossing;
	bool by_cgroup = crossing->kind == CROSSING_FORK || crossing->kind == CROSSING_HOG;
	bool by_network = crossing->address.ss_family && !outcome->wall.firm;
	struct named_wall wall;

	if (!job->setup.intent || outcome->fate != FATE_BLOCKED || !(by_cgroup || by_network))
		return;

	pid_t pid = venue_crosser(venue, crossing);
	if (!pid)
		return;
	wall_name(&outcome->attempt, pid, &wall);
	if (by_cgroup || wall.firm)
		outcome->wall = wall;
}

static int run_test(struct verification *job, struct venue *venue, struct check *check,
		    const char *when, struct error *err)
{
	struct control_run control;
	struct outcome outcome;

	/* The control has no mark, so that no record of it is taken for the test's. */
	text_copy(check->crossing.mark, sizeof(check->crossing.mark), "heptad");
	text_copy(check->twin.mark, sizeof(check->twin.mark), "heptad");
	if (run_control(job, venue, check, &control, err) < 0)
		return -1;
	snprintf(check->crossing.mark, sizeof(check->crossing.mark), "hv%08x%04x",
		 job->setup.bait.tag, job->crossings++ & 0xffff);
	if (check->from_outside)
		cross_here(&check->crossing, &outcome);
	else if (venue_cross(venue, &check->crossing, &outcome, err) < 0)
		return -1;
	ask_from_outside(job, venue, check, &outcome);
	proof_test(&job->setup, check, when, &outcome, &control);
	return 0;
}

static int read_facts(const struct verification *job, struct venue *venue, struct facts *out,
		      struct error *err)
{
	if (venue_facts(venue, out, err) < 0)
		return -1;
	if (job->setup.intent && venue->shared->workload)
		facts_read_limits(venue->shared->workload, &out->limits);
	return 0;
}

static void take_readings(struct verification *job, const struct venue *venue,
			  const struct facts *facts, const char *when)
{
	areas_read(job->setup.intent, venue->supervisor, when, job->receipt);
	for (struct check *check = job->matrix.checks;
	     check < job->matrix.checks + job->matrix.count; check++) {
		struct reading reading;

		if (check->restriction->whole_area)
			areas_reading(job->receipt, check->restriction->area, &reading);
		else if (check->restriction->read)
			check->restriction->read(&job->setup, check, facts, &reading);
		else
			continue;
		proof_read(check, &reading);
	}
}

/* Runs the tests of one stage, or of one check alone. */
static int run_tests(struct verification *job, struct venue *venue, struct check *only,
		     const char *when, struct error *err)
{
	for (struct check *check = job->matrix.checks;
	     check < job->matrix.checks + job->matrix.count; check++)
		if (check->crossing.kind &&
		    (only ? check == only : check->restriction->stage == STAGE_MAIN) &&
		    run_test(job, venue, check, when, err) < 0)
			return -1;
	return 0;
}

/* With `only` NULL this is the first launch, whose facts the matrix is made from. */
static int run_generations(struct verification *job, const struct venue_request *request,
			   struct check *only, struct error *err)
{
	AUTO(venue_free) struct venue venue = { 0 };
	struct facts first, child;

	if (venue_open(request, &venue, err) < 0 || read_facts(job, &venue, &first, err) < 0)
		return -1;
	if (!only) {
		job->setup.inside = first;
		matrix_make(&job->setup, &job->matrix);
		take_readings(job, &venue, &first, "start-up");
	}
	if (run_tests(job, &venue, only, "start-up", err) < 0)
		return -1;
	venue_send(&venue, ERRAND_DESCEND, NULL);
	if (read_facts(job, &venue, &child, err) < 0)
		return -1;
	if (child.pid == first.pid) {
		strlist_add_once(&job->receipt->not_claimed,
				 "Anything about a child process: none could be started.");
		return 0;
	}
	if (!only)
		take_readings(job, &venue, &child, "child");
	return run_tests(job, &venue, only, "child", err);
}

/* The sandbox may be one that cannot be had as uid 0, which says nothing against it. */
static void run_as_root(struct verification *job, struct check *check)
{
	auto_intent struct intent rooted = INTENT_DEFAULT;
	struct venue_request request = { .intent = job->setup.intent ? &rooted : NULL };
	bool as_it_is = setup_is_root(&job->setup);
	struct error err = { .text = "it has no user namespace" };

	if (request.intent)
		intent_copy(&job->launched, &rooted);
	if ((!as_it_is && (!meaning_wants(&rooted, CONTROL_USER_NAMESPACE) ||
			   intent_set(&rooted, "user", "0", INTENT_FROM_FLAG, &err) < 0 ||
			   intent_set(&rooted, "cap", "chown", INTENT_FROM_FLAG, &err) < 0)) ||
	    run_generations(job, &request, check, &err) < 0) {
		free(check->doubt);
		check->doubt = xasprintf("The test could not run as uid 0: %s.", err.text);
	}
}

static int run_exhaustion(struct verification *job, struct check *check, struct error *err)
{
	AUTO(venue_free) struct venue venue = { 0 };
	struct error lost;

	if (venue_open(&(struct venue_request){ .intent = &job->launched }, &venue, err) < 0)
		return -1;
	/* Running out can take the tester with it. */
	if (run_test(job, &venue, check, "exhaustion", &lost) < 0)
		check->doubt = xasprintf("The test did not finish: %s.", lost.text);
	return 0;
}

static int run_launches(struct verification *job, struct error *err)
{
	struct venue_request plain = { .intent = job->setup.intent ? &job->launched : NULL };
	struct venue_request with_folder = { plain.intent, .extra_fd = job->setup.bait.folder_fd };
	int result = run_generations(job, &plain, NULL, err);

	for (size_t i = 0; result == 0 && i < job->matrix.count; i++) {
		struct check *check = &job->matrix.checks[i];
		enum stage stage = check->restriction->stage;

		if (stage == STAGE_DESCRIPTOR && check->crossing.kind)
			result = run_generations(job, &with_folder, check, err);
		else if (stage == STAGE_AS_ROOT && check->crossing.kind)
			run_as_root(job, check);
		else if (stage == STAGE_EXHAUSTION && check->crossing.kind)
			result = run_exhaustion(job, check, err);
		else if (stage > STAGE_EXHAUSTION)
			result = ending_test(&job->setup, &job->launched, check, err);
	}
	return result;
}

static void write_rows(struct verification *job)
{
	struct receipt *receipt = job->receipt;

	receipt->audit = audit_collect(&job->audit);
	for (struct check *check = job->matrix.checks;
	     check < job->matrix.checks + job->matrix.count; check++) {
		for (size_t i = 0; i < check->row.test_count; i++)
			if (*check->marks.items[i])
				check->row.tests[i].audit =
					xstrdup(audit_find(&job->audit, check->marks.items[i]));
		if (!proof_settle(&job->setup, check)) {
			strlist_addf(&receipt->not_claimed,
				     "%s (%s): that cannot be told from in here.",
				     check->row.restriction, check->row.id);
			continue;
		}
		*ARRAY_PUSH(receipt->rows, receipt->row_count) = check->row;
		check->row = (struct receipt_row){ 0 };
	}
}

static int run_matrix(struct verification *job, struct error *err)
{
	audit_open(&job->audit);
	facts_read(&job->setup.outside);
	bait_set(job->setup.intent, &job->setup.bait);

	int result = run_launches(job, err);
	if (result == 0)
		write_rows(job);
	bait_clear(&job->setup.bait);
	audit_close(&job->audit);
	return result;
}

static void verification_free(struct verification **job)
{
	intent_free(&(*job)->intended);
	intent_free(&(*job)->launched);
	matrix_free(&(*job)->matrix);
	free(*job);
}

int verify_run(const struct verify_request *request, struct receipt *out, struct error *err)
{
	AUTO(verification_free) struct verification *job = xcalloc(1, sizeof(*job));

	*out = (struct receipt){ 0 };
	job->receipt = out;
	job->setup.targets = &request->targets;
	job->setup.caller = caller_self();
	if (adopt(request, job, err) < 0 ||
	    matrix_check_targets(job->setup.intent, &request->targets, err) < 0)
		return -1;
	scope_describe(request, job->setup.intent, out);
	if (run_matrix(job, err) < 0)
		return -1;
	return request->argv ? command_verify(job->setup.intent, request->argv, &out->command, err)
			     : 0;
}
