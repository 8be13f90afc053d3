// SPDX-License-Identifier: 0BSD
/* The kernel's own records of a refusal, where they may be read. */
#pragma once

#include "base/strlist.h"

struct audit {
	int log, kmsg; /* -1 where it cannot be read */
	struct strlist records;
};

/* Notes where auditd's log and the kernel's end now. */
void audit_open(struct audit *out);
/* Reads what has been added since, and returns a sentence on where it came from. */
char *audit_collect(struct audit *audit) NEVER_NULL;
/* The first record about a process of that name, or NULL. */
const char *audit_find(const struct audit *audit, const char *name);
void audit_close(struct audit *audit);
