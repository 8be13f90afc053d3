// SPDX-License-Identifier: 0BSD
/* The virtual machine that an intent calls for, and QEMU's command line for it. */
#pragma once

#include "routes/launch/vm/kernel.h"
#include "routes/launch/vm/layout.h"
#include "routes/launch/vm/snapshot.h"

#define MACHINE_QEMU "qemu-system-x86_64"
/* The words after `heptad vm` that make it a guest's init. */
#define MACHINE_INIT_VERB "guest-init"
/* QEMU's user-mode network. The gateway is also the host's loopback. */
#define MACHINE_ADDRESS "10.0.2.15"
#define MACHINE_GATEWAY "10.0.2.2"
#define MACHINE_RESOLVER "10.0.2.3"

struct machine {
	char *qemu;
	struct kernel kernel;
	struct intent jail; /* resolved: what the namespaces route gives QEMU */
	struct layout layout;
	uint64_t memory_bytes;
	unsigned cpus;
	bool network, kvm;
};

/* QEMU's ends of what joins it to heptad. A boot has `kernel` and `initramfs`; a restore has
 * `incoming`. The others are -1. */
struct machine_fds {
	int monitor, port, kernel, initramfs, incoming;
};

/* Adds an obstacle to `refusals` for each part that is missing, and each thing that a guest cannot
 * give. Whether the jail can be had is left to jail_assess(). Release `out` either way. */
void machine_make(const struct intent *intent, struct machine *out, struct assessment *refusals);
void machine_command(const struct machine *machine, const struct machine_fds *fds,
		     struct strlist *out);
/* Names the snapshot that this machine can resume. */
void machine_label(const struct machine *machine, struct boot_label *out);
void machine_free(struct machine *machine);
