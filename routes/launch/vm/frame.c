// SPDX-License-Identifier: 0BSD
/* What host and guest say to each other, over one virtio port. */
#include "routes/launch/vm/frame.h"

#include <string.h>
#include <sys/param.h>

enum { NUMBER = sizeof(uint32_t) };

static const struct {
	enum frame_side from;
	uint32_t least, most;
} shapes[FRAME_TYPE_END] = {
	[FRAME_JOB] = { FRAME_FROM_HOST, 1, FRAME_DOCUMENT },
	[FRAME_INPUT] = { FRAME_FROM_HOST, 1, FRAME_CHUNK },
	[FRAME_INPUT_END] = { FRAME_FROM_HOST, 0, 0 },
	[FRAME_SIGNAL] = { FRAME_FROM_HOST, NUMBER, NUMBER },
	[FRAME_RESIZE] = { FRAME_FROM_HOST, NUMBER, NUMBER },
	[FRAME_HANG_UP] = { FRAME_FROM_HOST, NUMBER, NUMBER },
	[FRAME_ASK_STATE] = { FRAME_FROM_HOST, 0, 0 },
	[FRAME_READY] = { FRAME_FROM_GUEST, 0, 0 },
	[FRAME_STARTED] = { FRAME_FROM_GUEST, 0, 0 },
	[FRAME_FAILED] = { FRAME_FROM_GUEST, 1, FRAME_CHUNK },
	[FRAME_NOT_EXECUTED] = { FRAME_FROM_GUEST, NUMBER, NUMBER },
	[FRAME_TERMINAL_OUTPUT] = { FRAME_FROM_GUEST, 1, FRAME_CHUNK },
	[FRAME_OUTPUT] = { FRAME_FROM_GUEST, 1, FRAME_CHUNK },
	[FRAME_ERROR_OUTPUT] = { FRAME_FROM_GUEST, 1, FRAME_CHUNK },
	[FRAME_INPUT_TAKEN] = { FRAME_FROM_GUEST, NUMBER, NUMBER },
	[FRAME_STATE] = { FRAME_FROM_GUEST, 0, FRAME_DOCUMENT },
	[FRAME_LIMIT] = { FRAME_FROM_GUEST, NUMBER, NUMBER },
	[FRAME_EXIT] = { FRAME_FROM_GUEST, NUMBER, NUMBER },
};

void channel_put(struct channel *channel, enum frame_type type, const void *data, size_t len)
{
	uint32_t header[] = { type, len };

	strbuf_add(&channel->unsent, header, sizeof(header));
	if (len)
		strbuf_add(&channel->unsent, data, len);
}

void channel_put_number(struct channel *channel, enum frame_type type, uint32_t number)
{
	channel_put(channel, type, &number, sizeof(number));
}

static int write_some(int fd, struct strbuf *bytes)
{
	size_t done = 0;
	ssize_t wrote = 0;

	while (done < bytes->len && (wrote = write(fd, bytes->data + done, bytes->len - done)) > 0)
		done += wrote;
	if (done)
		strbuf_keep_tail(bytes, bytes->len - done);
	return wrote < 0 && errno != EAGAIN && errno != EINTR ? -1 : 0;
}

int channel_send(struct channel *channel)
{
	return write_some(channel->fd, &channel->unsent);
}

bool channel_receive(struct channel *channel)
{
	char chunk[FRAME_CHUNK];
	ssize_t got = read(channel->fd, chunk, sizeof(chunk));

	if (got <= 0)
		return got < 0 && (errno == EAGAIN || errno == EINTR);
	if (channel->parsed)
		strbuf_keep_tail(&channel->received, channel->received.len - channel->parsed);
	channel->parsed = 0;
	strbuf_add(&channel->received, chunk, got);
	return true;
}

int channel_next(struct channel *channel, struct frame *out, struct error *err)
{
	size_t waiting = channel->received.len - channel->parsed;
	uint32_t header[2];

	if (waiting < FRAME_HEADER)
		return 0;
	const char *start = channel->received.data + channel->parsed;
	memcpy(header, start, sizeof(header));
	uint32_t type = header[0], len = header[1];
	if (type < FRAME_JOB || type >= FRAME_TYPE_END || shapes[type].from != channel->peer)
		return error_set(err, 0, "a frame of type %u, which it may not send", type);
	if (len < shapes[type].least || len > shapes[type].most)
		return error_set(err, 0, "a frame of type %u with %u bytes", type, len);
	if (waiting - FRAME_HEADER < len)
		return 0;

	*out = (struct frame){ .type = type, .data = start + FRAME_HEADER, .len = len };
	if (shapes[type].most == NUMBER)
		memcpy(&out->number, out->data, NUMBER);
	channel->parsed += FRAME_HEADER + len;
	return 1;
}

void channel_free(struct channel *channel)
{
	strbuf_free(&channel->received);
	strbuf_free(&channel->unsent);
	channel->parsed = 0;
}

size_t channel_put_from(struct channel *channel, enum frame_type type, int *fd, size_t most)
{
	char chunk[FRAME_CHUNK];

	if (*fd < 0 || !most)
		return 0;
	ssize_t got = read(*fd, chunk, MIN(most, sizeof(chunk)));
	if (got > 0)
		channel_put(channel, type, chunk, got);
	else if (got == 0 || (errno != EAGAIN && errno != EINTR))
		fd_close(fd);
	return MAX(got, 0);
}

size_t outlet_flush(struct outlet *outlet)
{
	size_t before = outlet->pending.len;

	if (write_some(outlet->fd, &outlet->pending) < 0)
		outlet_close(outlet);
	return before - outlet->pending.len;
}

void outlet_close(struct outlet *outlet)
{
	fd_close(&outlet->fd);
	strbuf_free(&outlet->pending);
}
