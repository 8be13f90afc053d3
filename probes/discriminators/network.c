// SPDX-License-Identifier: 0BSD
/* The network plane. Everything is read from the kernel's tables; nothing is sent. */
#include <dirent.h>
#include <inttypes.h>
#include <linux/capability.h>
#include <stdio.h>
#include <string.h>

#include "base/alloc.h"
#include "base/file.h"
#include "base/names.h"
#include "base/text.h"
#include "probes/discriminators/discriminator.h"
#include "probes/discriminators/network.h"

enum { DNS_PORT = 53, TCP_LISTENING = 0x0a, MOST_NAMESPACES = 512, MOST_ANCESTORS = 32 };

static bool reaches_out(const struct scene *scene)
{
	return scene->address.port >= 0 && scene->effect != EFFECT_BIND;
}

static bool is_lookup(const struct scene *scene)
{
	return reaches_out(scene) ? scene->address.port == DNS_PORT && !scene->reported
				  : scene_is(scene, "connect") && scene->attempt.name;
}

/* On the way to a resolver, a wall matters only if no other resolver is the better remedy. */
static enum wall firmness(const struct scene *scene)
{
	return is_lookup(scene) ? WALL_INDICATED : WALL_MEASURED;
}

/* The first port on which a socket waits in a table of /proc/PID/net, or 0. Only `port` counts,
 * unless that is 0. */
static int table_port(int pid_dir, const char *table, int port)
{
	auto_strbuf struct strbuf text = { 0 };
	unsigned local, state;

	if (file_read(pid_dir, table, 16 * MIB, &text, NULL) < 0)
		return 0;
	for (char *rest = text.data, *line; (line = strsep(&rest, "\n"));)
		if (sscanf(line, "%*d: %*[0-9A-F]:%x %*s %x", &local, &state) == 2 &&
		    (!port || local == (unsigned)port) &&
		    (state == TCP_LISTENING || text_starts(table, "net/udp")))
			return (int)local;
	return 0;
}

static bool table_has(int pid_dir, const char *table, int port)
{
	return port > 0 && table_port(pid_dir, table, port);
}

static bool has_listener(const struct scene *scene, int pid_dir)
{
	bool udp = scene->attempt.socket_type == SOCK_DGRAM;
	auto_strbuf struct strbuf text = { 0 };

	if (scene->address.port >= 0)
		return table_has(pid_dir, udp ? "net/udp" : "net/tcp", scene->address.port) ||
		       table_has(pid_dir, udp ? "net/udp6" : "net/tcp6", scene->address.port);

	auto_free char *name = xasprintf(" %s", scene->address.host);
	const char *found = file_read(pid_dir, "net/unix", 16 * MIB, &text, NULL) < 0
				    ? NULL
				    : strstr(text.data, name);
	return found && strchr("\n@", found[strlen(name)]);
}

static void port_privileged(const struct scene *scene, struct verdict *out)
{
	static const char name[] = "net.ipv4.ip_unprivileged_port_start";
	const struct actor *actor = &scene->actor;
	int port = scene->address.port;

	if (scene->effect != EFFECT_BIND || port <= 0)
		return;

	int64_t start = actor_sysctl(actor, name, 1024);
	if (port >= start) {
		verdict_absent(out, "%s = %" PRId64, name, start);
	} else if (actor_has(actor, CAP_NET_BIND_SERVICE) &&
		   !actor_is_guest_in(actor, NAMESPACE_NET)) {
		verdict_absent(out, "CAP_NET_BIND_SERVICE is held");
	} else {
		verdict_set(out, WALL_MEASURED, EACCES,
			    "port %d is below %s = %" PRId64
			    ", and CAP_NET_BIND_SERVICE is not held over this network",
			    port, name, start);
		verdict_sysctl(out, name, start, port);
		verdict_address(out, scene);
	}
}

static void loopback_down(const struct scene *scene, struct verdict *out)
{
	int errnum = scene->attempt.errnum;
	bool fits = errnum == EADDRNOTAVAIL || errnum == ETIMEDOUT || (!errnum && scene->reported);

	if (!scene->net.to_loopback || (scene->effect == EFFECT_BIND && !fits))
		return;
	if (!scene->net.known)
		verdict_unknown(out, "the links of its network namespace cannot be read");
	else if (scene->net.loopback_up)
		verdict_absent(out, "lo is up");
	else
		verdict_set(out, firmness(scene), fits ? errnum : ENETUNREACH,
			    "lo is down in this network namespace");
	verdict_address(out, scene);
}

static void no_route(const struct scene *scene, struct verdict *out)
{
	const struct net_route *route = &scene->net.route;
	const char *host = scene->address.host;
	/* Without any IPv6 address to send from, the kernel says so before it looks for a route. */
	int errnum = scene->attempt.errnum == EADDRNOTAVAIL && strchr(host, ':') ? EADDRNOTAVAIL
										 : route->errnum;

	if (!reaches_out(scene) || scene->net.to_loopback)
		return;
	if (!scene->net.known || route->kind == NET_ROUTE_UNKNOWN)
		verdict_set(out, WALL_SUSPECTED,
			    scene->attempt.errnum == EHOSTUNREACH ? EHOSTUNREACH : ENETUNREACH,
			    "the routes of its network namespace cannot be read");
	else if (!route->errnum)
		verdict_absent(out, "there is a route to %s", host);
	else if (route->kind == NET_ROUTE_NONE)
		verdict_set(out, firmness(scene), errnum, "the routing table has no route to %s",
			    host);
	else
		verdict_set(out, firmness(scene), errnum, "the route to %s is of type %s", host,
			    net_route_kind_name(route->kind));
	if (scene->net.known && route->errnum && !scene->net.other_links)
		strlist_add(&out->evidence, "this network namespace has no link but loopback");
	verdict_address(out, scene);
}

/* A dropped TCP packet is only ever noticed as silence, but other senders get EPERM at once. */
static bool is_datagram_refused(const struct scene *scene)
{
	return scene->attempt.errnum == EPERM && scene->effect != EFFECT_CONNECT;
}

static void firewall(const struct scene *scene, struct verdict *out)
{
	const struct nft_outcome *rules = &scene->net.firewall;
	int errnum = scene->attempt.errnum;
	bool unanswered = errnum == ETIMEDOUT || errnum == ECONNREFUSED || errnum == EHOSTUNREACH ||
			  errnum == ENETUNREACH || errnum == ECONNRESET ||
			  (errnum == EACCES && scene->aftermath) || (!errnum && scene->reported);
	bool has_route = scene->net.known && scene->net.route.kind != NET_ROUTE_UNKNOWN;
	bool fits = !scene->net.route.errnum && (unanswered || is_datagram_refused(scene));

	if (!reaches_out(scene)) {
		if (scene->reported && scene->effect == EFFECT_CONNECT && errnum == ETIMEDOUT &&
		    !is_lookup(scene))
			verdict_set(out, WALL_SUSPECTED, errnum,
				    "a rule that drops packets shows as a timeout");
		if (scene->reported && scene->effect == EFFECT_SEND && !scene->attempt.netlink)
			verdict_set(
				out, WALL_SUSPECTED, EPERM,
				"a rule that drops an outgoing datagram gives its sender EPERM");
		return;
	}
	verdict_address(out, scene);
	if (rules->fate == NFT_FATE_STOPS)
		verdict_set(out, WALL_MEASURED, fits ? errnum : ETIMEDOUT,
			    "by the nftables rules in force, %s", rules->reason);
	else if (rules->fate == NFT_FATE_MAY_STOP && fits)
		verdict_set(out, WALL_INDICATED, errnum,
			    "as far as the nftables rules can be evaluated, %s", rules->reason);
	else if (fits && is_datagram_refused(scene) && !rules->fate)
		verdict_set(
			out, WALL_INDICATED, errnum,
			"sending a datagram gets EPERM when a rule drops it; the rules cannot be read without CAP_NET_ADMIN");
	else if (fits && scene->net.to_loopback && scene->net.loopback_up && errnum != ECONNRESET &&
		 (!rules->fate || scene->reported) && !scene->port_guessed &&
		 scene->attempt.socket_type == SOCK_STREAM && has_listener(scene, scene->actor.dir))
		verdict_set(
			out, WALL_SUSPECTED, errnum,
			"something listens on that port here, yet the connection did not reach it");
	else if (fits && !rules->fate && has_route && !scene->net.to_loopback &&
		 errnum != ECONNREFUSED && errnum != ECONNRESET)
		verdict_set(
			out, WALL_SUSPECTED, errnum,
			"there is a route, and no answer came; the rules cannot be read without CAP_NET_ADMIN");
	else if (rules->fate == NFT_FATE_PASSES)
		verdict_absent(out, "the nftables rules of this network namespace let it pass");
	else if (fits)
		verdict_unknown(out, "the rules cannot be read without CAP_NET_ADMIN");
}

static void cgroup_bpf_net(const struct scene *scene, struct verdict *out)
{
	const struct attempt *attempt = &scene->attempt;
	bool makes_socket = scene_is(scene, "socket") &&
			    (attempt->args[0] == AF_INET || attempt->args[0] == AF_INET6);
	bool addresses = scene->effect == EFFECT_BIND || scene->effect == EFFECT_CONNECT;

	if (attempt->errnum != EPERM || scene->aftermath || attempt->netlink)
		return;
	if (makes_socket ||
	    (addresses && (scene->address.port >= 0 || (scene->reported && !attempt->address_len))))
		verdict_set(
			out, scene->reported ? WALL_SUSPECTED : WALL_DEDUCED, EPERM,
			"apart from a filter, only a cgroup's BPF program answers %s with EPERM",
			attempt->call);
	else if (reaches_out(scene))
		verdict_set(out, WALL_SUSPECTED, EPERM,
			    "a cgroup's BPF program can refuse an outgoing datagram with EPERM");
	verdict_address(out, scene);
}

static void dns_unconfigured(const struct scene *scene, struct verdict *out)
{
	auto_net_resolver struct net_resolver resolver = { 0 };
	struct attempt query = { .socket_type = SOCK_DGRAM };
	struct netview view;

	if (!is_lookup(scene))
		return;
	net_resolver_read(scene->actor.root, &resolver, NULL);

	const char *server = reaches_out(scene)		  ? scene->address.host
			     : resolver.nameservers.count ? resolver.nameservers.items[0]
							  : "127.0.0.1";
	query.address_len = net_address_parse(server, DNS_PORT, &query.address);
	netview_read(&scene->actor, &query, &view);
	if (view.to_loopback && scene->actor.dir >= 0 &&
	    !table_has(scene->actor.dir, "net/udp", DNS_PORT) &&
	    !table_has(scene->actor.dir, "net/udp6", DNS_PORT))
		verdict_set(
			out, WALL_MEASURED, 0,
			"the resolver is %s, and nothing listens on port 53 in this network namespace",
			server);
	else if (view.route.errnum)
		verdict_set(out, WALL_INDICATED, 0,
			    "the resolver %s cannot be reached from this network namespace",
			    server);
	else if (!scene->reported)
		verdict_set(out, WALL_SUSPECTED, 0, "the resolver %s gave no answer (%s)", server,
			    errno_name(scene->attempt.errnum));
	else
		verdict_absent(out, "the resolver %s is configured, and has a route or a listener",
			       server);
	if (!resolver.nameservers.count)
		strlist_add(&out->evidence, "/etc/resolv.conf names no nameserver");
	verdict_detail(out, DETAIL_PATH, "/etc/resolv.conf");
	verdict_detail(out, DETAIL_ADDRESS, "%s", server);
}

/* Each network namespace has its own inode for its tables, and anyone may stat them. */
static ino_t network_of(int pid_dir)
{
	struct stat table;

	return fstatat(pid_dir, "net/unix", &table, 0) < 0 ? 0 : table.st_ino;
}

/* A process that can see the listener, from among the actor's ancestors; or 0. Each read of a TCP
 * table walks the whole machine's hash of connections, so none is read twice. */
static pid_t ancestor_with_listener(const struct scene *scene)
{
	ino_t last = network_of(scene->actor.dir);
	pid_t pid = scene->actor.status.ppid;

	for (int i = 0; i < MOST_ANCESTORS && pid > 0; i++) {
		auto_close int dir = pid_dir_open(pid, NULL);
		auto_status struct status status = { 0 };

		if (status_read(dir, &status, NULL) < 0)
			break;
		ino_t network = network_of(dir);
		if (network != last && has_listener(scene, dir))
			return pid;
		last = network;
		pid = status.ppid;
	}
	return 0;
}

static int listening_port(int pid_dir)
{
	int port = table_port(pid_dir, "net/tcp", 0);

	return port ? port : table_port(pid_dir, "net/tcp6", 0);
}

int network_likeliest_port(const struct actor *actor)
{
	auto_close int init = pid_dir_open(1, NULL);
	ino_t first = network_of(init);
	ino_t own = network_of(actor->dir), network = own;
	pid_t pid = actor->status.ppid;
	int port = listening_port(actor->dir);

	for (int i = 0; !port && network == own && i < MOST_ANCESTORS && pid > 0; i++) {
		auto_close int dir = pid_dir_open(pid, NULL);
		auto_status struct status status = { 0 };

		if (status_read(dir, &status, NULL) < 0)
			break;
		network = network_of(dir);
		/* The machine's own network nearly always has some listener, which says nothing. */
		if (network != own && network != first)
			port = listening_port(dir);
		pid = status.ppid;
	}
	return port;
}

/* A process that can see the listener, from among all processes. `count` is how many network
 * namespaces are in sight. */
static pid_t stranger_with_listener(const struct scene *scene, size_t *count)
{
	DIR *proc = opendir("/proc");
	ino_t seen[MOST_NAMESPACES], own = network_of(scene->actor.dir);
	uint64_t pid = 0;
	bool found = false;

	*count = 0;
	for (struct dirent *entry;
	     proc && !found && *count < MOST_NAMESPACES && (entry = readdir(proc));) {
		auto_close int dir =
			text_to_u64(entry->d_name, &pid) ? pid_dir_open((pid_t)pid, NULL) : -1;
		ino_t network = network_of(dir);
		size_t at = 0;

		while (at < *count && seen[at] != network)
			at++;
		if (network && at == *count) {
			seen[(*count)++] = network;
			found = network != own && has_listener(scene, dir);
		}
	}
	if (proc)
		closedir(proc);
	return found ? (pid_t)pid : 0;
}

static void netns_isolated(const struct scene *scene, struct verdict *out)
{
	const uint64_t initial_pid_namespace = 0xEFFFFFFCU;
	size_t visible;
	pid_t pid;

	if (scene->effect == EFFECT_BIND || is_lookup(scene) ||
	    !(scene->address.host[0] == '@' || (scene->net.to_loopback && scene->address.port > 0)))
		return;
	verdict_address(out, scene);
	if (has_listener(scene, scene->actor.dir))
		verdict_absent(out, "something listens there in its own network namespace");
	else if ((pid = ancestor_with_listener(scene)))
		verdict_set(
			out, WALL_MEASURED, ECONNREFUSED,
			"nothing listens there in this network namespace, and something does in that of its ancestor, pid %d",
			pid);
	else if ((pid = stranger_with_listener(scene, &visible)))
		verdict_set(
			out, WALL_SUSPECTED, ECONNREFUSED,
			"nothing listens there in this network namespace, and something does in that of pid %d",
			pid);
	else if (visible <= 1 &&
		 scene->actor.namespaces[NAMESPACE_PID].inode != initial_pid_namespace)
		verdict_unknown(
			out,
			"nothing listens there in this network namespace, and no other is in sight");
	else
		verdict_absent(out, "nothing listens there in any network namespace in sight");
}

const struct discriminator network_discriminators[] = {
	{ .name = "port-privileged", .ask = port_privileged },
	{ .name = "loopback-down", .ask = loopback_down },
	{ .name = "no-route", .ask = no_route },
	{ .name = "firewall", .ask = firewall },
	{ .name = "cgroup-bpf-net", .ask = cgroup_bpf_net },
	{ .name = "dns-unconfigured", .ask = dns_unconfigured },
	{ .name = "netns-isolated", .ask = netns_isolated },
	{ 0 },
};
