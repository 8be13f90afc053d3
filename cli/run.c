// SPDX-License-Identifier: 0BSD
/* heptad run: launches a workload under an intent. */
#include "cli/intent_flags.h"
#include "cli/plan_text.h"
#include "cli/print.h"
#include "cli/trace_print.h"
#include "routes/launch/launch.h"
#include "routes/launch/report.h"
#include "routes/trace/confined.h"

/* The launch did not wait for a plan, so only now are the other routes asked. */
static void explain_refusal(const struct intent *intent, json_t *report)
{
	AUTO(plan_free) struct plan plan = { 0 };

	if (plan_make(intent, &plan, NULL) < 0 || plan.route)
		return;
	print_blank(stderr);
	plan_print_refusal(stderr, &plan);
	if (report)
		json_put(report, "plan", plan_to_json(&plan));
}

/* Returns the status. `report` is NULL if nobody wants one. */
static int launch(const struct arguments *args, json_t **report)
{
	auto_intent struct intent intent = INTENT_DEFAULT, resolved = INTENT_DEFAULT;
	struct launch_request request = { .intent = &intent,
					  .argv = args->workload.items,
					  .streams = (const int[]){ 0, args->json ? 2 : 1, 2 } };
	struct launch_result result = { 0 };
	auto_json json_t *findings = NULL;
	struct error refusal;

	bool sound = intent_from_flags(args, &intent, &refusal) == 0 &&
		     (!report || intent_resolve(&intent, &resolved, &refusal) == 0);
	bool refused = !sound ||
		       (arguments_get(args, "trace") ? confined_run(&request, trace_tell_denial,
								    &result, &findings, &refusal)
						     : launch_run(&request, &result, &refusal)) < 0;
	if (report)
		*report = launch_report(sound ? &resolved : &intent, request.argv, &result,
					refused ? refusal.text : NULL);
	if (refused || *result.message)
		print_line(stderr, INK_PLAIN, "heptad: %s",
			   refused ? refusal.text : result.message);
	if (refused && sound)
		explain_refusal(&intent, report ? *report : NULL);
	if (findings)
		trace_print_findings(stderr, findings);
	if (findings && report)
		json_object_set(*report, "trace", findings);
	return refused ? EXIT_REFUSED : result.exit_code;
}

static int run(const struct arguments *args, struct error *err)
{
	AUTO(report_file_close) struct report_file file = REPORT_FILE_NONE;
	const char *report_path = arguments_get(args, "report");
	auto_json json_t *report = NULL;

	if (!args->workload.count)
		return error_set(err, 0, "there is no command to run (try: heptad run -- sh)");
	if (report_path && report_file_open(report_path, &file, err) < 0)
		return -1;

	int status = launch(args, report_path || args->json ? &report : NULL);
	if (args->json)
		print_json(json_incref(report));
	return report_path && report_file_write(&file, report, err) < 0 ? -1 : status;
}

const struct command run_command = {
	.name = "run",
	.summary = "Run a command in a sandbox that gives all you ask for, or refuse",
	.usage = "[--intent FILE] [FLAGS] -- COMMAND...",
	.about =
		"With no flags the command gets new namespaces, the system folders read-only, a "
		"private /tmp and HOME, loopback and no other network, no capabilities, a clean "
		"environment, a seccomp allow-list and Landlock. The flags have the same names as "
		"the keys of an intent file, and win over it. If any control cannot be applied the "
		"command never starts, and the status is 125; otherwise it is the command's own.",
	.example = "heptad run -- sh\n"
		   "heptad run --rw . -- make\n"
		   "heptad run --intent agent --env API_TOKEN -- ./agent",
	.flags =
		(const struct flag[]){
			{ "report", "FILE",
			  "Save the intent, route, epoch, status and any limit that fired" },
			{ "trace", NULL,
			  "Show what the sandbox refuses, and the line that would allow it" },
			{ 0 } },
	.shared_flag = intent_flag,
	.runs_workload = true,
	.run = run,
};
