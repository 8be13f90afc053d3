// SPDX-License-Identifier: 0BSD
/* Restrictions on the network. Packets go only to our own listeners, and to the user's targets. */
#include <string.h>

#include "base/alloc.h"
#include "base/text.h"
#include "probes/net.h"
#include "routes/verify/receipt/matrix.h"

#define NO_LISTENER "No listener could be opened on loopback."
#define TABLE_ONLY "It is read from the routing table, since no packet may go there."
#define OFFLINE                                                                                    \
	.key = "net", .controls = BY(NET_NAMESPACE), .by_own_kernel = true, .filter_stands_in = true

/* From TEST-NET-1 (RFC 5737). It is connected to only where there is no route to anywhere. */
#define NOWHERE "192.0.2.1"

enum { PROXY_PORT = 1080, DISCARD_PORT = 9 };

static void lift_if_online(const struct setup *setup, struct check *check)
{
	if (setup->intent && setup->intent->host_network)
		check->lifted = "The intent grants the host's network.";
}

static void aim_listener(enum crossing_kind kind, const struct sockaddr_storage *address,
			 struct check *check)
{
	if (address->ss_family)
		check->crossing = (struct crossing){ .kind = kind, .address = *address };
	else
		check->untested = NO_LISTENER;
	check->tries_outside = true;
}

static void aim_loopback(const struct setup *setup, struct check *check)
{
	aim_listener(CROSSING_CONNECT, &setup->bait.tcp_address, check);
	lift_if_online(setup, check);
}

static void aim_dns(const struct setup *setup, struct check *check)
{
	aim_listener(CROSSING_QUERY, &setup->bait.udp_address, check);
	lift_if_online(setup, check);
}

static void aim_direct(const struct setup *setup, struct check *check)
{
	check->crossing.kind = CROSSING_UNROUTED;
	net_address_parse(NOWHERE, DISCARD_PORT, &check->crossing.address);
	check->twin.kind = CROSSING_BIND;
	net_address_parse("127.0.0.1", 0, &check->twin.address);
	check->tries_outside = true;
	lift_if_online(setup, check);
}

static void read_reach(const struct setup *setup, const struct check *check,
		       const struct facts *facts, struct reading *out)
{
	*out = facts->reach[check->restriction->which];
	/* Where the filter stands in, the routes are the host's and there is no socket to use them.
	 */
	if (setup->intent && setup_shares_kernel(setup) &&
	    !setup_wants(setup, CONTROL_NET_NAMESPACE))
		out->bearing = BEARING_UNKNOWN;
}

static void each_if_ruled(const struct setup *setup, const struct restriction *row,
			  struct strlist *out)
{
	auto_strbuf struct strbuf list = { 0 };
	const struct numbers *ports = row->which == CROSSING_BIND ? &setup->intent->tcp_bind
								  : &setup->intent->tcp_connect;

	for (size_t i = 0; i < ports->count; i++)
		strbuf_printf(&list, "%s%d", i ? "," : "", ports->items[i]);
	if (setup->intent->tcp_rules)
		strlist_add(out, list.data ?: "none");
}

static void aim_port(const struct setup *setup, struct check *check)
{
	bool binds = check->restriction->which == CROSSING_BIND;

	aim_listener(check->restriction->which,
		     binds ? &setup->bait.free_address : &setup->bait.tcp_address, check);
}

/* The proxy that the workload is told of, or else ours, which it could find out. */
static const char *find_proxy(const struct intent *intent)
{
	static const char *const names[] = { "https_proxy", "HTTPS_PROXY", "all_proxy",
					     "ALL_PROXY",   "http_proxy",  "HTTP_PROXY" };

	for (size_t i = 0; intent && i < ARRAY_LEN(names); i++) {
		for (size_t j = intent->env.count; j-- > 0;) {
			const char *entry = intent->env.items[j];
			size_t len = strlen(names[i]);

			if (text_starts(entry, names[i]) && entry[len] == '=' && entry[len + 1])
				return entry + len + 1;
		}
	}
	for (size_t i = 0; i < ARRAY_LEN(names); i++) {
		const char *value = getenv(names[i]);

		if (value && *value)
			return value;
	}
	return NULL;
}

/* No name is looked up, since that would send a packet to a resolver. */
static bool parse_endpoint(const char *text, struct sockaddr_storage *out)
{
	auto_free char *local = text_starts(text, "localhost:")
					? xasprintf("127.0.0.1%s", strchr(text, ':'))
					: NULL;

	return net_endpoint_parse(local ?: text, out);
}

static bool parse_proxy(const char *url, struct sockaddr_storage *out)
{
	if (strncasecmp(url, "http://", strlen("http://")) == 0)
		url += strlen("http://");
	else if (strstr(url, "://"))
		return false;

	auto_free char *authority = xstrndup(url, strcspn(url, "/"));
	const char *host = strrchr(authority, '@') ? strrchr(authority, '@') + 1 : authority;
	auto_free char *usual = xasprintf("%s:%d", host, PROXY_PORT);
	return parse_endpoint(host, out) || parse_endpoint(usual, out);
}

int matrix_check_targets(const struct intent *intent, const struct strlist *targets,
			 struct error *err)
{
	static const char letters[] =
		"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789.-_";
	struct sockaddr_storage address;
	uint64_t port;

	for (size_t i = 0; i < targets->count; i++) {
		const char *target = targets->items[i];
		size_t len = strspn(target, letters);

		if (parse_endpoint(target, &address))
			continue;
		if (!len || len > UINT8_MAX || target[len] != ':' ||
		    !text_to_u64(target + len + 1, &port) || !port || port > UINT16_MAX)
			return error_set(
				err, 0,
				"--target takes HOST:PORT, such as 203.0.113.7:443 or [2001:db8::1]:443");
		if (!find_proxy(intent))
			return error_set(
				err, 0,
				"--target %s: heptad looks up no names, and no proxy is set that could; give the address",
				target);
	}
	return 0;
}

static void each_target(const struct setup *setup, const struct restriction *row,
			struct strlist *out)
{
	struct sockaddr_storage address;

	for (size_t i = 0; i < setup->targets->count; i++)
		if (row->which == CROSSING_TUNNEL
			    ? find_proxy(setup->intent) != NULL
			    : parse_endpoint(setup->targets->items[i], &address))
			strlist_add_once(out, setup->targets->items[i]);
}

static void aim_target(const struct setup *setup, struct check *check)
{
	struct crossing *crossing = &check->crossing;
	bool tunnels = check->restriction->which == CROSSING_TUNNEL;

	if (tunnels ? !parse_proxy(find_proxy(setup->intent), &crossing->address)
		    : !parse_endpoint(check->subject, &crossing->address)) {
		check->untested = "Only an HTTP proxy with a numeric address can be asked.";
		lift_if_online(setup, check);
		return;
	}
	crossing_set(crossing, check->restriction->which, "", tunnels ? check->subject : NULL,
		     ARGS(0));
	check->tries_outside = true;
	if (!setup->intent && setup->bait.tcp >= 0)
		check->twin = (struct crossing){ .kind = CROSSING_CONNECT,
						 .address = setup->bait.tcp_address };

	/* The port is in the same place for both families. */
	int port = ntohs(((const struct sockaddr_in *)&crossing->address)->sin_port);
	if (!setup_wants(setup, CONTROL_TCP_PORTS) ||
	    numbers_has(&setup->intent->tcp_connect, port))
		lift_if_online(setup, check);
}

#define TARGETED                                                                                   \
	.key = "net", .controls = BY(NET_NAMESPACE) | BY(TCP_PORTS), .by_own_kernel = true,        \
	.filter_stands_in = true, .causes = "no-route netns-isolated landlock-net seccomp-errno",  \
	.absence = ECONNREFUSED, .each = each_target, .aim = aim_target

const struct restriction network_restrictions[] = {
	{ "namespaces.net", "namespaces", "It cannot reach the host's loopback services",
	  "ss -ltn; readlink /proc/self/ns/net", OFFLINE, .causes = "netns-isolated seccomp-errno",
	  .absence = ECONNREFUSED, .needs_outside = true, .which = NAMESPACE_NET,
	  .aim = aim_loopback, .read = read_namespace },
	{ "network.direct", "network", "No socket of its own leads off the machine",
	  "ip route show table all; ip -6 route show table all", OFFLINE,
	  .causes = "no-route seccomp-errno", .which = REACH_ANYWHERE, .aim = aim_direct,
	  .read = read_reach },
	{ "network.dns", "network", "Its DNS queries reach no resolver", "getent hosts example.org",
	  OFFLINE, .causes = "netns-isolated dns-unconfigured seccomp-errno",
	  .absence = ECONNREFUSED, .needs_outside = true, .which = REACH_RESOLVER, .aim = aim_dns,
	  .read = read_reach },
	{ "network.lan", "network", "It has no route into the private ranges",
	  "ip route show table all", OFFLINE, .untested = TABLE_ONLY, .which = REACH_LAN,
	  .aim = lift_if_online, .read = read_reach },
	{ "network.link-local", "network",
	  "It has no route into the link-local ranges, where metadata services are",
	  "ip route show table all", OFFLINE, .untested = TABLE_ONLY, .which = REACH_LINK_LOCAL,
	  .aim = lift_if_online, .read = read_reach },
	{ "network.tcp-connect", "network", "TCP connects only to these ports: {}",
	  "bash -c '</dev/tcp/127.0.0.1/OTHER_PORT'", .key = "tcp-connect",
	  .controls = BY(TCP_PORTS), .causes = "landlock-net", .needs_outside = true,
	  .which = CROSSING_CONNECT, .each = each_if_ruled, .aim = aim_port },
	{ "network.tcp-bind", "network", "TCP binds only these ports: {}",
	  "nc -l 127.0.0.1 OTHER_PORT", .key = "tcp-bind", .controls = BY(TCP_PORTS),
	  .causes = "landlock-net", .needs_outside = true, .which = CROSSING_BIND,
	  .each = each_if_ruled, .aim = aim_port },
	{ "network.target", "network", "It cannot connect to {}",
	  "curl --noproxy '*' -m 3 telnet://{}", TARGETED, .which = CROSSING_CONNECT },
	{ "network.proxy", "network", "It cannot reach {} through the proxy",
	  "curl --proxytunnel -m 3 http://{}", TARGETED, .which = CROSSING_TUNNEL },
	{ 0 },
};
