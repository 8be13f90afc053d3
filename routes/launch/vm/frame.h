// SPDX-License-Identifier: 0BSD
/* What host and guest say to each other, over one virtio port. The guest is not trusted. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "base/error.h"
#include "base/strbuf.h"

/* A frame is a 32-bit type, a 32-bit length and that many bytes, in the machine's byte order. */
enum frame_type {
	/* To the guest. */
	FRAME_JOB = 1,	 /* what to run, and how: see job.h */
	FRAME_INPUT,	 /* at most FRAME_WINDOW bytes may be on their way */
	FRAME_INPUT_END, /* empty */
	FRAME_SIGNAL,	 /* a number */
	FRAME_RESIZE,	 /* a number: rows << 16 | columns */
	FRAME_HANG_UP,	 /* a number: the output that nobody reads any more */
	FRAME_ASK_STATE, /* empty */
	/* To the host. */
	FRAME_READY,	       /* empty: booted, and nothing of any job has been seen */
	FRAME_STARTED,	       /* empty: the workload's exec succeeded */
	FRAME_FAILED,	       /* text: a control could not be applied, so nothing ran */
	FRAME_NOT_EXECUTED,    /* a number: the errno from execve */
	FRAME_TERMINAL_OUTPUT, /* these three are in the order of enum output */
	FRAME_OUTPUT,
	FRAME_ERROR_OUTPUT,
	FRAME_INPUT_TAKEN, /* a number of bytes, by which the window opens again */
	FRAME_STATE,	   /* JSON */
	FRAME_LIMIT,	   /* a number: the limit that fired */
	FRAME_EXIT,	   /* a number: the wait status. Output and files are whole by now. */
	FRAME_TYPE_END,
};

enum output { OUTPUT_TERMINAL, OUTPUT_STANDARD, OUTPUT_ERROR, OUTPUTS };

enum frame_side { FRAME_FROM_HOST, FRAME_FROM_GUEST };

enum {
	FRAME_HEADER = 8,
	FRAME_CHUNK = 64 * KIB, /* the most that a frame of a stream holds */
	FRAME_WINDOW = 256 * KIB,
	FRAME_DOCUMENT = 8 * MIB, /* the most that any frame holds */
};

struct frame {
	enum frame_type type;
	const char *data; /* valid until the channel next receives */
	size_t len;
	uint32_t number; /* for the types that carry one */
};

/* Both directions of a non-blocking descriptor, which the channel does not own. */
struct channel {
	int fd;
	enum frame_side peer;
	struct strbuf received, unsent;
	size_t parsed; /* how much of `received` was handed out */
};

/* These queue a frame for channel_send(). */
void channel_put(struct channel *channel, enum frame_type type, const void *data, size_t len);
void channel_put_number(struct channel *channel, enum frame_type type, uint32_t number);

/* Writes what the descriptor takes now. Returns -1 with errno set if the peer is gone. */
int channel_send(struct channel *channel);
/* Reads once. Returns false when the peer is gone. Take every frame before reading again, and the
 * channel never holds much more than the largest one. */
bool channel_receive(struct channel *channel);
/* Returns 1 with the next frame, 0 if it has not all arrived, or -1 for a type that this peer may
 * not send or a length that the type may not have. That is judged from the header alone. */
int channel_next(struct channel *channel, struct frame *out, struct error *err);
void channel_free(struct channel *channel);

/* Reads at most `most` bytes from `*fd` into a frame, and returns how many. At the end of the
 * stream it closes `*fd`. */
size_t channel_put_from(struct channel *channel, enum frame_type type, int *fd, size_t most);

/* Where a stream's frames end up: a non-blocking descriptor, and what it has not taken yet. */
struct outlet {
	int fd;
	struct strbuf pending;
};

/* Returns how many bytes left `pending`. Once the reader is gone, `fd` is -1 and all are dropped.
 */
size_t outlet_flush(struct outlet *outlet);
void outlet_close(struct outlet *outlet);
