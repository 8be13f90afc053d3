// SPDX-License-Identifier: 0BSD
/* The vm route: a host command under a kernel of its own. routes/route.h declares vm_route. */
#pragma once

#include "routes/route.h"

/* Makes sure that a launch of this resolved intent will find a snapshot, if one can be saved. */
int vm_warm(const struct intent *intent, struct error *err);
