// SPDX-License-Identifier: 0BSD
/* Finds the command, reads its arguments, runs it, and reports a failure in one line. */
#include <fcntl.h>

#include "base/text.h"
#include "cli/command.h"
#include "cli/help.h"
#include "cli/print.h"
#include "cli/startup.h"

const struct command *const commands[] = {
	&probe_command,	  &why_command,	   &guide_command, &plan_command, &run_command,
	&inspect_command, &verify_command, &trace_command, &diff_command, &watch_command,
	&vm_command,	  &learn_command,  &lab_command,   NULL,
};

static const struct command *find_command(const char *name, struct error *err)
{
	struct suggestion near = { .word = name };

	for (size_t i = 0; commands[i]; i++) {
		if (text_equal(commands[i]->name, name))
			return commands[i];
		suggestion_offer(&near, commands[i]->name);
	}
	if (near.best)
		error_set(err, 0, "unknown command '%s' (did you mean %s?)", name, near.best);
	else
		error_set(err, 0, "unknown command '%s' (heptad --help lists them)", name);
	return NULL;
}

static int dispatch(const struct command *command, char **argv, struct arguments *args,
		    struct error *err)
{
	if (arguments_parse(command, argv, args, err) < 0)
		return -1;
	if (arguments_get(args, "no-color"))
		print_without_colour();
	if (!arguments_get(args, "help"))
		return command->run(args, err);
	if (args->json)
		print_json(help_to_json(command));
	else
		help_print(command);
	return EXIT_MATCHED;
}

static int failure_status(const struct command *command, const struct arguments *args)
{
	if (!command || !command->runs_workload)
		return EXIT_TROUBLE;
	for (size_t i = 0;
	     command->instead_of_workload && !args->workload.count && i < args->flag_count; i++)
		if (text_among(args->flags[i].name, command->instead_of_workload))
			return EXIT_TROUBLE;
	return EXIT_REFUSED;
}

/* Were a standard descriptor closed, the first file that we open would take its place. The stand-in
 * fails to read or write just as a closed one does, and a workload does not inherit it. */
static void reserve_standard_descriptors(void)
{
	for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
		if (fcntl(fd, F_GETFD) < 0)
			(void)!open("/", O_PATH | O_CLOEXEC);
}

int main(int argc, char **argv)
{
	const struct command *command = &default_command;
	AUTO(arguments_free) struct arguments args = { 0 };
	struct error err = { 0 };
	int status = -1;

	startup_finish();
	reserve_standard_descriptors();
	argv += argc > 0;
	if (*argv && **argv != '-')
		command = find_command(*argv++, &err);
	if (command)
		status = dispatch(command, argv, &args, &err);
	if (status >= 0 && (fflush(stdout) != 0 || ferror(stdout)) && errno != EPIPE)
		status = error_set(&err, errno, "cannot write to standard output");
	if (status >= 0)
		return status;
	print_line(stderr, INK_PLAIN, "heptad: %s", err.text);
	return failure_status(command, &args);
}
