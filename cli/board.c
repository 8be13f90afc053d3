// SPDX-License-Identifier: 0BSD
/* A probe report as text. */
#include "cli/board.h"

#include <string.h>
#include <sys/param.h>

enum { LABEL_COLUMNS = 11 };

void board_print_result(enum result result)
{
	print_part(stdout, result_mark(result).ink, "%-11s", result_mark(result).text);
}

void board_print_saved(const char *host, time_t measured_at)
{
	char when[32] = "an unknown time";
	struct tm utc;

	if (measured_at > 0 && gmtime_r(&measured_at, &utc))
		strftime(when, sizeof(when), "%Y-%m-%d %H:%M UTC", &utc);
	print_field(stdout, INK_BOLD, LABEL_COLUMNS, "Saved:", "on %s at %s; not measured now",
		    host, when);
}

static void print_viewpoint(const struct probe_report *report)
{
	if (report->saved)
		board_print_saved(report->host, report->measured_at);
	print_field(stdout, INK_PLAIN, LABEL_COLUMNS, "Seen from:", "%s", report->seen_from);
	for (enum environment_kind kind = 0; kind < ENVIRONMENT_COUNT; kind++)
		if (report->environment.layers[kind].found)
			print_field(stdout, INK_PLAIN, LABEL_COLUMNS, "Inside:", "%s (%s)",
				    environment_title(kind),
				    report->environment.layers[kind].evidence);
	print_field(stdout, INK_PLAIN, LABEL_COLUMNS, "Epoch:", "%s, kernel %s", report->epoch.id,
		    report->epoch.kernel);
}

void board_print(const struct probe_report *report)
{
	auto_free char *headline = probe_report_headline(report);

	print_viewpoint(report);
	print_blank(stdout);
	if (headline[0]) {
		print_line(stdout, INK_BOLD, "%s", headline);
		print_blank(stdout);
	}
	print_line(stdout, INK_BOLD, "%-18s%-11s%s", "PLANE", "RESULT", "EVIDENCE");
	for (enum plane plane = 0; plane < PLANE_COUNT; plane++) {
		struct plane_summary summary;

		probe_report_summarise(report, plane, &summary);
		if (!summary.measured)
			continue;
		print_part(stdout, INK_PLAIN, "%c %-16s", plane_letter(plane), plane_name(plane));
		board_print_result(summary.result);
		print_part(stdout, INK_PLAIN, "%s", summary.evidence);
		if (summary.more)
			print_part(stdout, INK_PLAIN, "  +%zu more", summary.more);
		print_blank(stdout);
	}
}

void board_print_findings(const struct probe_report *report)
{
	enum { WIDEST_ID = 36 };
	int width = 0;

	for (size_t i = 0; i < report->count; i++)
		width = MAX(width, (int)strlen(report->findings[i].id));
	width = MIN(width, WIDEST_ID);
	print_line(stdout, INK_BOLD, "%-*s  %-11s%s", width, "PROBE", "RESULT", "EVIDENCE");
	for (size_t i = 0; i < report->count; i++) {
		const struct finding *finding = &report->findings[i];
		struct finding_text evidence = finding_evidence(finding);

		print_part(stdout, INK_PLAIN, "%-*s  ", width, finding->id);
		board_print_result(finding->result);
		print_part(stdout, INK_PLAIN, "%s", evidence.text);
		if (!strstr(evidence.text, finding->reason))
			print_part(stdout, INK_PLAIN, " (%s)", finding->reason);
		print_blank(stdout);
	}
}
