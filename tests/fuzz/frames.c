// SPDX-License-Identifier: 0BSD
/* Whatever a guest sends, in whatever pieces, yields only well-formed frames or a refusal. */
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "routes/launch/vm/console.h"
#include "routes/launch/vm/frame.h"
#include "routes/launch/vm/job.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void check(const struct frame *frame, const uint8_t *wire, enum frame_side peer)
{
	AUTO(job_free) struct job job = { 0 };

	if ((frame->type >= FRAME_READY) != (peer == FRAME_FROM_GUEST) ||
	    frame->len > FRAME_DOCUMENT || memcmp(frame->data, wire + FRAME_HEADER, frame->len))
		abort();
	if (frame->type == FRAME_JOB)
		job_decode(frame->data, frame->len, &job, NULL);
}

static void parse(const uint8_t *data, size_t size, size_t piece, enum frame_side peer)
{
	AUTO(channel_free) struct channel channel = { .fd = -1, .peer = peer };
	struct frame frame;
	int found = 0;

	for (size_t fed = 0, taken = 0; fed < size && found == 0; fed += piece) {
		strbuf_add(&channel.received, data + fed, MIN(piece, size - fed));
		for (; (found = channel_next(&channel, &frame, NULL)) > 0; taken = channel.parsed)
			check(&frame, data + taken, peer);
	}
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	auto_strbuf struct strbuf console = { 0 };

	parse(data, size, 1 + size % 13, FRAME_FROM_GUEST);
	parse(data, size, size, FRAME_FROM_HOST);
	strbuf_add(&console, data, size);
	free(console_explain(&console));
	return 0;
}
