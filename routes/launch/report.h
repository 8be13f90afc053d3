// SPDX-License-Identifier: 0BSD
/* The file that --report names. Its place is fixed before the launch, because a workload that may
 * write there could otherwise leave a symbolic link for us to follow. */
#pragma once

#include "base/json.h"

struct report_file {
	int fd;	    /* the folder; or, with no name, the device or pipe itself */
	char *name; /* in that folder */
};

#define REPORT_FILE_NONE                                                                           \
	{                                                                                          \
		.fd = -1                                                                           \
	}

/* Removes an earlier report of that name. */
int report_file_open(const char *path, struct report_file *out, struct error *err);
/* Replaces whatever has that name by now. A failure leaves it whole. */
int report_file_write(const struct report_file *file, const json_t *report, struct error *err);
void report_file_close(struct report_file *file);
