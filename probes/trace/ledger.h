// SPDX-License-Identifier: 0BSD
/* What a run did to each path. It has a fixed ceiling, so that no run can exhaust memory. */
#pragma once

#include "probes/trace/event.h"

enum file_use {
	USE_GLANCE, /* lstat, readlink: the name was needed, and not where it leads */
	USE_LOOK,   /* stat, access, chdir */
	USE_READ,   /* opened for reading, whether or not anything was then read */
	USE_LIST,
	USE_EXECUTE,
	USE_CREATE,
	USE_WRITE,
	USE_ALTER, /* mode, owner, times or attributes */
	USE_REMOVE,
	USE_CONNECT,
};

/* The first five fields tell rows apart. */
struct ledger_row {
	const char *path;
	enum file_use use;
	enum outcome outcome;
	int errnum;
	bool inherited; /* not opened by name: a descriptor that stayed open across an exec */
	bool resolved;
	bool existed; /* USE_CREATE and USE_REMOVE: the path was there before the first such call */
	uint64_t count;
};

enum { LEDGER_ROW_LIMIT = 1 << 16, LEDGER_TEXT_LIMIT = 8 << 20 };

/* A zeroed one is empty. */
struct ledger {
	bool keeps_looks;
	void *tree;
	size_t count, text_bytes;
	uint64_t dropped; /* uses that found no room */
};

void ledger_add(struct ledger *ledger, const struct ledger_row *row);
void ledger_add_call(struct ledger *ledger, const struct trace_call *call);
/* The descriptors that the process keeps across an exec. Pipes and sockets only if `all`. */
void ledger_add_inherited(struct ledger *ledger, int pid_dir, bool all);
/* The row that differs from `key` in none of the first five fields, or NULL. */
const struct ledger_row *ledger_find(const struct ledger *ledger, const struct ledger_row *key);
/* Copies of the `count` rows, by path. The caller frees the array; the paths stay the ledger's. */
struct ledger_row *ledger_rows(const struct ledger *ledger) NEVER_NULL;
/* Every row but glances and looks. */
json_t *ledger_to_json(const struct ledger *ledger);
void ledger_free(struct ledger *ledger);

/* "read", "write", "create" and so on. */
const char *file_use_name(enum file_use use);
