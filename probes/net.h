// SPDX-License-Identifier: 0BSD
/* The caller's network namespace as rtnetlink shows it, and the resolver's settings. No packet is
 * sent. On failure err->errnum is the kernel's own errno. */
#pragma once

#include <net/if.h>
#include <netinet/in.h>
#include <stdbool.h>
#include <sys/socket.h>

#include "base/error.h"
#include "base/strlist.h"

struct net_link {
	int index;
	char name[IF_NAMESIZE];
	unsigned int flags; /* IFF_UP, IFF_LOOPBACK, IFF_RUNNING and so on */
};

struct net_address {
	int link_index;
	int family;
	int prefix_len;
	unsigned char bytes[16];
	char text[INET6_ADDRSTRLEN];
};

struct net_state {
	struct net_link *links;
	size_t link_count;
	struct net_address *addresses;
	size_t address_count;
};

/* Release `out` with net_state_free(), on failure too. */
int net_state_read(struct net_state *out, struct error *err);
/* The link with that index, or the loopback link; NULL if there is none. */
const struct net_link *net_state_link(const struct net_state *state, int index);
const struct net_link *net_state_loopback(const struct net_state *state);
void net_state_free(struct net_state *state);

#define auto_net_state AUTO(net_state_free)

enum net_route_kind {
	NET_ROUTE_UNKNOWN,     /* the kernel gave some other errno */
	NET_ROUTE_LOCAL,       /* the address is our own */
	NET_ROUTE_FOUND,       /* it would leave by `link_index` */
	NET_ROUTE_NONE,	       /* ENETUNREACH: no route, or an `unreachable` rule */
	NET_ROUTE_UNREACHABLE, /* EHOSTUNREACH */
	NET_ROUTE_BLACKHOLE,   /* EINVAL */
	NET_ROUTE_PROHIBIT,    /* EACCES */
};

struct net_route {
	enum net_route_kind kind;
	int errnum; /* what connect() would get from routing, or 0 */
	int link_index;
	char gateway[INET6_ADDRSTRLEN]; /* or empty */
};

/* Asks where the kernel would send a packet for an AF_INET or AF_INET6 address, as `ip route get`
 * does. Having no route is an answer; not being able to ask is an error. */
int net_route_lookup(const struct sockaddr *address, struct net_route *out, struct error *err);
/* Whether any route leads off the machine into part of a range: NET_ROUTE_FOUND or NET_ROUTE_NONE.
 * Every table counts, whichever the policy rules would choose, so it errs towards found. */
int net_range_route(const char *network, int prefix_len, struct net_route *out, struct error *err);
/* "local", "found", "none", "unreachable", "blackhole", "prohibit" or "unknown". */
const char *net_route_kind_name(enum net_route_kind kind);

/* Brings loopback up with one request. Returns -1 with errno set. Fit for a launch child. */
int net_loopback_up(void);

/* Reads a numeric IPv4 or IPv6 address, ignoring a %zone. Returns its length, or 0. */
socklen_t net_address_parse(const char *text, uint16_t port, struct sockaddr_storage *out);
/* Reads "203.0.113.7:443" or "[2001:db8::1]:443". */
bool net_endpoint_parse(const char *text, struct sockaddr_storage *out);

struct net_resolver {
	struct strlist nameservers; /* the first three valid ones; with none, libc asks 127.0.0.1 */
	struct strlist search;
	struct strlist options;
};

/* Reads etc/resolv.conf under the directory descriptor `root`, or under our own root if that is
 * AT_FDCWD. Symbolic links stay inside `root`. Release `out` with net_resolver_free(). */
int net_resolver_read(int root, struct net_resolver *out, struct error *err);
/* Reads the text as libc does, so a line that libc would ignore is ignored. */
void net_resolver_parse(const char *text, struct net_resolver *out);
void net_resolver_free(struct net_resolver *resolver);

#define auto_net_resolver AUTO(net_resolver_free)
