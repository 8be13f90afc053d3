// SPDX-License-Identifier: 0BSD
/* One address as the actor's network namespace sees it. */
#include "probes/discriminators/netview.h"

#include <string.h>

#include "base/text.h"

struct question {
	const struct attempt *attempt;
	uint32_t uid;
};

/* An IPv4 address in IPv6 clothing is routed and filtered as IPv4. */
static struct sockaddr_storage plain_address(const struct attempt *attempt)
{
	const struct sockaddr_in6 *v6 = (const void *)&attempt->address;
	struct sockaddr_storage plain = attempt->address;

	if (plain.ss_family == AF_INET6 && IN6_IS_ADDR_V4MAPPED(&v6->sin6_addr)) {
		struct sockaddr_in v4 = { .sin_family = AF_INET, .sin_port = v6->sin6_port };

		memcpy(&v4.sin_addr, &v6->sin6_addr.s6_addr[12], sizeof(v4.sin_addr));
		memcpy(&plain, &v4, sizeof(v4));
	}
	return plain;
}

static bool is_loopback(const struct sockaddr_storage *address)
{
	const struct sockaddr_in *v4 = (const void *)address;
	const struct sockaddr_in6 *v6 = (const void *)address;

	if (address->ss_family == AF_INET6)
		return IN6_IS_ADDR_LOOPBACK(&v6->sin6_addr);
	return ntohl(v4->sin_addr.s_addr) >> IN_CLASSA_NSHIFT == IN_LOOPBACKNET;
}

static void look_around(const void *context, void *result)
{
	const struct question *question = context;
	struct netview *view = result;
	struct nft_packet packet = { .to = plain_address(question->attempt), .uid = question->uid };
	auto_net_state struct net_state state = { 0 };

	view->to_loopback = is_loopback(&packet.to);
	if (net_state_read(&state, NULL) < 0 ||
	    net_route_lookup((struct sockaddr *)&packet.to, &view->route, NULL) < 0)
		return;
	view->known = true;
	for (size_t i = 0; i < state.link_count; i++) {
		bool up = state.links[i].flags & IFF_UP;

		if (state.links[i].flags & IFF_LOOPBACK)
			view->loopback_up = up;
		else
			view->other_links += up;
	}

	packet.local = view->to_loopback || view->route.kind == NET_ROUTE_LOCAL;
	const struct net_link *link = packet.local ? net_state_loopback(&state)
						   : net_state_link(&state, view->route.link_index);
	if (link) {
		packet.link_index = link->index;
		text_copy(packet.link_name, sizeof(packet.link_name), link->name);
	}
	packet.protocol = question->attempt->socket_type == SOCK_DGRAM ? IPPROTO_UDP
			  : question->attempt->socket_type != SOCK_RAW ? IPPROTO_TCP
			  : packet.to.ss_family == AF_INET	       ? IPPROTO_ICMP
								       : IPPROTO_ICMPV6;
	nftables_evaluate(&packet, &view->firewall);
}

void netview_read(const struct actor *actor, const struct attempt *attempt, struct netview *out)
{
	struct question question = { attempt, actor->status.uid[ID_FILESYSTEM] };

	*out = (struct netview){ 0 };
	actor_within(actor, NAMESPACE_NET, look_around, &question, out, sizeof(*out));
}
