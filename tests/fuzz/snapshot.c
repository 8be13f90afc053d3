// SPDX-License-Identifier: 0BSD
/* Whatever a guest may send as its snapshot, through to the report. */
#include "routes/intent/import.h"
#include "routes/verify/compare.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	auto_json json_t *document = json_loadb((const char *)data, size, 0, NULL);
	auto_inspect_report struct inspect_report report = { 0 };
	auto_snapshot struct snapshot snapshot = { 0 };
	auto_intended struct intended intended = { 0 };

	if (snapshot_from_json(document, &snapshot, NULL) < 0)
		return 0;
	import_intent(&(struct intent){ .isolation = ISOLATION_GUEST_KERNEL },
		      &(struct caller){ 0 }, &intended);
	compare_snapshot(&intended, &snapshot, &(struct compare_options){ .guest = true }, &report);
	compare_snapshot(NULL, &snapshot, &(struct compare_options){ 0 }, &report);
	json_decref(inspect_report_to_json(&report));
	return 0;
}
