// SPDX-License-Identifier: 0BSD
/* Tests of how a sandbox ends. */
#include "routes/verify/receipt/ending.h"

#include <fcntl.h>
#include <inttypes.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>

#include "base/alloc.h"
#include "base/clock.h"
#include "base/size.h"
#include "base/text.h"
#include "probes/state/processes.h"
#include "routes/verify/receipt/proof.h"
#include "routes/verify/receipt/venue.h"

enum { LONGEST_WAIT_MS = 3000, GRACE_MS = 20000, SETTLE_MS = 2000, NAP_MS = 10 };

#define SHORT_TIMEOUT "0.2"
#define MOST_OUTPUT (64 * MIB)
#define SMALL_OUTPUT "1M"

struct family {
	struct process_stat *members;
	size_t count;
};

static void list_descendants(pid_t root, struct family *out)
{
	auto_process_list struct process_list all = { 0 };
	size_t count = 0;

	if (process_list_read(PROCESSES_BARE, &all, NULL) < 0)
		return;

	auto_free struct process_branch *tree = process_list_tree(&all, root, &count);
	for (size_t i = 1; i < count; i++)
		*ARRAY_PUSH(out->members, out->count) = tree[i].entry->stat;
}

/* Sends each that is still alive the signal, which may be 0, and counts them. */
static size_t signal_survivors(const struct family *family, int signo)
{
	size_t alive = 0;

	for (const struct process_stat *then = family->members;
	     then < family->members + family->count; then++) {
		auto_free char *path = xasprintf("/proc/%d/stat", then->pid);
		struct process_stat now;

		if (process_stat_read(AT_FDCWD, path, &now) && now.start_time == then->start_time &&
		    !now.exiting) {
			kill(then->pid, signo);
			alive++;
		}
	}
	return alive;
}

static int test_survivors(const struct intent *launched, struct check *check, struct error *err)
{
	bool cancels = check->restriction->stage == STAGE_CANCELLATION;
	AUTO(venue_free) struct venue venue = { 0 };
	struct outcome outcome = { 0 };
	struct family family = { 0 };
	struct facts facts;

	if (venue_open(&(struct venue_request){ .intent = launched }, &venue, err) < 0)
		return -1;
	venue_send(&venue, ERRAND_LINGER, NULL);
	if (venue_facts(&venue, &facts, err) < 0)
		return -1;
	list_descendants(venue.supervisor, &family);
	auto_free struct process_stat *members UNUSED = family.members;
	size_t before = signal_survivors(&family, 0);
	if (cancels)
		kill(venue.supervisor, SIGTERM);
	else
		venue_hang_up(&venue);
	bool ended = venue_wait(&venue, NULL) == 0;
	for (int64_t until = clock_now_ms() + SETTLE_MS;
	     signal_survivors(&family, 0) && clock_now_ms() < until;)
		poll(NULL, 0, NAP_MS);

	size_t after = signal_survivors(&family, SIGKILL);
	auto_free char *control =
		xasprintf("%zu processes of the sandbox were alive just before", before);
	snprintf(outcome.operation, sizeof(outcome.operation),
		 "detach a process that ignores SIGTERM, then %s",
		 cancels ? "send heptad SIGTERM" : "exit");
	outcome.fate = after || !ended ? FATE_CROSSED : FATE_BLOCKED;
	snprintf(outcome.detail, sizeof(outcome.detail),
		 ended ? "%zu survived" : "the sandbox did not end, and %zu survived", after);
	if (!before || !facts.lingers)
		crossing_conclude(&outcome, FATE_NOT_RUN,
				  before ? "no process could be detached"
					 : "the sandbox's processes are out of sight");
	proof_ending(check, cancels ? "cancellation" : "shutdown", "no survivor", &outcome,
		     control);
	return 0;
}

struct excess {
	uint64_t flood_bytes; /* to write; or 0, to wait instead */
	int wait_ms;	      /* for the output to end, before the tester is told to */
	uint64_t bytes;	      /* that came out */
	struct launch_result result;
};

static int exceed(const struct intent *intent, struct excess *excess, struct error *err)
{
	AUTO(venue_free) struct venue venue = { 0 };

	if (venue_open(&(struct venue_request){ .intent = intent }, &venue, err) < 0)
		return -1;
	if (excess->flood_bytes)
		venue_send(&venue, ERRAND_FLOOD,
			   &(struct crossing){ .amount = (int64_t)excess->flood_bytes });
	venue_drain(&venue, excess->wait_ms, &excess->bytes);
	venue_hang_up(&venue);
	if (venue_wait(&venue, err) < 0)
		return -1;
	excess->result = venue.shared->result;
	return 0;
}

static char *describe_excess(const struct excess *excess)
{
	if (excess->flood_bytes)
		return xasprintf("status %d, and %" PRIu64 " bytes came out",
				 excess->result.exit_code, excess->bytes);
	return xasprintf("status %d after %" PRId64 " ms", excess->result.exit_code,
			 excess->result.elapsed_ms);
}

static int test_limit(const struct setup *setup, const struct intent *launched, struct check *check,
		      struct error *err)
{
	bool floods = check->restriction->stage == STAGE_OUTPUT;
	bool scaled = floods ? setup->intent->max_output_bytes > MOST_OUTPUT
			     : setup->intent->timeout_ms > LONGEST_WAIT_MS;
	const char *value = !scaled ? check->subject : floods ? SMALL_OUTPUT : SHORT_TIMEOUT;
	auto_intent struct intent limited = INTENT_DEFAULT;
	struct outcome outcome = { 0 };

	intent_copy(launched, &limited);
	if (intent_set(&limited, check->restriction->key, value, INTENT_FROM_FLAG, err) < 0)
		return -1;

	struct excess test = { .flood_bytes = floods ? limited.max_output_bytes + MIB : 0,
			       .wait_ms = LONGEST_WAIT_MS + GRACE_MS };
	struct excess control = test;
	if (!floods)
		control.wait_ms = (int)limited.timeout_ms;
	if (exceed(&limited, &test, err) < 0 || exceed(launched, &control, err) < 0)
		return -1;

	bool held =
		floods ? test.result.limit == LIMIT_OUTPUT && test.bytes <= limited.max_output_bytes
		       : test.result.limit == LIMIT_TIMEOUT;
	auto_free char *seen = describe_excess(&test), *unlimited = describe_excess(&control);
	auto_free char *passed = xasprintf("the same, with no such limit: %s", unlimited);
	snprintf(outcome.operation, sizeof(outcome.operation),
		 floods ? "write past %s" : "wait past %s seconds", value);
	crossing_conclude(&outcome, held ? FATE_BLOCKED : FATE_CROSSED, seen);
	if (control.result.exit_code || control.bytes != control.flood_bytes)
		check->untested = "The test failed with no limit too, so it shows nothing.";
	else if (scaled)
		check->untested =
			"The limit is too large to reach, so the mechanism was tested with a smaller one.";
	reading_set(&check->reading, BEARING_UNKNOWN, "%s, kept by heptad's supervisor",
		    check->subject);
	proof_ending(check, "exhaustion", "heptad kills it, and names the limit", &outcome, passed);
	return 0;
}

int ending_test(const struct setup *setup, const struct intent *launched, struct check *check,
		struct error *err)
{
	return check->restriction->stage >= STAGE_CANCELLATION
		       ? test_survivors(launched, check, err)
		       : test_limit(setup, launched, check, err);
}
