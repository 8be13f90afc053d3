// SPDX-License-Identifier: 0BSD
/* Any bytes as a pasted error: the reader must not crash, leak, or break its contract. */
#include <stdint.h>
#include <stdlib.h>

#include "base/alloc.h"
#include "base/cleanup.h"
#include "guide/entry.h"
#include "guide/paste/paste.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	auto_free char *text = xstrndup((const char *)data, size);
	AUTO(paste_free) struct paste paste = { 0 };

	paste_read(text, &paste);
	if (paste.grounded > paste.count || (paste.count && !paste.line) ||
	    (paste.call_named && !paste.grounded) ||
	    (paste.entry_id && !entry_find(paste.entry_id)))
		abort();
	return 0;
}
