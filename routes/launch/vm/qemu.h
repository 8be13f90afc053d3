// SPDX-License-Identifier: 0BSD
/* A running QEMU: its process, its console, its QMP monitor and the guest's port. */
#pragma once

#include "routes/launch/vm/frame.h"
#include "routes/launch/vm/machine.h"

struct qemu {
	pid_t jailer; /* our child, which runs QEMU by the namespaces route */
	int log, monitor;
	struct channel port;
	struct strbuf log_tail; /* the console and QEMU's own complaints */
	struct strbuf replies;	/* from the monitor, not yet parsed */
	int64_t deadline_ms;	/* for everything up to the workload's start */
};

#define QEMU_NONE                                                                                  \
	{                                                                                          \
		.log = -1, .monitor = -1, .port = {.fd = -1, .peer = FRAME_FROM_GUEST }            \
	}

/* Starts it, and waits for its monitor. `fds` has only the kernel and initramfs, or the stream. */
int qemu_start(const struct machine *machine, struct machine_fds fds, struct qemu *out,
	       struct error *err);
/* Waits until `fd` is ready for poll's `events`. Fails at the deadline, or if QEMU ends. */
int qemu_wait(struct qemu *qemu, int fd, short events, struct error *err);
/* Sends what is queued on the port, and waits for the guest's next frame. */
int qemu_next_frame(struct qemu *qemu, struct frame *out, struct error *err);
/* Keeps the end of what the log has now. False once QEMU and its jailer are gone. */
bool qemu_read_log(struct qemu *qemu);

/* Runs a QMP command. `arguments` is JSON or NULL; `fd` goes with it unless it is -1. What it
 * returns is left in `*out`, unless that is NULL. */
int qemu_call(struct qemu *qemu, const char *command, const char *arguments, int fd, json_t **out,
	      struct error *err);
int qemu_wait_event(struct qemu *qemu, const char *event, struct error *err);

/* Ends QEMU, and adds to `err` what its log suggests and the log's last lines. Returns -1. */
int qemu_fail(struct qemu *qemu, struct error *err);
/* Ends QEMU if it runs. Returns -1 if the jail could not finish its work, such as saving changes.
 */
int qemu_stop(struct qemu *qemu, struct error *err);
void qemu_free(struct qemu *qemu);
