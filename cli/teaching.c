// SPDX-License-Identifier: 0BSD
/* What `heptad learn` and `heptad lab` share. */
#include "cli/teaching.h"

#include "base/alloc.h"
#include "base/text.h"
#include "cli/print.h"
#include "guide/labs/lab.h"

enum { LABEL_COLUMNS = 10, LONGEST_REPLY = 256 };

void teaching_print(struct passage *passage)
{
	for (size_t i = 0; i < passage->count; i++) {
		const struct passage_line *line = &passage->lines[i];

		if (line->label)
			print_field(stdout, line->ink, LABEL_COLUMNS, line->label, "%s",
				    line->text);
		else
			print_line(stdout, line->ink, "%s", line->text);
	}
	print_blank(stdout);
	passage_free(passage);
}

void teaching_print_labs(enum plane plane)
{
	const struct lab *lab;

	print_line(stdout, INK_BOLD, "%-20s%-16s%s", "LAB", "PLANE", "TASK");
	for (size_t i = 0; (lab = lab_at(i)); i++)
		if (plane == PLANE_NONE || lab_plane(lab) == plane)
			print_line(stdout, INK_PLAIN, "%-20s%-16s%s", lab->name,
				   plane_name(lab_plane(lab)), lab->title);
	print_blank(stdout);
	print_line(stdout, INK_PLAIN,
		   "heptad lab NAME runs one; heptad lab --challenge hides which it is.");
}

json_t *teaching_labs_json(enum plane plane)
{
	json_t *labs = json_array();
	const struct lab *lab;

	for (size_t i = 0; (lab = lab_at(i)); i++)
		if (plane == PLANE_NONE || lab_plane(lab) == plane)
			json_array_append_new(
				labs, json_pack("{s:s, s:s, s:s, s:s, s:b}", "name", lab->name,
						"plane", plane_name(lab_plane(lab)), "title",
						lab->title, "cause", lab->cause,
						"needs_user_namespace", lab->namespaces != 0));
	return labs;
}

bool teaching_is_interactive(void)
{
	return isatty(STDIN_FILENO) && isatty(STDOUT_FILENO);
}

char *teaching_ask(const char *prompt)
{
	char line[LONGEST_REPLY];
	size_t len = 0;
	int byte = 0;

	print_part(stdout, INK_BOLD, "%s ", prompt);
	fflush(stdout);
	/* A line that is too long for any answer ends the conversation: the input is no person. */
	while (len < sizeof(line) && (byte = getchar()) != EOF && byte != '\n')
		line[len++] = (char)byte;
	if (len == sizeof(line) || (byte == EOF && !len)) {
		print_blank(stdout);
		return NULL;
	}
	line[len] = '\0';

	char *reply = text_trim(line + (text_starts(line, "\xef\xbb\xbf") ? 3 : 0));
	if (!teaching_is_interactive())
		print_line(stdout, INK_PLAIN, "%s", reply);
	return xstrdup(reply);
}
