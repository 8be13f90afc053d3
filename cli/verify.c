// SPDX-License-Identifier: 0BSD
/* heptad verify: tries to cross a sandbox's boundary, and writes a receipt. */
#include "routes/verify/receipt/verify.h"

#include "base/text.h"
#include "cli/intent_flags.h"
#include "cli/print.h"
#include "cli/receipt_print.h"
#include "routes/verify/receipt/tester.h"

static int make_receipt(const struct arguments *args, struct receipt *out, struct error *err)
{
	auto_intent struct intent intent = INTENT_DEFAULT;
	auto_strlist struct strlist without = { 0 }, targets = { 0 };
	const char *saved = arguments_get(args, "from");

	for (const struct given_flag *flag = args->flags; flag < args->flags + args->flag_count;
	     flag++) {
		if (text_equal(flag->name, "without"))
			strlist_add(&without, flag->value);
		if (text_equal(flag->name, "target"))
			strlist_add(&targets, flag->value);
	}
	if (saved &&
	    (intent_flags_given(args) || without.count || targets.count || args->workload.count))
		return error_set(
			err, 0,
			"--from shows a saved receipt, and takes no intent, target or command");
	if (saved)
		return receipt_load(saved, out, err);
	if (intent_from_flags(args, &intent, err) < 0)
		return -1;
	return verify_run(&(struct verify_request){ intent_flags_given(args) ? &intent : NULL,
						    without, targets, args->workload.items },
			  out, err);
}

static int run(const struct arguments *args, struct error *err)
{
	auto_receipt struct receipt receipt = { 0 };
	bool markdown = arguments_get(args, "markdown");

	if (args->words.count && text_equal(args->words.items[0], TESTER_OPERAND))
		return tester_main(args->workload.items);
	if (args->words.count)
		return error_set(
			err, 0,
			"\"%s\" is unexpected: an intent goes after --intent, and a command after --",
			args->words.items[0]);
	if (markdown && args->json)
		return error_set(err, 0, "give --json or --markdown, not both");
	if (make_receipt(args, &receipt, err) < 0)
		return -1;
	if (args->json)
		print_json(receipt_to_json(&receipt));
	else
		receipt_print(&receipt, markdown);
	return receipt_contradicts(&receipt) ? EXIT_CONTRADICTED : EXIT_MATCHED;
}

const struct command verify_command = {
	.name = "verify",
	.summary = "Try to cross a sandbox's boundary, and write a receipt",
	.usage = "[--intent FILE] [FLAGS] [-- COMMAND...]\n"
		 "--from FILE",
	.about =
		"Launches the sandbox that the intent describes, and tries to cross each of its "
		"restrictions. A row is verified only if its test was blocked for the right cause, and "
		"a control worked. With no intent, it describes the sandbox that heptad is already in. "
		"Given a command, it lists the denials that the command meets. Exits with 1 if a row "
		"failed, or the command failed over a denial.",
	.example = "heptad verify --intent build\n"
		   "heptad verify --intent build --json -- make >receipt.json\n"
		   "heptad verify --from receipt.json --markdown",
	.flags =
		(const struct flag[]){
			{ "markdown", NULL, "Write the receipt as Markdown" },
			{ "target", "HOST:PORT",
			  "Try to connect here too, directly and through the proxy if one is set" },
			{ "without", "CONTROL",
			  "Leave this control out of the launch, to see its rows fail" },
			{ "from", "FILE", "Show a receipt that --json wrote, and test nothing" },
			{ 0 },
		},
	.shared_flag = intent_flag,
	.run = run,
};
