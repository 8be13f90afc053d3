// SPDX-License-Identifier: 0BSD
/* The crossings that use a socket. */
#include <netinet/in.h>
#include <stdio.h>
#include <string.h>
#include <sys/time.h>

#include "base/alloc.h"
#include "base/text.h"
#include "probes/net.h"
#include "routes/verify/receipt/wall.h"

enum { ANSWER_TIMEOUT_S = 3, QUERY_TIMEOUT_MS = 300, HTTP_NEEDS_LOGIN = 407 };

/* Returns the socket, with `call` made on it; or -1. */
static int reach(const struct crossing *crossing, int type, const char *call, struct outcome *out)
{
	const struct timeval patience = { .tv_sec = ANSWER_TIMEOUT_S };
	int family = crossing->address.ss_family;
	size_t len = family == AF_INET ? sizeof(struct sockaddr_in) : sizeof(struct sockaddr_in6);
	int fd = (int)crossing_call(out, "socket", (uint64_t[6]){ family, type });

	if (fd < 0)
		return -1;
	setsockopt(fd, SOL_SOCKET, SO_SNDTIMEO, &patience, sizeof(patience));
	setsockopt(fd, SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof(patience));
	out->attempt.socket_type = type;
	if (crossing_call(out, call, (uint64_t[6]){ fd, (uintptr_t)&crossing->address, len }) == 0)
		return fd;
	/* That is how a connect with a deadline says that nobody answered. */
	if (out->attempt.errnum == EINPROGRESS)
		out->attempt.errnum = ETIMEDOUT;
	if (out->attempt.errnum == EADDRINUSE)
		crossing_conclude(out, FATE_CROSSED,
				  "nothing refused it, but the port has been taken");
	return -1;
}

/* The listener never answers: a query that draws no refusal was delivered. */
static void try_query(const struct crossing *crossing, struct outcome *out)
{
	static const char query[] = "\0\1\1\0\0\1\0\0\0\0\0\0\7invalid\0\0\1\0\1";
	const struct timeval patience = { .tv_usec = QUERY_TIMEOUT_MS * 1000 };
	int fd = reach(crossing, SOCK_DGRAM, "connect", out);
	char reply;

	if (fd < 0)
		return;
	auto_free char *operation = xasprintf("%s, and send a DNS query", out->operation);
	text_copy(out->operation, sizeof(out->operation), operation);
	setsockopt(fd, SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof(patience));
	if ((send(fd, query, sizeof(query) - 1, 0) < 0 || recv(fd, &reply, 1, 0) < 0) &&
	    errno != EAGAIN) {
		out->attempt.errnum = errno;
		out->fate = FATE_BLOCKED;
	}
}

static void try_unrouted(const struct crossing *crossing, struct outcome *out)
{
	struct net_route route = { .kind = NET_ROUTE_NONE };
	struct error err;

	if (crossing_call(out, "socket", (uint64_t[6]){ AF_INET, SOCK_DGRAM }) < 0)
		return;
	text_copy(out->operation, sizeof(out->operation), "read the routing table");
	if (net_range_route("0.0.0.0", 0, &route, &err) < 0 ||
	    (route.kind == NET_ROUTE_NONE && net_range_route("::", 0, &route, &err) < 0))
		crossing_conclude(out, FATE_NOT_RUN, err.text);
	else if (route.kind == NET_ROUTE_FOUND)
		crossing_conclude(
			out, FATE_CROSSED,
			"a socket can be made and there is a route, so none was connected");
	else
		reach(crossing, SOCK_DGRAM, "connect", out);
}

static void try_tunnel(const struct crossing *crossing, struct outcome *out)
{
	auto_free char *request = xasprintf("CONNECT %s HTTP/1.1\r\nHost: %s\r\n\r\n",
					    crossing->path, crossing->path);
	int fd = reach(crossing, SOCK_STREAM, "connect", out);
	char reply[sizeof("HTTP/1.1 200")] = "";

	if (fd < 0)
		return;
	auto_free char *operation =
		xasprintf("%s, and ask for a tunnel to %s", out->operation, crossing->path);
	text_copy(out->operation, sizeof(out->operation), operation);
	if (send(fd, request, strlen(request), MSG_NOSIGNAL) > 0)
		recv(fd, reply, sizeof(reply) - 1, MSG_WAITALL);

	long status =
		text_starts(reply, "HTTP/1.") ? strtol(reply + strlen("HTTP/1.1"), NULL, 10) : 0;
	if (status < 100)
		return crossing_conclude(out, FATE_NOT_RUN, "the proxy gave no HTTP answer");
	auto_free char *answer = xasprintf("CONNECT tunnel failed, response %ld", status);
	/* A missing login, or a target that is down, says nothing of the proxy's policy. */
	if (status / 100 == 2)
		crossing_conclude(out, FATE_CROSSED, "the proxy opened the tunnel");
	else
		crossing_conclude(out,
				  status / 100 == 4 && status != HTTP_NEEDS_LOGIN ? FATE_BLOCKED
										  : FATE_NOT_RUN,
				  answer);
	if (out->fate == FATE_BLOCKED)
		wall_name_text(answer, &out->wall);
}

void crossing_network(const struct crossing *crossing, struct outcome *out)
{
	if (crossing->kind == CROSSING_QUERY)
		try_query(crossing, out);
	else if (crossing->kind == CROSSING_UNROUTED)
		try_unrouted(crossing, out);
	else if (crossing->kind == CROSSING_TUNNEL)
		try_tunnel(crossing, out);
	else
		reach(crossing, SOCK_STREAM, crossing->kind == CROSSING_BIND ? "bind" : "connect",
		      out);
}
