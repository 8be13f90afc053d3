// SPDX-License-Identifier: 0BSD
/* `heptad` with no command. */
#include "base/version.h"
#include "cli/command.h"
#include "cli/help.h"
#include "cli/print.h"

static int run(const struct arguments *args, UNUSED struct error *err)
{
	if (arguments_get(args, "version"))
		print_line(stdout, INK_PLAIN, "heptad %s", HEPTAD_VERSION);
	else
		help_print(&default_command);
	return EXIT_MATCHED;
}

const struct command default_command = {
	.name = "heptad",
	.summary = "A field guide to Linux confinement",
	.usage = "[FLAGS]\nCOMMAND [FLAGS] [ARGUMENTS]",
	.about =
		"heptad says which of the kernel's checks refused an operation, and what to change.",
	.example = "heptad why -- mount -t tmpfs none /mnt",
	.flags = (const struct flag[]){ { "version", NULL, "Show the version" }, { 0 } },
	.run = run,
};
