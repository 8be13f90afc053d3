// SPDX-License-Identifier: 0BSD
/* Any bytes as an intent file: no crash or leak, and whatever is accepted can be saved and read. */
#include "routes/intent/intent.h"

#include "base/file.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	auto_intent struct intent intent = INTENT_DEFAULT, again = INTENT_DEFAULT;
	auto_strbuf struct strbuf text = { 0 };
	struct error err;

	strbuf_add(&text, data, size);
	if (file_normalise(&text, &err) < 0 ||
	    intent_parse(&intent, strbuf_text(&text), "fuzz", &err) < 0)
		return 0;
	intent_check(&intent, &err);
	free(intent_command(&intent, "run", NULL));

	auto_free char *saved = intent_format(&intent);
	if (intent_parse(&again, saved, "saved", &err) < 0 || again.waived != intent.waived ||
	    again.caps != intent.caps || again.grant_count != intent.grant_count ||
	    again.isolation != intent.isolation || again.host_network != intent.host_network)
		abort();
	return 0;
}
