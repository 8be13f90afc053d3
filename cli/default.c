// SPDX-License-Identifier: 0BSD
/* `heptad` with no command: the terminal interface, or without a terminal the board as text. */
#include "base/version.h"
#include "cli/board.h"
#include "cli/command.h"
#include "cli/print.h"
#include "probes/report.h"
#include "tui/tui.h"

static int print_board(const char *saved, bool json, struct error *err)
{
	auto_probe_report struct probe_report report = { 0 };

	if (!saved)
		probe_all(&report);
	else if (probe_report_load(saved, &report, err) < 0)
		return -1;
	if (json)
		print_json(probe_report_to_json(&report));
	else
		board_print(&report);
	return EXIT_MATCHED;
}

static int print_version(bool json)
{
	if (json) {
		json_t *document = json_document("version");

		json_put_text(document, "version", HEPTAD_VERSION);
		print_json(document);
	} else {
		print_line(stdout, INK_PLAIN, "heptad %s", HEPTAD_VERSION);
	}
	return EXIT_MATCHED;
}

static int run(const struct arguments *args, struct error *err)
{
	struct tui_request request = {
		.open = arguments_get(args, "open"),
		.colour = print_wants_colour(stdout),
	};

	if (args->words.count || args->workload.count)
		return error_set(err, 0, "unexpected '%s' (a command comes before any flag)",
				 (args->words.items ?: args->workload.items)[0]);
	if (arguments_get(args, "version"))
		return print_version(args->json);
	if (args->json || !tui_possible())
		return print_board(request.open, args->json, err);
	return tui_run(&request, err);
}

const struct command default_command = {
	.name = "heptad",
	.summary = "A field guide to Linux confinement",
	.usage = "[FLAGS]\nCOMMAND [FLAGS] [ARGUMENTS]",
	.about =
		"heptad says which of the kernel's checks refused an operation, and what to change. "
		"With no command it opens its terminal interface; without a terminal it prints the "
		"seven planes.",
	.example = "heptad\nheptad why -- mount -t tmpfs none /mnt",
	.flags =
		(const struct flag[]){
			{ "open", "FILE",
			  "Start with a saved probe, why or inspect report, or an intent" },
			{ "version", NULL, "Show the version" },
			{ 0 },
		},
	.run = run,
};
