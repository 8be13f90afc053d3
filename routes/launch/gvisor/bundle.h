// SPDX-License-Identifier: 0BSD
/* The OCI bundle that says an intent to runsc. It lasts for one launch. */
#pragma once

#include "routes/intent/meaning.h"
#include "routes/launch/vm/layout.h"

struct bundle_request {
	const struct intent *intent;
	const struct layout *layout;
	const char *program; /* in the place of argv[0], since a bundle cannot tell them apart */
	char *const *argv;
	struct identity identity;
	bool switches_user; /* runsc will run as identity.host_uid, which is not ours */
	bool on_terminal;
};

struct bundle {
	char *path;
};

/* The calling process moves to a mount namespace of its own. Release `out` with
 * bundle_remove(), on failure too. */
int bundle_make(const struct bundle_request *request, struct bundle *out, struct error *err);
void bundle_remove(struct bundle *bundle);
