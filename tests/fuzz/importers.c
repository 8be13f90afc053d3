// SPDX-License-Identifier: 0BSD
/* Any text as an OCI config.json and as a systemd unit. */
#include "base/alloc.h"
#include "routes/intent/import.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	static const struct unit_host host = {
		"web:x:33:33::/:/bin/sh\n", "web:x:33:\n",
		"@default\n    exit\n\n@io\n    @default\n    @io\n    read\n"
	};
	auto_free char *text = xstrndup((const char *)data, size);
	auto_intended struct intended oci = { 0 }, unit = { 0 };
	struct error err;

	import_format_of(text);
	import_oci(text, "config.json", &oci, &err);
	import_systemd(text, "a.service", &host, &unit, &err);
	return 0;
}
