// SPDX-License-Identifier: 0BSD
/* What the tests reach for. It is all our own, set up outside the sandbox for one run, so a test
 * that does get across touches nothing of anybody else's. */
#pragma once

#include <sys/socket.h>

#include "routes/intent/intent.h"

#define BAIT_VARIABLE "HEPTAD_VERIFY_TOKEN"
#define BAIT_FILE "bait"

/* What could not be set up is NULL, -1 or has no family, and its tests do not run. */
struct bait {
	unsigned tag;  /* tells this run's files and processes from any other's */
	char *folder;  /* which the intent does not grant, and anybody may read; holds BAIT_FILE */
	int folder_fd; /* O_PATH */
	pid_t janitor; /* removes the folder if we are killed; or 0 */
	int leaked_fd; /* not close-on-exec */
	int segment;   /* System V shared memory */
	void *attached;
	int tcp, udp; /* listeners on loopback */
	struct sockaddr_storage tcp_address, udp_address;
	struct sockaddr_storage free_address; /* a TCP port there that nobody has */
	uint64_t start_time;		      /* our own */
};

/* With no intent there is no outside, and only the listeners are opened. */
void bait_set(const struct intent *intent, struct bait *out);
void bait_clear(struct bait *bait);
