// SPDX-License-Identifier: 0BSD
/* An operation that a process tried, as a tracer saw it or as a pasted error describes it. */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <sys/socket.h>

struct attempt {
	char call[32];	  /* the system call's name; empty when only a signal is known */
	uint64_t args[6]; /* as the call takes them. From pasted text: the flags, sizes and ids that
			   * are known, and 0 for the rest and for every pointer and descriptor */
	uint64_t pointed[2]; /* the first bytes behind a pointer that matters, such as clone3's */
	int errnum;	     /* 0 when the call did not fail, or the text does not say how */
	int signo;	     /* the signal that ended the process, or 0 */
	char *path;  /* the object: for mount the target, for link and rename the old name */
	char *path2; /* for mount the source, for link and rename the new name */
	char *name;  /* a filesystem type, an attribute's name, or a host name being looked up */
	char *data;  /* mount options, or what was written to a kernel file */
	int socket_type; /* SOCK_STREAM and so on, or 0 */
	struct sockaddr_storage address;
	socklen_t address_len; /* 0 when there is no address */
	bool netlink;	       /* the error came as the reply to a netlink request */
	bool short_write;      /* fewer bytes were written than asked, with no error */
};

void attempt_copy(const struct attempt *attempt, struct attempt *out);
void attempt_free(struct attempt *attempt);
