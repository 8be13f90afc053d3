// SPDX-License-Identifier: 0BSD
/* One address as the actor's network namespace sees it. Gathering this sends no packet. */
#pragma once

#include "probes/attempt.h"
#include "probes/discriminators/actor.h"
#include "probes/discriminators/nftables.h"
#include "probes/net.h"

/* It holds no pointer, since a child may have to enter the namespace to fill it in. */
struct netview {
	bool known; /* links and routes could be read */
	bool to_loopback;
	bool loopback_up;
	size_t other_links; /* that are up */
	struct net_route route;
	struct nft_outcome firewall;
};

void netview_read(const struct actor *actor, const struct attempt *attempt, struct netview *out);
