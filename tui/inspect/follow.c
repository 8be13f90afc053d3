// SPDX-License-Identifier: 0BSD
/* The jobs behind Inspect: the workload's supervisor, and a reading of its tree now and then. */
#include "tui/inspect/inspect.h"

#include <sys/param.h>

#include "base/alloc.h"
#include "base/clock.h"
#include "base/names.h"
#include "routes/launch/launch.h"
#include "routes/verify/inspect.h"

/* A tree that is slow to read is read less often, so that watching takes a quarter of a CPU. */
enum { FIRST_INTERVAL_MS = 200, INTERVAL_MS = 1000, REST_PER_READING = 3 };

static bool holds_workload(const struct inspect_report *report)
{
	for (size_t i = 0; i < report->process_count; i++)
		if (report->processes[i].row_count)
			return true;
	return false;
}

static void take_report(struct app *app, struct inspect *inspect, const json_t *packed)
{
	auto_inspect_report struct inspect_report report = { 0 };
	struct error err;

	if (inspect_report_unpack(packed, &report, &err) < 0) {
		app_warn(app, "%s", err.text);
		return;
	}
	if (!report.process_count || (inspect->report.process_count && !holds_workload(&report)))
		return;
	/* Before the supervisor has put its intent on record, or after it has withdrawn it. */
	if (inspect->argv.count && report.basis != BASIS_LAUNCHED)
		return;
	if (!inspect->argv.count) {
		inspect->start_time = inspect->start_time ?: report.processes[0].start_time;
		inspect->gone = inspect->start_time != report.processes[0].start_time;
		if (inspect->gone)
			return;
	}
	inspect_report_free(&inspect->report);
	inspect->report = report;
	report = (struct inspect_report){ 0 };
	inspect->measured_at = time(NULL);
	inspect_fill_tree(inspect);
}

static int send_report(const struct inspect_request *request, int channel, struct error *err)
{
	auto_inspect_report struct inspect_report report = { 0 };

	if (inspect_run(request, &report, err) < 0)
		return -1;
	job_send(channel, json_pack("{s:o}", "report", inspect_report_pack(&report)));
	return 0;
}

static int read_tree(const void *state, int channel, struct error *err)
{
	const struct inspect *inspect = state;
	struct inspect_request request = { .pid = inspect->pid,
					   .intent_file = inspect->intent_file,
					   .earlier = inspect->in_full ? NULL : &inspect->report,
					   .guest_snapshot = inspect->guest };

	if (send_report(&request, channel, err) == 0)
		return 0;
	if (err->errnum != ESRCH)
		return -1;
	job_send(channel, json_pack("{s:b}", "gone", true));
	return 0;
}

static void take_outcome(struct inspect *inspect, const json_t *message)
{
	int status = (int)json_get_int(message, "status"), signo = json_get_int(message, "signal");
	const char *remark = json_get_text(message, "remark") ?: "";
	auto_free char *how = signo ? xasprintf("was killed by %s", signal_name(signo))
				    : xasprintf("ended with status %d", status);

	inspect->succeeded = status == 0;
	inspect->outcome = xasprintf("The workload %s after %.2f s.%s%s", how,
				     (double)json_get_int(message, "elapsed_ms") / 1000,
				     *remark ? " " : "", remark);
}

static void receive(struct app *app, void *state, json_t *message)
{
	struct inspect *inspect = state;

	if (json_object_get(message, "report"))
		take_report(app, inspect, json_object_get(message, "report"));
	if (json_object_get(message, "guest")) {
		json_decref(inspect->guest);
		inspect->guest = json_incref(json_object_get(message, "guest"));
	}
	/* From now on nothing is half set up. The supervisor's tree holds the orphans too. */
	if (json_get_bool(message, "started")) {
		inspect->pid = inspect->workload.pid;
		inspect->due_ms = clock_now_ms() + FIRST_INTERVAL_MS;
	}
	if (json_object_get(message, "status"))
		take_outcome(inspect, message);
	inspect->gone |= json_get_bool(message, "gone");
}

static void read_ended(UNUSED struct app *app, void *state, const char *failure)
{
	struct inspect *inspect = state;
	int64_t now = clock_now_ms();

	free(inspect->failure);
	inspect->failure = xstrdup(failure);
	inspect->due_ms =
		failure ? 0 : now + MAX(INTERVAL_MS, (now - inspect->began_ms) * REST_PER_READING);
}

static void start_reading(struct app *app, struct inspect *inspect, bool asked)
{
	static const struct job_kind kinds[] = {
		{ "inspecting", true, read_tree, receive, read_ended },
		{ "inspecting", false, read_tree, receive, read_ended },
	};

	inspect->in_full = asked;
	inspect->began_ms = clock_now_ms();
	inspect->due_ms = 0;
	job_start(app, &inspect->reading, &kinds[asked], JOB_SILENT, inspect);
}

void follow_refresh(struct app *app, struct inspect *inspect)
{
	start_reading(app, inspect, true);
}

int64_t follow_tick(struct app *app, void *state, bool shown)
{
	struct inspect *inspect = state;

	if (!shown || inspect->paused || inspect->gone || !inspect->due_ms)
		return 0;
	if (clock_now_ms() >= inspect->due_ms)
		start_reading(app, inspect, false);
	return inspect->due_ms;
}

void follow_stop(struct app *app, struct inspect *inspect)
{
	job_drop(app, &inspect->reading);
	job_drop(app, &inspect->workload);
	inspect_report_free(&inspect->report);
	intent_free(&inspect->intent);
	strlist_free(&inspect->argv);
	json_decref(inspect->guest);
	free(inspect->intent_file);
	free(inspect->saved_path);
	free(inspect->outcome);
	free(inspect->failure);
	table_free(&inspect->tree);
	table_free(&inspect->areas);
	table_free(&inspect->items);
	*inspect = (struct inspect){ .intent = INTENT_DEFAULT,
				     .tree = inspect->tree,
				     .areas = inspect->areas,
				     .items = inspect->items };
}

void follow_process(struct app *app, struct inspect *inspect, pid_t pid)
{
	follow_stop(app, inspect);
	inspect->pid = pid;
	follow_refresh(app, inspect);
}

/* In the supervisor. */
struct reporter {
	int channel;
	bool heard_guest;
};

/* The workload waits for this, so even one that lives a millisecond leaves its state. */
static int at_exec(void *context, pid_t workload, UNUSED struct error *err)
{
	int channel = ((struct reporter *)context)->channel;

	send_report(&(struct inspect_request){ .pid = workload }, channel, NULL);
	job_send(channel, json_pack("{s:b}", "started", true));
	return 0;
}

static void guest_state(void *context, const json_t *snapshot)
{
	struct reporter *reporter = context;
	struct inspect_request request = { .pid = getpid(), .guest_snapshot = snapshot };

	if (!reporter->heard_guest)
		send_report(&request, reporter->channel, NULL);
	reporter->heard_guest = true;
	job_send(reporter->channel, json_pack("{s:O}", "guest", snapshot));
}

static int supervise(const void *state, int channel, struct error *err)
{
	const struct inspect *inspect = state;
	struct launch_request request = { .intent = &inspect->intent,
					  .argv = inspect->argv.items,
					  .at_exec = at_exec,
					  .guest_state = guest_state,
					  .context = &(struct reporter){ .channel = channel } };
	struct launch_result result = { 0 };

	/* Another kernel is opaque from its first moment, and has no exec that could be seen. */
	if (inspect->intent.isolation > ISOLATION_SHARED_KERNEL)
		job_send(channel, json_pack("{s:b}", "started", true));
	if (launch_run(&request, &result, err) < 0)
		return -1;
	job_send(channel, json_pack("{s:i, s:i, s:I, s:o}", "status", result.exit_code, "signal",
				    result.signo, "elapsed_ms", (json_int_t)result.elapsed_ms,
				    "remark", json_text(result.message)));
	return 0;
}

static void workload_ended(struct app *app, void *state, const char *failure)
{
	struct inspect *inspect = state;

	job_drop(app, &inspect->reading);
	free(take_ptr(&inspect->failure));
	inspect->gone = true;
	if (!inspect->outcome)
		inspect->outcome = xasprintf(
			"%s%s",
			inspect->report.process_count ? "" : "The launch failed: ", failure ?: "");
	if (app->tab != TAB_INSPECT && !app->confirmed)
		app_say(app, "%s", inspect->outcome);
}

void inspect_launch(struct app *app, const struct intent *intent, char *const *argv,
		    enum job_streams streams)
{
	static const struct job_kind kind = { .name = "running the workload",
					      .work = supervise,
					      .receive = receive,
					      .end = workload_ended };
	struct inspect *inspect = app_jump(app, TAB_INSPECT);

	if (inspect->workload.pid) {
		app_warn(app,
			 "Nothing was started: this workload is still running. Ctrl-C ends it.");
		return;
	}
	follow_stop(app, inspect);
	intent_copy(intent, &inspect->intent);
	strlist_extend(&inspect->argv, argv);
	job_start(app, &inspect->workload, &kind, streams, inspect);
}
