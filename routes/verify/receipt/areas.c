// SPDX-License-Identifier: 0BSD
/* The nine areas of a live sandbox. */
#include "routes/verify/receipt/areas.h"

#include "base/alloc.h"
#include "base/redact.h"
#include "base/text.h"
#include "routes/verify/inspect.h"

/* A guest's own word is better than none. */
static const struct inspect_row *worst_row(const struct inspect_report *report, enum area area)
{
	const struct inspect_row *worst = NULL, *opaque = NULL;

	for (const struct inspect_process *process = report->processes;
	     process < report->processes + report->process_count; process++) {
		for (size_t i = 0; i < process->row_count; i++) {
			const struct inspect_row *row = inspect_row_at(report, process, i);

			if (row->area != area)
				continue;
			if (process->role == ROLE_OPAQUE)
				opaque = row;
			else if (!worst ||
				 verdict_rank(row->verdict) <= verdict_rank(worst->verdict))
				worst = row;
		}
	}
	return worst ?: opaque;
}

void areas_read(const struct intent *intent, pid_t pid, const char *when, struct receipt *out)
{
	auto_inspect_report struct inspect_report report = { 0 };
	struct error err = { .text = "No process of the sandbox was in sight." };

	inspect_run(&(struct inspect_request){ .pid = pid, .intent = intent }, &report, &err);
	for (enum area area = 0; area < AREA_COUNT; area++) {
		const struct inspect_row *row = worst_row(&report, area);

		*ARRAY_PUSH(out->areas, out->area_count) = (struct receipt_area){
			.area = xstrdup(area_name(area)),
			.when = xstrdup(when),
			.intended = xstrdup(row && intent ? row->intended : ""),
			.effective = redact_text(row ? row->effective : "not read"),
			.verdict =
				intent ? xstrdup(verdict_name(row ? row->verdict : VERDICT_UNKNOWN))
				       : NULL,
			.note = redact_text(!row     ? err.text
					    : intent ? row->note
						     : ""),
		};
	}
}

void areas_reading(const struct receipt *receipt, const char *name, struct reading *out)
{
	const struct receipt_area *area = &receipt->areas[receipt->area_count - 1];

	while (!text_equal(area->area, name))
		area--;

	bool looser = text_equal(area->verdict, verdict_name(VERDICT_LOOSER));
	reading_set(out, looser ? BEARING_BROKEN : BEARING_UNKNOWN, "%s", area->effective);
}
