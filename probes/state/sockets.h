// SPDX-License-Identifier: 0BSD
/* What a socket descriptor is: its protocol, its address, its peer and its network namespace. */
#pragma once

#include "base/index.h"
#include "base/strlist.h"
#include "probes/state/descriptors.h"

/* The rows of /proc/PID/net that have been read so far. A zeroed one is empty. */
struct socket_tables {
	struct index loaded, rows;
	struct strlist texts;
};

/* A process whose /proc/PID/net shows a network namespace. */
struct network_window {
	int pid_dir;
	uint64_t network;
};

struct socket_holder {
	pid_t pid;
	/* Whether pidfd_getfd() may be used. It alone gives a Unix socket's peer, but it moves the
	 * socket into the caller's net_cls and net_prio cgroups. */
	bool may_borrow;
	/* The holder's own first; then others that its sockets may come from. */
	struct network_window windows[3];
	size_t window_count;
};

/* Fills in the target, network, peer and reach of each socket in the list, as far as they can be.
 */
void sockets_explain(struct socket_tables *tables, const struct socket_holder *holder,
		     struct descriptor_list *list);
void socket_tables_free(struct socket_tables *tables);

/* Describes one line of /proc/net/TABLE, and gives its inode. NULL for a heading or a bad line. */
char *socket_row_parse(const char *table, const char *line, uint64_t *inode);
