// SPDX-License-Identifier: 0BSD
/* What to do about a cause: its entry's fixes, filled in with what was measured. */
#pragma once

#include "base/json.h"
#include "guide/entry.h"

struct action {
	char *runtime; /* one of advice_runtime(), or "any" */
	char *text;    /* one or two sentences */
	char *snippet; /* lines to paste, separated by \n and safely quoted; or NULL */
	bool chosen;   /* it suits the runtime that was asked for: show it, and fold the others away
			*/
};

struct advice {
	struct action *actions; /* the chosen ones first, the narrowest first among those */
	size_t count;
	char *cost;   /* what the fix gives away; or NULL */
	char *avoid;  /* the tempting fix that cannot work; or NULL */
	char *verify; /* a shell command that shows whether the wall has gone; or NULL */
};

/* At least one action is always chosen. `runtime` may be NULL, which means "host". A snippet that
 * needs a missing detail is left out; with `details` NULL it shows stand-ins such as PATH. */
void advice_build(const struct entry *entry, const struct details *details, const char *runtime,
		  struct advice *out);
void advice_free(struct advice *advice);

/* Appends what a `heptad run` sandbox needs for the same operation, as "key=value" of an intent. */
void advice_launch(const struct entry *entry, const struct details *details, struct strlist *out);

/* "docker", "podman", "compose", "kubernetes", "systemd", "bwrap", "oci", "host", then NULL. */
const char *advice_runtime(size_t index);
/* The runtime that a name such as "Docker", "k8s", "bubblewrap" or "runc" means, or NULL. */
const char *advice_runtime_find(const char *name);

/* Sets "actions": [{runtime, text, snippet, chosen}], "cost", "avoid" and "verify" in `object`. */
void advice_to_json(const struct advice *advice, json_t *object);
void advice_from_json(const json_t *object, struct advice *out);
