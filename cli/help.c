// SPDX-License-Identifier: 0BSD
/* --help, written from the command tables. */
#include "cli/help.h"

#include <string.h>

#include "base/alloc.h"
#include "cli/print.h"

enum { FLAG_COLUMNS = 26 };

static void print_lines(const char *heading, const char *prefix, const char *text)
{
	auto_strlist struct strlist lines = { 0 };

	print_line(stdout, INK_BOLD, "%s", heading);
	strlist_split(&lines, text, "\n");
	for (size_t i = 0; i < lines.count; i++)
		print_line(stdout, INK_PLAIN, "  %s%s", prefix, lines.items[i]);
	print_blank(stdout);
}

static void print_commands(void)
{
	print_line(stdout, INK_BOLD, "Commands:");
	for (size_t i = 0; commands[i]; i++)
		print_line(stdout, INK_PLAIN, "  %-9s%s", commands[i]->name, commands[i]->summary);
	print_blank(stdout);
}

void help_print(const struct command *command)
{
	bool top = command == &default_command;
	auto_free char *prefix = xasprintf("heptad %s%s", top ? "" : command->name, top ? "" : " ");
	struct flag flag;

	print_lines("Usage:", prefix, command->usage);
	print_field(stdout, INK_PLAIN, 0, "", "%s", command->about);
	print_blank(stdout);
	if (top)
		print_commands();
	print_lines("Examples:", "", command->example);
	print_line(stdout, INK_BOLD, "Flags:");
	for (size_t i = 0; command_flag(command, i, &flag); i++) {
		auto_free char *label =
			xasprintf("  --%s %s", flag.name, flag.value ? flag.value : "");
		bool fits = strlen(label) < FLAG_COLUMNS - 1;

		if (!fits)
			print_line(stdout, INK_PLAIN, "%s", label);
		print_field(stdout, INK_PLAIN, FLAG_COLUMNS, fits ? label : "", "%s", flag.help);
	}
}

static json_t *describe(const struct command *command, json_t *object)
{
	json_t *flags = json_array();
	struct flag flag;

	json_put_text(object, "name", command->name);
	json_put_text(object, "summary", command->summary);
	json_put_text(object, "usage", command->usage);
	json_put_text(object, "about", command->about);
	json_put_text(object, "example", command->example);
	for (size_t i = 0; command_flag(command, i, &flag); i++)
		json_array_append_new(flags, json_pack("{s:s, s:s?, s:s}", "name", flag.name,
						       "value", flag.value, "help", flag.help));
	json_put(object, "flags", flags);
	return object;
}

json_t *help_to_json(const struct command *command)
{
	json_t *document = describe(command, json_document("help")), *all = json_array();

	for (size_t i = 0; command == &default_command && commands[i]; i++)
		json_array_append_new(all, describe(commands[i], json_object()));
	json_put(document, "commands", all);
	return document;
}
