// SPDX-License-Identifier: 0BSD
/* Labs of the network plane. No packet goes anywhere but to a listener of the lab's own. */
#include <net/route.h>
#include <sys/ioctl.h>

#include "guide/labs/stage.h"
#include "probes/landlock_abi.h"
#include "probes/net.h"

struct endpoint {
	struct sockaddr_storage address;
	socklen_t len;
};

static struct endpoint endpoint(const char *host, uint16_t port)
{
	struct endpoint made;

	made.len = net_address_parse(host, port, &made.address);
	return made;
}

static int new_socket(struct stage *stage, const struct endpoint *where, int type)
{
	return (int)STEP(stage, "making a socket", socket(where->address.ss_family, type, 0));
}

/* Returns the endpoint with the port or the name that the kernel chose. */
static struct endpoint listen_at(struct stage *stage, struct endpoint where)
{
	struct sockaddr *address = (struct sockaddr *)&where.address;
	int fd = new_socket(stage, &where, SOCK_STREAM);

	STEP(stage, "binding a socket", bind(fd, address, where.len));
	STEP(stage, "listening", listen(fd, 1));
	where.len = sizeof(where.address);
	STEP(stage, "reading a socket's address", getsockname(fd, address, &where.len));
	return where;
}

static long connect_to(struct stage *stage, struct endpoint where, int type)
{
	return connect(new_socket(stage, &where, type), (struct sockaddr *)&where.address,
		       where.len);
}

static void raise_loopback(struct stage *stage)
{
	STEP(stage, "bringing loopback up", net_loopback_up());
}

static long bind_port(struct stage *stage, uint16_t port)
{
	struct endpoint where = endpoint("127.0.0.1", port);

	return bind(new_socket(stage, &where, SOCK_STREAM), (struct sockaddr *)&where.address,
		    where.len);
}

static void allow_only(struct stage *stage, uint64_t right, uint16_t port)
{
	int ruleset = stage_ruleset(stage, ABI_PORTS, (struct stage_domain){ .ports = right });
	uint64_t rule[] = { right, port };

	STEP(stage, "adding a Landlock rule",
	     syscall(SYS_landlock_add_rule, ruleset, RULE_PORT, rule, 0));
	stage_restrict(stage, ruleset);
}

static long low_port(struct stage *stage)
{
	return bind_port(stage, stage->walled ? 80 : 0);
}

static long landlock_bind(struct stage *stage)
{
	allow_only(stage, NET_BIND_TCP, stage->walled ? 8080 : 0);
	return bind_port(stage, 0);
}

static long landlock_connect(struct stage *stage)
{
	struct endpoint server = listen_at(stage, endpoint("127.0.0.1", 0));

	allow_only(stage, NET_CONNECT_TCP,
		   stage->walled ? 443 : ntohs(((struct sockaddr_in *)&server.address)->sin_port));
	return connect_to(stage, server, SOCK_STREAM);
}

static long abstract_socket(struct stage *stage)
{
	int ruleset = stage_ruleset(stage, ABI_SCOPES,
				    (struct stage_domain){ .scopes = SCOPE_ABSTRACT_SOCKET });

	if (!stage->walled)
		stage_restrict(stage, ruleset);
	/* Given only a family, bind picks an unused abstract name (unix(7)). */
	struct endpoint server = listen_at(
		stage, (struct endpoint){ { .ss_family = AF_UNIX }, sizeof(sa_family_t) });
	if (stage->walled)
		stage_restrict(stage, ruleset);
	return connect_to(stage, server, SOCK_STREAM);
}

static long loopback_down(struct stage *stage)
{
	if (!stage->walled)
		raise_loopback(stage);
	listen_at(stage, endpoint("0.0.0.0", 8080));
	return connect_to(stage, endpoint("127.0.0.1", 8080), SOCK_STREAM);
}

static long no_route(struct stage *stage)
{
	struct endpoint far = endpoint("192.0.2.1", 4000);
	struct rtentry by_default = { .rt_dst.sa_family = AF_INET,
				      .rt_genmask.sa_family = AF_INET,
				      .rt_flags = RTF_UP,
				      .rt_dev = "lo" };

	raise_loopback(stage);
	if (!stage->walled)
		STEP(stage, "adding a route",
		     ioctl(new_socket(stage, &far, SOCK_DGRAM), SIOCADDRT, &by_default));
	return connect_to(stage, far, SOCK_DGRAM);
}

static long other_localhost(struct stage *stage)
{
	raise_loopback(stage);

	struct endpoint server = listen_at(stage, endpoint("127.0.0.1", 8080));
	stage_descend(stage);
	if (stage->walled) {
		STEP(stage, "creating a network namespace", unshare(CLONE_NEWNET));
		raise_loopback(stage);
	}
	return connect_to(stage, server, SOCK_STREAM);
}

const struct lab network_labs[] = {
	{
		.name = "low-port",
		.title = "Serve on port 80",
		.setup =
			"The child holds no capabilities, and binds port 80 on loopback. The lab needs the kernel's usual ip_unprivileged_port_start, which Docker sets to 0.",
		.operation = "bind(127.0.0.1 port 80)",
		.outcome = "EACCES",
		.decoys = "EADDRNOTAVAIL EPERM",
		.cause = "port-privileged",
		.repair = "Bind a high port, of the kernel's choosing.",
		.moral =
			"The border is a sysctl of each network namespace, and the key to it is CAP_NET_BIND_SERVICE. Neither is uid 0.",
		.play = low_port,
	},
	{
		.name = "landlock-bind",
		.title = "Serve on any port at all",
		.setup =
			"The child enters a Landlock domain that allows binding TCP port 8080. It binds port 0, which leaves the choice to the kernel.",
		.operation = "bind(127.0.0.1 port 0)",
		.outcome = "EACCES",
		.decoys = "EADDRINUSE EPERM",
		.cause = "landlock-net",
		.repair = "Add a rule for port 0.",
		.moral =
			"It is the errno of a privileged port, and CAP_NET_BIND_SERVICE would not help. Look at the number before granting anything.",
		.play = landlock_bind,
	},
	{
		.name = "landlock-connect",
		.title = "Connect to your own server",
		.setup =
			"The child listens on a high port on loopback. Then it enters a Landlock domain that allows TCP connections to port 443 only.",
		.operation = "connect(127.0.0.1 port PORT)",
		.outcome = "EACCES",
		.decoys = "ECONNREFUSED EPERM ETIMEDOUT",
		.cause = "landlock-net",
		.repair = "Put the rule on the server's port.",
		.moral =
			"No packet was sent, so tcpdump and the firewall's counters show nothing. Landlock knows ports, and not addresses.",
		.play = landlock_connect,
	},
	{
		.name = "abstract-socket",
		.title = "Reach a socket that has no file",
		.setup =
			"The child listens on an abstract Unix socket, as X11 does. Then it enters a Landlock domain that is scoped for such sockets.",
		.operation = "connect(@NAME)",
		.outcome = "EPERM",
		.decoys = "EACCES ECONNREFUSED ENOENT",
		.cause = "landlock-net",
		.repair = "Start the server inside the domain.",
		.moral =
			"An abstract socket has no mode, and no mount hides it. It takes a network namespace or a security module to keep it out of reach.",
		.play = abstract_socket,
	},
	{
		.name = "loopback-down",
		.title = "localhost in a new network namespace",
		.setup =
			"The child creates a network namespace, and listens there on every address, at port 8080. That works.",
		.operation = "connect(127.0.0.1 port 8080)",
		.outcome = "ENETUNREACH",
		.decoys = "ECONNREFUSED ETIMEDOUT",
		.cause = "loopback-down",
		.repair = "Bring lo up first.",
		.moral =
			"A new network namespace has a loopback link, and it is down. A bind that works says nothing about a connect.",
		.namespaces = CLONE_NEWUSER | CLONE_NEWNET,
		.play = loopback_down,
	},
	{
		.name = "no-route",
		.title = "Look for the way out",
		.setup =
			"The child creates a network namespace, and brings loopback up. It aims a UDP socket at a distant address, which sends nothing.",
		.operation = "connect(192.0.2.1 port 4000)",
		.outcome = "ENETUNREACH",
		.decoys = "ECONNREFUSED EPERM ETIMEDOUT",
		.cause = "no-route",
		.repair = "Add a default route.",
		.moral =
			"No packet was sent, so this answer comes from the routing table; a firewall that drops makes a TCP connect wait. A route alone does not show that anyone answers.",
		.namespaces = CLONE_NEWUSER | CLONE_NEWNET,
		.play = no_route,
	},
	{
		.name = "other-localhost",
		.title = "The server is up, on localhost",
		.setup =
			"A parent listens on 127.0.0.1 port 8080. Its child moves to a network namespace of its own, as a container does, and brings loopback up.",
		.operation = "connect(127.0.0.1 port 8080)",
		.outcome = "ECONNREFUSED",
		.decoys = "ENETUNREACH ETIMEDOUT",
		.cause = "netns-isolated",
		.repair = "Keep the client in the server's network namespace.",
		.moral = "Each network namespace has a localhost of its own.",
		.namespaces = CLONE_NEWUSER | CLONE_NEWNET,
		.play = other_localhost,
	},
	{ 0 },
};
