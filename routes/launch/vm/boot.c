// SPDX-License-Identifier: 0BSD
/* Brings a guest to where it waits for its job. QEMU never has the snapshot's file, only a socket:
 * one that a guest took over could otherwise poison every later launch. */
#include "routes/launch/vm/boot.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/socket.h>

#include "base/text.h"
#include "routes/launch/vm/initramfs.h"
#include "routes/launch/vm/space.h"

static int stream_socket(int *ours, int *theirs, struct error *err)
{
	int pair[2];

	if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, pair) < 0)
		return error_set(err, errno, "socketpair");
	*ours = pair[0];
	*theirs = pair[1];
	return 0;
}

static int resume(const struct machine *machine, const struct boot_stream *stream,
		  struct qemu *qemu, struct error *err)
{
	auto_close int ours = -1, theirs = -1;

	if (stream_socket(&ours, &theirs, err) < 0 ||
	    qemu_start(machine, (struct machine_fds){ -1, -1, -1, -1, .incoming = theirs }, qemu,
		       err) < 0)
		return -1;
	fd_close(&theirs);
	for (size_t done = 0; done < stream->len;) {
		if (qemu_wait(qemu, ours, POLLOUT, err) < 0)
			return -1;
		ssize_t sent = send(ours, stream->data + done, stream->len - done,
				    MSG_DONTWAIT | MSG_NOSIGNAL);
		if (sent < 0 && errno != EAGAIN)
			break; /* QEMU need not read the description at the stream's end */
		done += sent < 0 ? 0 : sent;
	}
	return qemu_wait_event(qemu, "RESUME", err);
}

static int start_kernel(const struct machine *machine, struct qemu *qemu, struct error *err)
{
	auto_strbuf struct strbuf image = { 0 }, archive = { 0 };
	auto_close int kernel = -1, initramfs = -1;

	if (kernel_load(&machine->kernel, space_file_limit(), &image, err) < 0 ||
	    initramfs_build(&machine->kernel, &archive, err) < 0 ||
	    (kernel = space_memfd("the kernel", image.data, image.len, err)) < 0 ||
	    (initramfs = space_memfd("the initramfs", archive.data, archive.len, err)) < 0)
		return -1;
	/* Released first, or the jailer would hold a copy for as long as the guest runs. */
	strbuf_free(&image);
	strbuf_free(&archive);
	return qemu_start(machine,
			  (struct machine_fds){ -1, -1, kernel, initramfs, .incoming = -1 }, qemu,
			  err);
}

static int receive_stream(struct qemu *qemu, int fd, struct strbuf *out, struct error *err)
{
	char chunk[65536];

	while (qemu_wait(qemu, fd, POLLIN, err) == 0) {
		ssize_t got = read(fd, chunk, sizeof(chunk));

		if (got <= 0)
			return 0;
		if (out->len > BOOT_SNAPSHOT_LIMIT)
			return error_set(err, 0, "its snapshot never ends");
		strbuf_add(out, chunk, got);
	}
	return -1;
}

/* The guest is idle, so it is saved as it runs, and a clone then resumes without being told to. */
static int save(struct qemu *qemu, const struct boot_label *label, struct error *err)
{
	auto_strbuf struct strbuf stream = { 0 };
	auto_json json_t *outcome = NULL;
	auto_close int ours = -1, theirs = -1;

	if (stream_socket(&ours, &theirs, err) < 0 ||
	    qemu_call(qemu, "getfd", "{\"fdname\": \"out\"}", theirs, NULL, err) < 0)
		return -1;
	fd_close(&theirs);
	if (qemu_call(qemu, "migrate-set-parameters", "{\"max-bandwidth\": 68719476736}", -1, NULL,
		      err) < 0 ||
	    qemu_call(qemu, "migrate", "{\"uri\": \"fd:out\"}", -1, NULL, NULL) < 0)
		return 0;
	if (receive_stream(qemu, ours, &stream, err) < 0 ||
	    qemu_call(qemu, "query-migrate", NULL, -1, &outcome, err) < 0)
		return -1;
	if (text_equal(json_get_text(outcome, "status"), "completed"))
		boot_snapshot_save(label, &stream, NULL);
	return qemu_call(qemu, "cont", NULL, -1, NULL, err);
}

static int boot_afresh(const struct machine *machine, const struct boot_label *label,
		       struct qemu *qemu, struct error *err)
{
	struct frame frame;

	if (start_kernel(machine, qemu, err) < 0 || qemu_next_frame(qemu, &frame, err) < 0)
		return -1;
	if (frame.type != FRAME_READY)
		return error_set(err, 0, "it spoke out of turn");
	return boot_snapshot_room(NULL) < 0 ? 0 : save(qemu, label, err);
}

int boot_guest(const struct machine *machine, struct qemu *out, struct error *err)
{
	AUTO(boot_stream_close) struct boot_stream stream = { 0 };
	struct boot_label label;

	*out = (struct qemu)QEMU_NONE;
	machine_label(machine, &label);
	if (boot_snapshot_open(label.id, &stream) && resume(machine, &stream, out, err) == 0)
		return 0;
	/* If the fault was not the snapshot's, this fails too, and the snapshot stays. */
	qemu_free(out);
	if (boot_afresh(machine, &label, out, err) == 0)
		return 0;
	if (out->jailer)
		qemu_fail(out, err);
	return error_wrap(err, "the guest did not boot");
}
