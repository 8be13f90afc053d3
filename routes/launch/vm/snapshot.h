// SPDX-License-Identifier: 0BSD
/* Boot snapshots in the user's cache: a guest that has booted, and has seen nothing of any job. */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <time.h>

#include "base/error.h"
#include "base/strbuf.h"

/* Saving one more removes the one that was used longest ago. */
enum { BOOT_SNAPSHOTS_KEPT = 8, BOOT_SNAPSHOT_LIMIT = 1 << 30 };

struct boot_label {
	char id[24];	  /* a hash of all that the snapshot depends on */
	char kernel[72];  /* its release */
	char machine[96]; /* "512 MiB, 1 CPU, TCG" */
};

struct boot_snapshot {
	struct boot_label label; /* of a damaged one, only the id */
	uint64_t file_bytes;
	time_t used_at;
	bool damaged;
};

/* QEMU's migration stream, mapped from the file. A zeroed one holds nothing. */
struct boot_stream {
	const char *data;
	size_t len;
};

/* Finds damage, not forgery: the cache is private to its user. */
uint64_t boot_checksum(const void *data, size_t len);

/* False if there is none, or it is damaged. */
bool boot_snapshot_open(const char *id, struct boot_stream *out);
void boot_stream_close(struct boot_stream *stream);
/* Atomic: of several that save at once, the last wins. */
int boot_snapshot_save(const struct boot_label *label, const struct strbuf *stream,
		       struct error *err);
/* Fails, naming the limit, if one of the usual size could not be saved. */
int boot_snapshot_room(struct error *err);
int boot_snapshot_remove(const char *id, struct error *err);
/* The one used last comes first. The caller frees `*out`. */
size_t boot_snapshot_list(struct boot_snapshot **out);
