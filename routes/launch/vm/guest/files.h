// SPDX-License-Identifier: 0BSD
/* The guest's root: a tmpfs that holds its own /proc, /sys and /dev, and the host's shares. */
#pragma once

#include "routes/launch/vm/layout.h"

/* Builds what every job has, and moves in. No share is touched: a mounted one bars a snapshot. */
int files_prepare(struct error *err);
int files_place(const struct layout *layout, struct error *err);
/* Makes the kernel's settings read-only. uid 0 could write them with no capability, and so
 * regain them all, or lift its limits. */
int files_guard_settings(struct error *err);
