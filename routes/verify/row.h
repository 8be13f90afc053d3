// SPDX-License-Identifier: 0BSD
/* What the comparison of each area is given, and how it writes its row. Private to the comparison.
 */
#pragma once

#include "base/index.h"
#include "base/strbuf.h"
#include "routes/intent/intended.h"
#include "routes/verify/report.h"

struct comparison {
	const struct snapshot *snapshot;
	const struct intended *intended;
	const struct process *process;
	const struct process
		*like;		   /* the parent, if there is no intent; `intended` is then empty */
	const struct process *top; /* the first process of its sandbox that the snapshot has */
	const struct process *outside; /* beyond the sandbox; NULL if none is in sight */
	const struct index *pids;      /* of the processes in the snapshot */
};

struct area_ops {
	/* Appends all that the row depends on in one process, so that alike ones can share it. */
	void (*key)(const struct process *process, struct strbuf *key);
	void (*compare)(const struct comparison *with, struct inspect_row *row);
};

extern const struct area_ops identity_area, caps_area, namespaces_area, fds_area, filter_area,
	cgroup_area, mounts_area, devices_area, signals_area;

#define KEY_ADD(key, value) strbuf_add((key), &(value), sizeof(value))

/* What the intended column holds where nothing was asked. */
#define ANYTHING "any"

/* Copies the strings. The pointer lasts until the next item is added. */
struct inspect_item *row_add(struct inspect_row *row, enum verdict verdict, const char *name,
			     const char *intended, const char *effective);
void item_note(struct inspect_item *item, const char *format, ...) PRINTF_LIKE(2, 3);
/* Adds an unknown item for something that the kernel would not show. */
void row_add_unreadable(struct inspect_row *row, const char *name, const char *intended,
			int errnum);

/* Sorts the items, and takes the row's verdict and note from the first. */
void row_finish(struct inspect_row *row, const char *intended, const char *effective);
/* The same; but if the row is looser or tighter, its columns name the items that make it so. */
void row_finish_by_items(struct inspect_row *row, const char *intended, const char *effective);

static inline const struct namespace_set *namespaces_of(const struct comparison *with,
							const struct process *process)
{
	return &with->snapshot->namespaces[process->namespaces];
}

static inline const struct view *view_of(const struct comparison *with,
					 const struct process *process)
{
	return &with->snapshot->views[process->view];
}

/* Looser if there is more of something than was intended, and tighter if less. */
static inline enum verdict verdict_of_amounts(uint64_t intended, uint64_t effective)
{
	return effective > intended   ? VERDICT_LOOSER
	       : effective < intended ? VERDICT_TIGHTER
				      : VERDICT_MATCH;
}
