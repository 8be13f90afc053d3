// SPDX-License-Identifier: 0BSD
/* heptad plan: says which route would serve an intent, and why the others would not. */
#include "cli/intent_flags.h"
#include "cli/plan_text.h"
#include "cli/print.h"

static int run(const struct arguments *args, struct error *err)
{
	auto_intent struct intent intent = INTENT_DEFAULT;
	AUTO(plan_free) struct plan plan = { 0 };
	const char *save = arguments_get(args, "save");

	if (args->words.count)
		return error_set(err, 0, "unexpected '%s' (an intent file follows --intent)",
				 args->words.items[0]);
	if (intent_from_flags(args, &intent, err) < 0 || plan_make(&intent, &plan, err) < 0 ||
	    (save && intent_save(&intent, save, err) < 0))
		return -1;
	if (args->json) {
		json_t *document = plan_to_json(&plan);

		json_put(document, "intent", intent_to_json(&intent, true));
		print_json(document);
	} else {
		plan_print(stdout, &plan);
	}
	return plan.route ? EXIT_MATCHED : EXIT_CONTRADICTED;
}

const struct command plan_command = {
	.name = "plan",
	.summary = "Say which route gives what you ask for, and why the others do not",
	.usage = "[--intent FILE] [FLAGS]",
	.about =
		"Rehearses the launch without running anything. For each route it says whether it "
		"fits, what it stops, what it does not stop and what it needs. A refusal names the "
		"operation that failed, its cause, and the alternatives with what each gives up. "
		"The status is 0 if a route fits, and 1 if none does.",
	.example = "heptad plan --intent build\n"
		   "heptad plan --rw . --memory 512M --save build.ini",
	.flags = (const struct flag[]){ { "save", "FILE", "Also write the intent to this file" },
					{ 0 } },
	.shared_flag = intent_flag,
	.run = run,
};
