// SPDX-License-Identifier: 0BSD
/* The field guide as something to read, with nothing measured. */
#pragma once

#include "base/json.h"
#include "guide/entry.h"

/* One fix of an entry, in general terms. */
struct manual_fix {
	char *label;   /* "docker, podman", "anywhere", "cost", "avoid" or "verify" */
	char *remark;  /* "Cost", "Avoid" or "Verify"; NULL for an action */
	char *when;    /* "limit is RLIMIT_AS or RLIMIT_DATA"; NULL if it always applies */
	char *text;    /* may be "" */
	char *snippet; /* with stand-ins such as PATH; or NULL */
};

struct manual_fixes {
	struct manual_fix *items; /* the actions, then cost, avoid and verify */
	size_t count;
};

/* With a `runtime` of advice_runtime(), only what applies there. */
void manual_fixes_build(const struct entry *entry, const char *runtime, struct manual_fixes *out);
void manual_fixes_free(struct manual_fixes *fixes);

json_t *manual_entry_json(const struct entry *entry, const char *runtime);
char *manual_entry_markdown(const struct entry *entry, const char *runtime) NEVER_NULL;
/* docs/failure-field-guide.md: the indexes, then every entry by plane. */
char *manual_markdown(const char *runtime) NEVER_NULL;
