// SPDX-License-Identifier: 0BSD
/* What a process runs inside, judged from the marks that runtimes leave. A mark can be forged or
 * hidden, so this picks the wording of advice and is never evidence for a cause. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <sys/types.h>

/* In the usual order of nesting, innermost first. */
enum environment_kind {
	ENVIRONMENT_BUBBLEWRAP,
	ENVIRONMENT_FIREJAIL,
	ENVIRONMENT_SYSTEMD, /* a service unit; `name` is the unit */
	ENVIRONMENT_KUBERNETES,
	ENVIRONMENT_PODMAN,
	ENVIRONMENT_DOCKER,
	ENVIRONMENT_LXC,
	ENVIRONMENT_CONTAINER, /* laid out like an OCI container, by a runtime that left no name */
	ENVIRONMENT_GVISOR,
	ENVIRONMENT_WSL,
	ENVIRONMENT_COUNT,
	ENVIRONMENT_NONE = ENVIRONMENT_COUNT,
};

struct environment {
	struct environment_layer {
		bool found;
		char name[128];	    /* the unit, where there is one */
		char evidence[192]; /* "/.dockerenv exists" */
	} layers[ENVIRONMENT_COUNT];
};

/* Looks at process `pid`, or at the caller if it is 0. What cannot be read is not found. */
void environment_detect(pid_t pid, struct environment *out);
/* The first layer that was found, or ENVIRONMENT_NONE. */
enum environment_kind environment_innermost(const struct environment *environment);

/* "docker", "systemd", "gvisor", "none": for JSON and data files. */
const char *environment_id(enum environment_kind kind);
/* "Docker", "a systemd unit": for prose. */
const char *environment_title(enum environment_kind kind);
/* The kind with that id, or ENVIRONMENT_NONE. */
enum environment_kind environment_from_id(const char *id);
