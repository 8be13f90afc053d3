// SPDX-License-Identifier: 0BSD
/* heptad run: launches a workload under an intent. */
#include "cli/intent_flags.h"
#include "cli/print.h"
#include "routes/launch/launch.h"

static int run(const struct arguments *args, struct error *err)
{
	auto_intent struct intent intent = INTENT_DEFAULT;
	struct launch_request request = { .intent = &intent, .argv = args->workload.items };
	struct launch_result result;

	if (intent_from_flags(args, &intent, err) < 0 || launch_run(&request, &result, err) < 0)
		return -1;
	if (*result.message)
		print_line(stderr, INK_PLAIN, "heptad: %s", result.message);
	return result.exit_code;
}

const struct command run_command = {
	.name = "run",
	.summary = "Run a command in a sandbox that gives what you ask for",
	.usage = "[INTENT] -- COMMAND...",
	.about = "",
	.shared_flag = intent_flag,
	.runs_workload = true,
	.run = run,
};
