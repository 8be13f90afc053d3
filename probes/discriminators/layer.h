// SPDX-License-Identifier: 0BSD
/* Seccomp filters and Landlock domains that a process was seen to put on. The kernel will not read
 * either back, so the tracer's copy is the only way to know what they say. */
#pragma once

#include <sys/types.h>

#include "probes/state/bpf.h"

struct landlock_rule {
	uint64_t access;
	dev_t dev; /* of a folder or file; both are 0 in a rule for a port */
	ino_t ino;
	uint64_t port;
};

struct layer {
	const struct layer *older;
	struct bpf_program filter; /* empty in a Landlock layer */
	uint64_t handled_fs, handled_net, scoped;
	struct landlock_rule *rules;
	size_t rule_count;
	bool incomplete; /* a part of it could not be read */
};
