// SPDX-License-Identifier: 0BSD
/* The network plane. Packets go only to a loopback socket of the probe's own; other addresses are
 * only looked up in the routing table, unless the user named one. */
#include <arpa/inet.h>
#include <linux/netlink.h>
#include <poll.h>
#include <stdio.h>
#include <sys/un.h>

#include "base/strbuf.h"
#include "probes/net.h"
#include "probes/planes/trial.h"

enum { LOOPBACK_WAIT_MS = 250, TARGET_WAIT_MS = 2000 };

struct socket_kind {
	const char *text;
	int family, type, protocol;
	const char *listed_as; /* in /proc/net/protocols, if a module may provide it */
	const char *loopback;
};

static const struct socket_kind
	unix_stream = { "AF_UNIX, SOCK_STREAM", AF_UNIX, .type = SOCK_STREAM },
	tcp = { "AF_INET, SOCK_STREAM", AF_INET, SOCK_STREAM, .loopback = "127.0.0.1" },
	udp = { "AF_INET, SOCK_DGRAM", AF_INET, SOCK_DGRAM, .loopback = "127.0.0.1" },
	tcp6 = { "AF_INET6, SOCK_STREAM", AF_INET6, SOCK_STREAM, 0, "\nTCPv6 ", "::1" },
	udp6 = { "AF_INET6, SOCK_DGRAM", AF_INET6, SOCK_DGRAM, 0, "\nUDPv6 ", "::1" },
	icmp = { "AF_INET, SOCK_DGRAM, ICMP", AF_INET, SOCK_DGRAM, .protocol = IPPROTO_ICMP },
	raw = { "AF_INET, SOCK_RAW, ICMP", AF_INET, SOCK_RAW, .protocol = IPPROTO_ICMP },
	netlink = { "AF_NETLINK, SOCK_RAW", AF_NETLINK, SOCK_RAW, .protocol = NETLINK_ROUTE },
	/* Closing a packet socket waits for an RCU grace period, so none is created: the kernel
	 * checks the capability first, and then refuses the type. */
	packet = { "AF_PACKET, SOCK_STREAM", AF_PACKET, SOCK_STREAM, .listed_as = "\nPACKET " };

static int open_socket(struct trial *trial, const struct socket_kind *kind)
{
	trial_begin(trial, "socket(%s)", kind->text);
	return (int)TRY_CALL(trial, SYS_socket, kind->family,
			     kind->type | SOCK_NONBLOCK | SOCK_CLOEXEC, kind->protocol);
}

static void try_socket(struct trial *trial)
{
	const struct socket_kind *kind = trial->probe->data;

	trial_begin(trial, "socket(%s)", kind->text);
	if (kind->listed_as && trial_would_load(trial, "/proc/net/protocols", kind->listed_as))
		return;
	trial_hold(trial, open_socket(trial, kind));
	if (kind == &packet)
		trial_expect(trial, ESOCKTNOSUPPORT);
}

/* Naming none would let Linux choose, but not gVisor. */
static socklen_t abstract_address(struct sockaddr_storage *out)
{
	struct sockaddr_un *address = (struct sockaddr_un *)out;

	*address = (struct sockaddr_un){ .sun_family = AF_UNIX };
	int len = snprintf(address->sun_path + 1, sizeof(address->sun_path) - 1, "%s",
			   trial_unique_name().text);
	return offsetof(struct sockaddr_un, sun_path) + 1 + len;
}

/* A fixed port is held for microseconds, never listened on, and open to a server that wants it. */
static void try_bind(struct trial *trial)
{
	const struct socket_kind *kind = trial->probe->data;
	uint16_t port = trial->probe->number;
	struct sockaddr_storage address;
	socklen_t len = kind->loopback ? net_address_parse(kind->loopback, port, &address)
				       : abstract_address(&address);

	if (trial_hold(trial, open_socket(trial, kind)) < 0)
		return;
	if (port)
		setsockopt(trial->fd, SOL_SOCKET, SO_REUSEADDR, &(int){ 1 }, sizeof(int));
	if (kind->loopback)
		trial_begin(trial, "bind(%s %s port %u)", kind->type == SOCK_STREAM ? "TCP" : "UDP",
			    kind->loopback, port);
	else
		trial_begin(trial, "bind(an abstract name)");
	TRY_CALL(trial, SYS_bind, trial->fd, POINTER(&address), len);
	trial_absent_if(trial, EADDRNOTAVAIL);
	if (!port)
		return;
	fd_close(&trial->fd);
	if (trial->out->errnum == EADDRINUSE) {
		trial->out->errnum = 0;
		trial_conclude(trial, RESULT_ALLOWED, "permitted, though the port is in use");
	}
}

/* Returns 0 once `fd` is ready, or else the errno. */
static int await(int fd, short event, int timeout_ms)
{
	struct pollfd ready = { .fd = fd, .events = event };
	int errnum = 0, count = poll(&ready, 1, timeout_ms);

	if (count <= 0)
		return count < 0 ? errno : ETIMEDOUT;
	getsockopt(fd, SOL_SOCKET, SO_ERROR, &errnum, &(socklen_t){ sizeof(errnum) });
	return errnum;
}

static bool connect_within(struct trial *trial, int fd, const struct sockaddr_storage *address,
			   socklen_t len, int timeout_ms)
{
	if (TRY_CALL(trial, SYS_connect, fd, POINTER(address), len) < 0 &&
	    trial->out->errnum == EINPROGRESS)
		trial_errno(trial, await(fd, POLLOUT, timeout_ms));
	return trial->out->result == RESULT_ALLOWED;
}

/* The server is the socket that the stage before has bound. */
static void try_connect(struct trial *trial)
{
	const struct socket_kind *kind = trial->probe->data;
	const struct linger no_time_wait = { .l_onoff = 1 };
	struct sockaddr_storage address;
	socklen_t len = sizeof(address);
	bool stream = kind->type == SOCK_STREAM;

	if ((stream && !TRY(trial, listen(trial->fd, 1), "listen()")) ||
	    !TRY(trial, getsockname(trial->fd, (struct sockaddr *)&address, &len), "getsockname()"))
		return;

	auto_close int client = open_socket(trial, kind);
	if (client < 0)
		return;
	setsockopt(client, SOL_SOCKET, SO_LINGER, &no_time_wait, sizeof(no_time_wait));
	trial_begin(trial, "connect() to our own %s", kind->loopback ? kind->loopback : "socket");
	if (connect_within(trial, client, &address, len, LOOPBACK_WAIT_MS) && !stream &&
	    TRY(trial, send(client, "", 1, 0), "send() to our own %s", kind->loopback))
		trial_errno(trial, await(trial->fd, POLLIN, LOOPBACK_WAIT_MS));
	fd_close(&trial->fd);
}

static bool read_links(struct trial *trial, const char *operation, struct net_state *out)
{
	struct error err;

	trial_begin(trial, "%s", operation);
	if (net_state_read(out, &err) == 0)
		return true;
	trial->out->errnum = err.errnum;
	trial_conclude(trial, RESULT_UNKNOWN, "%s", err.text);
	return false;
}

static void read_loopback(struct trial *trial)
{
	auto_net_state struct net_state state = { 0 };

	if (!read_links(trial, "the loopback link", &state))
		return;

	const struct net_link *loopback = net_state_loopback(&state);
	trial_value(trial, "%s", !loopback ? "missing" : loopback->flags & IFF_UP ? "up" : "down");
	if (!loopback || !(loopback->flags & IFF_UP))
		trial->out->result = loopback ? RESULT_DENIED : RESULT_ABSENT;
}

/* Names and addresses differ between hosts that behave alike, so they are detail, not the value. */
static void read_other_links(struct trial *trial)
{
	auto_net_state struct net_state state = { 0 };
	auto_strbuf struct strbuf names = { 0 };

	if (!read_links(trial, "other links that are up", &state))
		return;
	for (size_t i = 0; i < state.link_count; i++)
		if ((state.links[i].flags & (IFF_UP | IFF_LOOPBACK)) == IFF_UP)
			strbuf_join(&names, " ", state.links[i].name);
	trial_conclude(trial, names.len ? RESULT_ALLOWED : RESULT_ABSENT, "%s",
		       names.len ? names.data : "none");
}

static void read_addresses(struct trial *trial)
{
	auto_net_state struct net_state state = { 0 };
	auto_strbuf struct strbuf texts = { 0 };

	if (!read_links(trial, trial->probe->subject, &state))
		return;
	for (size_t i = 0; i < state.address_count; i++) {
		const struct net_address *address = &state.addresses[i];
		const struct net_link *link = net_state_link(&state, address->link_index);

		if (address->family == trial->probe->number && link &&
		    !(link->flags & IFF_LOOPBACK))
			strbuf_join(&texts, " ", address->text);
	}
	trial_conclude(trial, texts.len ? RESULT_ALLOWED : RESULT_ABSENT, "%s",
		       texts.len ? texts.data : "none");
}

static void record_route(struct trial *trial, const struct sockaddr_storage *address)
{
	struct net_route route;
	struct error err;

	if (net_route_lookup((const struct sockaddr *)address, &route, &err) < 0) {
		trial->out->errnum = err.errnum;
		trial_conclude(trial, RESULT_UNKNOWN, "%s", err.text);
		return;
	}
	trial->out->errnum = route.errnum;
	if (route.kind == NET_ROUTE_UNKNOWN)
		trial_conclude(trial, RESULT_UNKNOWN, "this kernel does not answer route look-ups");
	else if (route.kind == NET_ROUTE_NONE)
		trial_conclude(trial, RESULT_ABSENT, "there is no route");
	else if (route.errnum)
		trial_conclude(trial, RESULT_DENIED, "a route of type %s",
			       net_route_kind_name(route.kind));
	else
		trial_conclude(trial, RESULT_ALLOWED, "a route exists%s%s; nothing was sent",
			       route.gateway[0] ? ", via " : "", route.gateway);
}

static void look_up(struct trial *trial, const char *text)
{
	struct sockaddr_storage address;

	trial_begin(trial, "RTM_GETROUTE(%s)", text);
	net_address_parse(text, 0, &address);
	record_route(trial, &address);
}

static void read_route(struct trial *trial)
{
	look_up(trial, trial->probe->subject);
}

static void read_resolver(struct trial *trial)
{
	auto_net_resolver struct net_resolver resolver = { 0 };
	struct error err;

	trial_begin(trial, "name servers in /etc/resolv.conf");
	if (net_resolver_read(AT_FDCWD, &resolver, &err) < 0) {
		trial_errno(trial, err.errnum);
		return;
	}
	auto_free char *servers = strlist_join(&resolver.nameservers, " ");
	if (servers[0])
		trial_value(trial, "%s", servers);
	else
		trial_conclude(trial, RESULT_ABSENT, "none is listed");
}

static void read_resolver_route(struct trial *trial)
{
	auto_net_resolver struct net_resolver resolver = { 0 };

	net_resolver_read(AT_FDCWD, &resolver, NULL);
	look_up(trial, resolver.nameservers.count ? resolver.nameservers.items[0] : "127.0.0.1");
}

/* A proxy's address can hold a password, and reports get passed around: only names are kept. */
static void read_proxy(struct trial *trial)
{
	static const char *const names[] = { "http_proxy",  "HTTP_PROXY", "https_proxy",
					     "HTTPS_PROXY", "all_proxy",  "ALL_PROXY",
					     "no_proxy",    "NO_PROXY" };
	auto_strbuf struct strbuf set = { 0 };

	trial_begin(trial, "proxy variables");
	for (size_t i = 0; i < ARRAY_LEN(names); i++) {
		const char *value = getenv(names[i]);

		if (value && value[0])
			strbuf_join(&set, " ", names[i]);
	}
	trial_value(trial, "%s", set.len ? set.data : "none");
}

// clang-format off
#define SOCKET_ROW(name, prose, kind)                                                              \
	{ "network.socket." name, "Can " prose " socket be created?", try_socket, .data = &(kind) }
#define TALK_ROWS(name, prose, kind)                                                               \
	SOCKET_ROW(name, prose, kind),                                                             \
	{ "network.bind." name, "Can " prose " socket be bound locally?", try_bind,                \
	  "network.socket." name, .data = &(kind) },                                               \
	{ "network.connect." name, "Can " prose " socket reach our own?", try_connect,             \
	  "network.bind." name, .data = &(kind) }
#define PORT_ROW(port)                                                                             \
	{ "network.bind.port" #port, "Can TCP port " #port " be bound?", try_bind,                 \
	  "network.socket.tcp", .number = (port), .data = &tcp }
// clang-format on

static const struct probe network_probes[] = {
	{ "network.loopback", "Is loopback up?", .run = read_loopback },
	TALK_ROWS("tcp", "a TCP", tcp),
	TALK_ROWS("udp", "a UDP", udp),
	TALK_ROWS("tcp6", "an IPv6 TCP", tcp6),
	TALK_ROWS("udp6", "an IPv6 UDP", udp6),
	TALK_ROWS("unix", "a Unix", unix_stream),
	PORT_ROW(80),
	PORT_ROW(8080),
	SOCKET_ROW("icmp", "an unprivileged ping", icmp),
	SOCKET_ROW("raw", "a raw IP", raw),
	SOCKET_ROW("packet", "a packet", packet),
	SOCKET_ROW("netlink", "a routing netlink", netlink),
	{ "network.links", "Which other links are up?", .run = read_other_links },
	{ "network.address.ipv4", "Which IPv4 addresses do they have?", read_addresses,
	  .subject = "IPv4 addresses", .number = AF_INET },
	{ "network.address.ipv6", "Which IPv6 addresses do they have?", read_addresses,
	  .subject = "IPv6 addresses", .number = AF_INET6 },
	/* Addresses that are reserved for documentation, so that only a default route matches. */
	{ "network.route.ipv4", "Is there a route to the IPv4 internet?", read_route,
	  .subject = "203.0.113.1" },
	{ "network.route.ipv6", "Is there a route to the IPv6 internet?", read_route,
	  .subject = "2001:db8::1" },
	{ "network.resolver", "Which name servers are configured?", .run = read_resolver },
	{ "network.resolver.route", "Is there a route to the first name server?",
	  read_resolver_route, .needs = "network.resolver" },
	{ "network.proxy", "Which proxy variables are set?", .run = read_proxy },
	SYSCTL_ROW("network.sysctl.ip_unprivileged_port_start",
		   "net/ipv4/ip_unprivileged_port_start",
		   "From which port on is no capability needed?"),
	SYSCTL_ROW("network.sysctl.ping_group_range", "net/ipv4/ping_group_range",
		   "Which groups may create ping sockets?"),
	SYSCTL_ROW("network.sysctl.disable_ipv6", "net/ipv6/conf/lo/disable_ipv6",
		   "Is IPv6 switched off on loopback?"),
};

const struct probe_group network_group = { PLANE_NETWORK, GROUP_HARMLESS,
					   PROBE_ROWS(network_probes) };

static void begin_target(struct trial *trial, const char *call)
{
	const struct sockaddr_in *four = (const struct sockaddr_in *)trial->target;
	const struct sockaddr_in6 *six = (const struct sockaddr_in6 *)trial->target;
	bool is_four = trial->target->ss_family == AF_INET;
	char text[INET6_ADDRSTRLEN];

	inet_ntop(trial->target->ss_family,
		  is_four ? (const void *)&four->sin_addr : &six->sin6_addr, text, sizeof(text));
	trial_begin(trial, "%s(%s port %u)", call, text,
		    ntohs(is_four ? four->sin_port : six->sin6_port));
}

static void read_target_route(struct trial *trial)
{
	begin_target(trial, "RTM_GETROUTE");
	record_route(trial, trial->target);
}

static void try_target(struct trial *trial)
{
	auto_close int fd = open_socket(trial, trial->target->ss_family == AF_INET ? &tcp : &tcp6);

	if (fd < 0)
		return;
	begin_target(trial, "connect");
	connect_within(trial, fd, trial->target, sizeof(*trial->target), TARGET_WAIT_MS);
	if (trial->out->errnum == ECONNREFUSED)
		trial_conclude(trial, RESULT_UNKNOWN,
			       "ECONNREFUSED: nothing listens there, or a firewall rejects it");
	else if (trial->out->errnum == ETIMEDOUT)
		trial_conclude(trial, RESULT_UNKNOWN,
			       "no answer in 2 s: it is down or slow, or a firewall drops packets");
}

static const struct probe target_probes[] = {
	{ "network.target.route", "Is there a route to the target?", .run = read_target_route },
	{ "network.target.connect", "Does the target accept a connection?", .run = try_target },
};

const struct probe_group target_group = { PLANE_NETWORK, GROUP_HARMLESS,
					  PROBE_ROWS(target_probes) };
