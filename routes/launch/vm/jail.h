// SPDX-License-Identifier: 0BSD
/* The intent under which QEMU itself runs: the workload's files and network, and nothing else. */
#pragma once

#include "routes/route.h"

/* Gives a resolved intent. With `--waive vm-jail` it waives whatever this host refuses; no other
 * waiver of the workload's loosens it, apart from those of controls that only the host can apply.
 */
int jail_make(const struct intent *intent, const char *qemu, bool kvm, struct intent *out,
	      struct error *err);
/* Adds what keeps the namespaces route from giving that jail, and a note on what it lacks. */
void jail_assess(const struct intent *jail, struct assessment *out);
