// SPDX-License-Identifier: 0BSD
/* Intended state from each kind of file that can describe a sandbox. Every function adds to a
 * zeroed `out`; release it with intended_free(), on failure too. `name` is for messages. */
#pragma once

#include "routes/intent/intended.h"
#include "routes/intent/meaning.h"

enum import_format { IMPORT_INTENT, IMPORT_OCI, IMPORT_SYSTEMD };

/* By content alone, so that a file can have any name or come from a pipe. */
enum import_format import_format_of(const char *text);

/* heptad's own, resolved. Under a guest kernel it describes the guest. */
void import_intent(const struct intent *intent, const struct caller *caller, struct intended *out);

/* An OCI runtime config.json. */
int import_oci(const char *text, const char *name, struct intended *out, struct error *err);
/* Its linux.seccomp object. */
int import_oci_seccomp(const json_t *profile, struct intended *out, struct error *err);

/* What a unit's names mean on this host. Any may be NULL, and what needs it is then unchecked. */
struct unit_host {
	char *passwd, *group;
	char *call_groups; /* as `systemd-analyze syscall-filter` prints them */
};

/* Reads what this unit needs of the above. */
void unit_host_read(const char *unit_text, struct unit_host *out);
void unit_host_free(struct unit_host *host);

/* A service unit, with any drop-ins after it, as `systemctl cat` prints them. */
int import_systemd(const char *text, const char *name, const struct unit_host *host,
		   struct intended *out, struct error *err);
