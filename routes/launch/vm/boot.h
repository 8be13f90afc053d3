// SPDX-License-Identifier: 0BSD
/* Brings a guest to where it waits for its job: from a snapshot, or by a boot that leaves one. */
#pragma once

#include "routes/launch/vm/qemu.h"

/* Release `out` with qemu_free(), on failure too. A snapshot that cannot be saved only costs time,
 * and one that cannot be resumed is replaced. */
int boot_guest(const struct machine *machine, struct qemu *out, struct error *err);
