// SPDX-License-Identifier: 0BSD
/* heptad inspect: a process tree's effective state beside the intended. */
#include "routes/verify/inspect.h"

#include <string.h>
#include <sys/param.h>

#include "base/alloc.h"
#include "base/text.h"
#include "cli/board.h"
#include "cli/command.h"
#include "cli/print.h"

enum { AREA_WIDTH = 12, INTENDED_WIDTH = 24, EFFECTIVE_WIDTH = 31, DEEPEST_INDENT = 12 };
enum { MOST_INDENTED = 100 }; /* processes */

struct page {
	const struct inspect_report *report;
	unsigned opened; /* bit N: list every item of area N */
	pid_t *shown;	 /* for each row, the process under which it was printed, or 0 */
	bool by_parent;
};

/* Prints the words of `*text` that fit, and moves past them. A path is never broken, however long.
 */
static void print_cell(const char **text, int width, bool pad)
{
	size_t len = strcspn(*text, " ");

	for (size_t next;
	     (*text)[len] && (next = len + 1 + strcspn(*text + len + 1, " ")) < (size_t)width - 1;)
		len = next;
	print_part(stdout, INK_PLAIN, "%-*.*s%s", pad ? width - 1 : 0, (int)len, *text,
		   pad ? " " : "");
	*text += len + ((*text)[len] == ' ');
}

static void print_row(const struct inspect_row *row)
{
	const char *intended = row->intended, *effective = row->effective;

	print_part(stdout, INK_PLAIN, "  %-*s", AREA_WIDTH, area_name(row->area));
	print_cell(&intended, INTENDED_WIDTH, true);
	print_cell(&effective, EFFECTIVE_WIDTH, true);
	print_line(stdout, verdict_mark(row->verdict).ink, "%s", verdict_mark(row->verdict).text);
	while (*intended || *effective) {
		print_part(stdout, INK_PLAIN, "  %*s", AREA_WIDTH, "");
		print_cell(&intended, INTENDED_WIDTH, *effective);
		print_cell(&effective, EFFECTIVE_WIDTH, false);
		print_blank(stdout);
	}
	if (*row->note)
		print_field(stdout, INK_PLAIN, 2 + AREA_WIDTH, "", "%s", row->note);
}

static void print_items(const struct page *page, const struct inspect_row *row)
{
	for (const struct inspect_item *item = row->items;
	     item && item < row->items + row->item_count; item++) {
		print_part(stdout, verdict_mark(item->verdict).ink, "    %-10s",
			   verdict_mark(item->verdict).text);
		print_line(stdout, INK_PLAIN, "%s: %s  [%s: %s]", item->name, item->effective,
			   page->by_parent ? "parent" : "intended", item->intended);
		if (*item->note && !text_starts(row->note, item->note))
			print_field(stdout, INK_PLAIN, 2 + AREA_WIDTH, "", "%s", item->note);
	}
}

/* The first process gets its whole table. Later ones get what is new and not a plain match. */
static void print_rows(struct page *page, const struct inspect_process *process, bool first)
{
	for (size_t i = 0; i < process->row_count; i++) {
		const struct inspect_row *row = inspect_row_at(page->report, process, i);
		bool opened = page->opened >> row->area & 1;
		pid_t *shown = &page->shown[process->rows[i]];

		if (*shown && row->verdict == VERDICT_LOOSER) {
			auto_free char *same = xasprintf("as for pid %d", *shown);

			print_row(&(struct inspect_row){ row->area, row->verdict, "", same, "",
							 NULL, 0 });
		} else if (!*shown && (first || opened || row->verdict != VERDICT_MATCH)) {
			*shown = process->pid;
			print_row(row);
			if (opened)
				print_items(page, row);
		}
	}
}

static void print_process(const struct page *page, const struct inspect_process *process)
{
	static const char *const roles[ROLE_COUNT] = {
		[ROLE_WORKLOAD] = "",
		[ROLE_THREAD] = " (a thread that differs)",
		[ROLE_LAUNCHER] = " (launcher: not compared)",
		[ROLE_OPAQUE] = " (opaque from outside)",
		[ROLE_GUEST] = " (the guest's own word)",
	};
	int indent = 3 * (int)MIN(process->depth, DEEPEST_INDENT);

	print_part(stdout, INK_BOLD, "%*s%d", indent, indent ? "`- " : "", process->pid);
	print_part(stdout, INK_PLAIN, "%s %.100s%s", roles[process->role], process->command,
		   strlen(process->command) > 100 ? "..." : "");
	for (int rank = 0; rank < VERDICT_COUNT - 1; rank++) {
		for (int verdict = 0; verdict < VERDICT_COUNT; verdict++) {
			size_t count = inspect_count(page->report, process, verdict);

			if (count && verdict_rank(verdict) == rank)
				print_part(stdout, verdict_mark(verdict).ink, "  %c %zu %s",
					   *verdict_mark(verdict).text, count,
					   verdict_name(verdict));
		}
	}
	print_blank(stdout);
}

static void print_report(const struct inspect_report *report, unsigned opened)
{
	auto_free pid_t *shown = xcalloc(report->row_count, sizeof(*shown));
	auto_free char *unchecked = strlist_join(&report->unchecked, ", ");
	struct page page = { report, opened, shown, report->basis == BASIS_PARENT };
	enum inspect_role previous = ROLE_LAUNCHER;

	if (report->saved)
		board_print_saved(report->host, report->measured_at);
	print_line(stdout, report->totals[VERDICT_LOOSER] ? INK_ALARM : INK_BOLD, "%s",
		   report->headline);
	print_field(stdout, INK_PLAIN, 11, "Seen from:", "%s", report->seen_from);
	print_field(stdout, INK_PLAIN, 11, "Intent:", "%s", report->source);
	if (*unchecked)
		print_field(stdout, INK_UNKNOWN, 11, "Unchecked:", "%s", unchecked);
	print_blank(stdout);
	for (size_t i = 0; i < report->process_count; i++) {
		const struct inspect_process *process = &report->processes[i];
		bool first = previous == ROLE_LAUNCHER ||
			     (previous == ROLE_OPAQUE && process->role == ROLE_GUEST);

		print_process(&page, process);
		if (process->role == ROLE_LAUNCHER)
			continue;
		previous = process->role;
		if (process->role == ROLE_OPAQUE) {
			if (first)
				print_field(stdout, INK_PLAIN, 2, "", "%s",
					    inspect_row_at(report, process, 0)->note);
			continue;
		}
		if (first)
			print_line(stdout, INK_BOLD, "  %-*s%-*s%-*sVERDICT", AREA_WIDTH, "AREA",
				   INTENDED_WIDTH, page.by_parent ? "PARENT" : "INTENDED",
				   EFFECTIVE_WIDTH, "EFFECTIVE");
		print_rows(&page, process, first);
	}
}

/* Indentation is a good part of the cost of a large report, which nobody reads by eye. */
static void print_document(const struct inspect_report *report)
{
	if (report->process_count <= MOST_INDENTED) {
		print_json(inspect_report_to_json(report));
		return;
	}
	auto_free char *line = inspect_report_to_line(report);
	fputs(line, stdout);
}

static int parse_areas(const struct arguments *args, unsigned *out, struct error *err)
{
	auto_strlist struct strlist names = { 0 };

	for (size_t i = 0; i < args->flag_count; i++)
		if (text_equal(args->flags[i].name, "show"))
			strlist_split(&names, args->flags[i].value, ", ");
	for (size_t i = 0; i < names.count; i++) {
		enum area area = area_from_name(names.items[i]);

		if (area == AREA_COUNT && strcasecmp(names.items[i], "all") != 0)
			return error_set(
				err, 0,
				"--show: \"%s\" is not all, identity, caps, namespaces, fds, "
				"filter, cgroup, mounts, devices or signals",
				names.items[i]);
		*out |= area == AREA_COUNT ? ~0U : 1U << area;
	}
	return 0;
}

static int load(const struct arguments *args, struct inspect_report *out, struct error *err)
{
	if (args->words.count || args->workload.count || arguments_get(args, "intent") ||
	    arguments_get(args, "alone"))
		return error_set(
			err, 0,
			"--from shows what was saved: it takes no pid, --intent or --alone");
	return inspect_report_load(arguments_get(args, "from"), out, err);
}

static int measure(const struct arguments *args, struct inspect_report *out, struct error *err)
{
	uint64_t pid;

	if (args->words.count != 1 || args->workload.count)
		return error_set(err, 0, "give one pid: heptad inspect PID [--intent FILE]");
	if (!text_to_u64(args->words.items[0], &pid) || !pid || pid > INT32_MAX)
		return error_set(err, 0, "\"%s\" is not a pid", args->words.items[0]);

	struct inspect_request request = {
		.pid = (pid_t)pid,
		.intent_file = arguments_get(args, "intent"),
		.alone = arguments_get(args, "alone"),
		.no_attach = arguments_get(args, "no-attach"),
	};
	return inspect_run(&request, out, err);
}

static int run(const struct arguments *args, struct error *err)
{
	auto_inspect_report struct inspect_report report = { 0 };
	unsigned opened = 0;

	if (parse_areas(args, &opened, err) < 0 ||
	    (arguments_get(args, "from") ? load : measure)(args, &report, err) < 0)
		return -1;
	if (args->json)
		print_document(&report);
	else
		print_report(&report, opened);
	return report.totals[VERDICT_LOOSER] ? EXIT_CONTRADICTED : EXIT_MATCHED;
}

const struct command inspect_command = {
	.name = "inspect",
	.summary = "Show what a process tree really got, beside what was intended",
	.usage = "PID [--intent FILE] [--show AREA]\n--from FILE [--show AREA]",
	.about =
		"Reads the ids, capabilities, namespaces, descriptors, seccomp filter, limits, mounts, "
		"devices and signal dispositions of a process and its descendants, whoever launched "
		"them. A process from heptad run brings its intent along; with no intent, each process "
		"is compared with its parent. Exits with 1 if anything is looser.",
	.example = "heptad inspect 4312\n"
		   "heptad inspect 4312 --intent bundle/config.json --show mounts\n"
		   "systemctl cat nginx | heptad inspect 812 --intent -",
	.flags =
		(const struct flag[]){
			{ "intent", "FILE",
			  "Compare with an intent file, a preset, an OCI config.json or a systemd unit" },
			{ "show", "AREA",
			  "List every item of this area (fds, mounts, filter, ...), or of all" },
			{ "from", "FILE", "Show a saved report instead of a live process" },
			{ "alone", NULL, "Leave out the descendants" },
			{ "no-attach", NULL,
			  "Leave filters unread: reading one stops its process for a moment" },
			{ 0 },
		},
	.run = run,
};
