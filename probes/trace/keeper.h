// SPDX-License-Identifier: 0BSD
/* A filter cannot be taken off a process, and once its listener is closed every reported call fails
 * with ENOSYS. So a small process keeps a copy of the listener. When heptad ends, or is killed, it
 * answers in heptad's place until the last tracee has gone. */
#pragma once

#include <linux/seccomp.h>
#include <stdbool.h>
#include <sys/types.h>

#include "base/error.h"

struct keeper {
	pid_t pid;
	int lifeline;
	/* Take each notification into this shared page. Should heptad die before it has answered,
	 * the keeper knows whom it left waiting. */
	struct seccomp_notif *current;
};

/* The keeper lets every call continue; or, if it `kills`, ends whoever makes one. */
int keeper_start(int listener, bool kills, struct keeper *out, struct error *err);
/* Leaves the remaining tracees to the keeper, or reaps it if there are none. */
void keeper_hand_over(struct keeper *keeper, int listener);
