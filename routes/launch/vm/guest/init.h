// SPDX-License-Identifier: 0BSD
/* heptad as a guest's init. Everything in this folder runs inside the guest. */
#pragma once

#include <stdbool.h>

/* Whether this process is pid 1 of a guest that heptad booted, and not merely of a container. */
bool guest_is_init(void);
/* Prepares the guest, serves one job, and waits for the host to end the machine. */
_Noreturn void guest_init(void);
