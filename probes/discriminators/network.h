// SPDX-License-Identifier: 0BSD
/* What the network plane can add to a message that leaves things out. */
#pragma once

#include "probes/discriminators/actor.h"

/* A TCP port that a connection to loopback may have meant: one with a listener in the actor's
 * network namespace, or else in the sandbox's around it. 0 if there is none. */
int network_likeliest_port(const struct actor *actor);
