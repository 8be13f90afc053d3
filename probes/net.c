// SPDX-License-Identifier: 0BSD
/* Links, addresses and routes, through libnl. */
#include "probes/net.h"

#include <arpa/inet.h>
#include <linux/rtnetlink.h>
#include <netlink/attr.h>
#include <netlink/msg.h>
#include <netlink/netlink.h>
#include <string.h>
#include <sys/param.h>

#include "base/alloc.h"
#include "base/text.h"

/* Loopback has this index in every network namespace (LOOPBACK_IFINDEX). */
enum { LOOPBACK_INDEX = 1 };

/* libnl folds many errnos into one code of its own, so its caches would lose the evidence. */
struct request {
	int type, flags;
	void *header;
	size_t header_len;
	const void *destination; /* an RTA_DST attribute, or NULL */
	int destination_len;
	nl_recvmsg_msg_cb_t on_reply;
	void *context;
	int refusal; /* the errno in the kernel's reply, or 0 */
};

static void socket_release(struct nl_sock **sock)
{
	nl_socket_free(*sock);
}

static void message_release(struct nl_msg **message)
{
	nlmsg_free(*message);
}

static int on_refusal(UNUSED struct sockaddr_nl *from, struct nlmsgerr *reply, void *context)
{
	((struct request *)context)->refusal = -reply->error;
	return NL_STOP;
}

/* Returns 0 once the kernel has replied, if only with a refusal; otherwise an errno. */
static int exchange(struct request *request)
{
	AUTO(socket_release) struct nl_sock *sock = nl_socket_alloc();
	AUTO(message_release)
	struct nl_msg *message = nlmsg_alloc_simple(request->type, request->flags);

	if (!sock || !message ||
	    nlmsg_append(message, request->header, request->header_len, NLMSG_ALIGNTO) < 0 ||
	    (request->destination &&
	     nla_put(message, RTA_DST, request->destination_len, request->destination) < 0))
		return ENOMEM;
	nl_socket_disable_auto_ack(sock);
	nl_socket_modify_err_cb(sock, NL_CB_CUSTOM, on_refusal, request);
	if (request->on_reply)
		nl_socket_modify_cb(sock, NL_CB_VALID, NL_CB_CUSTOM, request->on_reply,
				    request->context);
	errno = 0;
	if (nl_connect(sock, NETLINK_ROUTE) < 0 || nl_send_auto(sock, message) < 0 ||
	    (nl_recvmsgs_default(sock) < 0 && !request->refusal))
		return errno ? errno : EPROTO;
	return 0;
}

static int on_link(struct nl_msg *message, void *context)
{
	struct net_state *state = context;
	const struct ifinfomsg *info = nlmsg_data(nlmsg_hdr(message));
	struct nlattr *name = nlmsg_find_attr(nlmsg_hdr(message), sizeof(*info), IFLA_IFNAME);
	struct net_link *link = ARRAY_PUSH(state->links, state->link_count);

	link->index = info->ifi_index;
	link->flags = info->ifi_flags;
	if (name)
		nla_strlcpy(link->name, name, sizeof(link->name));
	return NL_OK;
}

static int on_address(struct nl_msg *message, void *context)
{
	struct net_state *state = context;
	const struct ifaddrmsg *info = nlmsg_data(nlmsg_hdr(message));
	/* On a point-to-point link IFA_ADDRESS is the peer's. */
	struct nlattr *bytes = nlmsg_find_attr(nlmsg_hdr(message), sizeof(*info), IFA_LOCAL);

	if (!bytes)
		bytes = nlmsg_find_attr(nlmsg_hdr(message), sizeof(*info), IFA_ADDRESS);
	if (!bytes || (info->ifa_family != AF_INET && info->ifa_family != AF_INET6))
		return NL_OK;

	struct net_address *address = ARRAY_PUSH(state->addresses, state->address_count);
	address->link_index = (int)info->ifa_index;
	address->family = info->ifa_family;
	address->prefix_len = info->ifa_prefixlen;
	nla_memcpy(address->bytes, bytes, sizeof(address->bytes));
	inet_ntop(address->family, address->bytes, address->text, sizeof(address->text));
	return NL_OK;
}

static int dump(int type, size_t header_len, nl_recvmsg_msg_cb_t on_reply, void *out)
{
	struct ifinfomsg any = { 0 };
	struct request request = {
		.type = type,
		.flags = NLM_F_DUMP,
		.header = &any,
		.header_len = header_len,
		.on_reply = on_reply,
		.context = out,
	};
	int errnum = exchange(&request);

	return errnum ? errnum : request.refusal;
}

int net_state_read(struct net_state *out, struct error *err)
{
	*out = (struct net_state){ 0 };
	int errnum = dump(RTM_GETLINK, sizeof(struct ifinfomsg), on_link, out);

	if (errnum)
		return error_set(err, errnum, "cannot list network links");
	errnum = dump(RTM_GETADDR, sizeof(struct ifaddrmsg), on_address, out);
	return errnum ? error_set(err, errnum, "cannot list network addresses") : 0;
}

const struct net_link *net_state_link(const struct net_state *state, int index)
{
	for (size_t i = 0; i < state->link_count; i++)
		if (state->links[i].index == index)
			return &state->links[i];
	return NULL;
}

const struct net_link *net_state_loopback(const struct net_state *state)
{
	for (size_t i = 0; i < state->link_count; i++)
		if (state->links[i].flags & IFF_LOOPBACK)
			return &state->links[i];
	return NULL;
}

void net_state_free(struct net_state *state)
{
	free(state->links);
	free(state->addresses);
	*state = (struct net_state){ 0 };
}

static const struct {
	const char *name;
	int type, errnum;
} route_kinds[] = {
	[NET_ROUTE_UNKNOWN] = { "unknown", RTN_UNSPEC, 0 },
	[NET_ROUTE_LOCAL] = { "local", RTN_LOCAL, 0 },
	[NET_ROUTE_FOUND] = { "found", RTN_UNICAST, 0 },
	[NET_ROUTE_NONE] = { "none", RTN_THROW, ENETUNREACH },
	[NET_ROUTE_UNREACHABLE] = { "unreachable", RTN_UNREACHABLE, EHOSTUNREACH },
	[NET_ROUTE_BLACKHOLE] = { "blackhole", RTN_BLACKHOLE, EINVAL },
	[NET_ROUTE_PROHIBIT] = { "prohibit", RTN_PROHIBIT, EACCES },
};

const char *net_route_kind_name(enum net_route_kind kind)
{
	return route_kinds[kind].name;
}

static int on_route(struct nl_msg *message, void *context)
{
	struct net_route *route = context;
	const struct rtmsg *info = nlmsg_data(nlmsg_hdr(message));
	struct nlattr *link = nlmsg_find_attr(nlmsg_hdr(message), sizeof(*info), RTA_OIF);
	struct nlattr *gateway = nlmsg_find_attr(nlmsg_hdr(message), sizeof(*info), RTA_GATEWAY);

	route->kind = NET_ROUTE_FOUND; /* multicast and broadcast too */
	for (size_t kind = NET_ROUTE_LOCAL; kind < ARRAY_LEN(route_kinds); kind++)
		if (route_kinds[kind].type == info->rtm_type)
			route->kind = kind;
	route->errnum = route_kinds[route->kind].errnum;
	if (link)
		route->link_index = (int)nla_get_u32(link);
	if (gateway)
		inet_ntop(info->rtm_family, nla_data(gateway), route->gateway,
			  sizeof(route->gateway));
	return NL_OK;
}

int net_route_lookup(const struct sockaddr *address, struct net_route *out, struct error *err)
{
	struct rtmsg header = { .rtm_family = AF_INET };
	struct request request = {
		.type = RTM_GETROUTE,
		.header = &header,
		.header_len = sizeof(header),
		.destination_len = sizeof(struct in_addr),
		.on_reply = on_route,
		.context = out,
	};
	const struct in6_addr *six = &((const struct sockaddr_in6 *)address)->sin6_addr;

	*out = (struct net_route){ 0 };
	if (address->sa_family == AF_INET) {
		request.destination = &((const struct sockaddr_in *)address)->sin_addr;
	} else if (address->sa_family != AF_INET6) {
		return error_set(err, EAFNOSUPPORT, "cannot look up a route");
	} else if (IN6_IS_ADDR_V4MAPPED(six)) {
		request.destination = &six->s6_addr[12];
	} else {
		header.rtm_family = AF_INET6;
		request.destination = six;
		request.destination_len = sizeof(*six);
	}
	header.rtm_dst_len = request.destination_len * 8;

	int errnum = exchange(&request);
	if (errnum)
		return error_set(err, errnum, "cannot look up a route");
	if (!request.refusal)
		return 0;
	out->errnum = request.refusal;
	for (size_t kind = NET_ROUTE_NONE; kind < ARRAY_LEN(route_kinds); kind++)
		if (route_kinds[kind].errnum == request.refusal)
			out->kind = kind;
	return 0;
}

/* The routes of every table that overlap one range. */
struct overlap {
	int family, prefix_len;
	const unsigned char *network;
	struct listed_route {
		struct net_route route;
		int table, prefix_len;
	} * routes;
	size_t count;
};

static int on_listed_route(struct nl_msg *message, void *context)
{
	struct overlap *overlap = context;
	const struct rtmsg *info = nlmsg_data(nlmsg_hdr(message));
	struct nlattr *destination = nlmsg_find_attr(nlmsg_hdr(message), sizeof(*info), RTA_DST);
	struct nlattr *table = nlmsg_find_attr(nlmsg_hdr(message), sizeof(*info), RTA_TABLE);
	unsigned char bytes[16] = { 0 };

	if (info->rtm_family != overlap->family)
		return NL_OK;
	if (destination)
		nla_memcpy(bytes, destination, sizeof(bytes));
	for (int bit = 0; bit < MIN(info->rtm_dst_len, overlap->prefix_len); bit++)
		if ((bytes[bit / 8] ^ overlap->network[bit / 8]) & 0x80 >> bit % 8)
			return NL_OK;

	struct listed_route *listed = ARRAY_PUSH(overlap->routes, overlap->count);
	listed->table = table ? (int)nla_get_u32(table) : info->rtm_table;
	listed->prefix_len = info->rtm_dst_len;
	return on_route(message, &listed->route);
}

static bool is_overruled(const struct overlap *overlap, const struct listed_route *listed)
{
	for (const struct listed_route *other = overlap->routes;
	     other < overlap->routes + overlap->count; other++)
		if (other->route.kind >= NET_ROUTE_UNREACHABLE && other->table == listed->table &&
		    other->prefix_len > listed->prefix_len &&
		    other->prefix_len <= overlap->prefix_len)
			return true;
	return false;
}

int net_range_route(const char *network, int prefix_len, struct net_route *out, struct error *err)
{
	struct sockaddr_storage address;

	*out = (struct net_route){ .kind = NET_ROUTE_NONE, .errnum = ENETUNREACH };
	if (!net_address_parse(network, 0, &address))
		return error_set(err, 0, "%s is not a numeric address", network);

	struct overlap overlap = {
		address.ss_family, prefix_len,
		.network = address.ss_family == AF_INET
				   ? (void *)&((struct sockaddr_in *)&address)->sin_addr
				   : (void *)&((struct sockaddr_in6 *)&address)->sin6_addr
	};
	int errnum = dump(RTM_GETROUTE, sizeof(struct rtmsg), on_listed_route, &overlap);
	auto_free struct listed_route *routes = overlap.routes;

	for (size_t i = 0; i < overlap.count && out->errnum; i++)
		if (routes[i].route.kind == NET_ROUTE_FOUND &&
		    routes[i].route.link_index != LOOPBACK_INDEX &&
		    !is_overruled(&overlap, &routes[i]))
			*out = routes[i].route;
	return errnum ? error_set(err, errnum, "cannot list routes") : 0;
}

int net_loopback_up(void)
{
	struct ifinfomsg up = {
		.ifi_index = LOOPBACK_INDEX,
		.ifi_flags = IFF_UP,
		.ifi_change = IFF_UP,
	};
	struct request request = {
		.type = RTM_NEWLINK,
		.flags = NLM_F_ACK,
		.header = &up,
		.header_len = sizeof(up),
	};
	int errnum = exchange(&request);

	errno = errnum ? errnum : request.refusal;
	return errno ? -1 : 0;
}

socklen_t net_address_parse(const char *text, uint16_t port, struct sockaddr_storage *out)
{
	auto_free char *bare = xstrndup(text, strcspn(text, "%"));
	struct sockaddr_in four = { .sin_family = AF_INET, .sin_port = htons(port) };
	struct sockaddr_in6 six = { .sin6_family = AF_INET6, .sin6_port = htons(port) };

	memset(out, 0, sizeof(*out));
	if (inet_pton(AF_INET, text, &four.sin_addr) == 1) {
		memcpy(out, &four, sizeof(four));
		return sizeof(four);
	}
	if (inet_pton(AF_INET6, bare, &six.sin6_addr) == 1) {
		memcpy(out, &six, sizeof(six));
		return sizeof(six);
	}
	return 0;
}

bool net_endpoint_parse(const char *text, struct sockaddr_storage *out)
{
	const char *colon = strrchr(text, ':');
	uint64_t port;

	if (!colon || !text_to_u64(colon + 1, &port) || port == 0 || port > UINT16_MAX)
		return false;

	bool bracketed = text[0] == '[' && colon[-1] == ']';
	size_t len = colon - text;
	auto_free char *address = bracketed ? xstrndup(text + 1, len - 2) : xstrndup(text, len);
	return net_address_parse(address, port, out) && bracketed == (out->ss_family == AF_INET6);
}
