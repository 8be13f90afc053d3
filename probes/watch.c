// SPDX-License-Identifier: 0BSD
/* One round of watching. */
#include "probes/watch.h"

#include "base/alloc.h"
#include "base/text.h"

void watch_round(struct watch *watch)
{
	auto_probe_report struct probe_report earlier = watch->latest;

	if (!watch->ids.count)
		strlist_extend(&watch->ids, (char *const *)epoch_canaries);
	watch->latest = (struct probe_report){ 0 };
	probe_named((const char *const *)watch->ids.items, &watch->latest);
	free(take_ptr(&watch->changes));
	watch->change_count = 0;
	for (size_t i = 0; i < watch->latest.count; i++) {
		const struct finding *after = &watch->latest.findings[i];
		const struct finding *before = probe_report_find(&earlier, after->id);

		if (before && !(finding_same_verdict(before, after) &&
				text_equal(before->value, after->value)))
			*ARRAY_PUSH(watch->changes, watch->change_count) =
				(struct watch_change){ *before, *after };
	}
}

void watch_free(struct watch *watch)
{
	strlist_free(&watch->ids);
	probe_report_free(&watch->latest);
	free(watch->changes);
	*watch = (struct watch){ 0 };
}
