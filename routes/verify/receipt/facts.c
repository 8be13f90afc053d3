// SPDX-License-Identifier: 0BSD
/* What a process reads of its own confinement. */
#include "routes/verify/receipt/facts.h"

#include <stdio.h>
#include <string.h>
#include <sys/param.h>

#include "base/alloc.h"
#include "base/file.h"
#include "base/redact.h"
#include "base/text.h"
#include "probes/discriminators/actor.h"
#include "probes/net.h"

struct range {
	const char *network;
	int prefix_len;
};

void reading_set(struct reading *reading, enum bearing bearing, const char *format, ...)
{
	va_list args;

	reading->bearing = bearing;
	va_start(args, format);
	vsnprintf(reading->text, sizeof(reading->text), format, args);
	va_end(args);
}

static void read_secrets(struct facts *out)
{
	auto_strbuf struct strbuf names = { 0 };

	for (char **entry = environ; entry && *entry; entry++) {
		auto_free char *name = xstrndup(*entry, strcspn(*entry, "="));
		auto_free char *masked = redact_text(*entry);

		if (!text_among(name, "PATH HOME PWD OLDPWD TMPDIR") &&
		    (redact_name_is_secret(name) || !text_equal(masked, *entry)))
			strbuf_join(&names, " ", name);
	}
	text_copy(out->secrets, sizeof(out->secrets), strbuf_text(&names));
	out->secrets_cut = names.len >= sizeof(out->secrets);
}

static void find_scratch(struct facts *out)
{
	const char *const folders[] = { getenv("TMPDIR"), "/tmp", "/dev/shm", getenv("HOME"), "." };

	for (size_t i = 0; i < ARRAY_LEN(folders) && !*out->scratch; i++)
		if (folders[i] && strlen(folders[i]) < sizeof(out->scratch) &&
		    access(folders[i], W_OK | X_OK) == 0)
			text_copy(out->scratch, sizeof(out->scratch), folders[i]);
}

static void read_ranges(const struct range *ranges, struct reading *out)
{
	auto_strbuf struct strbuf names = { 0 };
	struct net_route route;
	struct error err;

	for (; ranges->network; ranges++) {
		auto_free char *name = xasprintf("%s/%d", ranges->network, ranges->prefix_len);

		if (net_range_route(ranges->network, ranges->prefix_len, &route, &err) < 0)
			return reading_set(out, BEARING_UNKNOWN, "%s", err.text);
		if (route.kind == NET_ROUTE_FOUND)
			return reading_set(out, BEARING_BROKEN,
					   "the routing table has a route into %s", name);
		strbuf_join(&names, ", ", name);
	}
	reading_set(out, BEARING_HOLDS, "the routing table has no route into %s",
		    strbuf_text(&names));
}

static bool has_local_resolver(void)
{
	auto_strbuf struct strbuf tables = { 0 };

	file_read(AT_FDCWD, "/proc/net/udp", 16 * MIB, &tables, NULL);
	file_read(AT_FDCWD, "/proc/net/udp6", 16 * MIB, &tables, NULL);
	return strstr(strbuf_text(&tables), ":0035 00000000");
}

static void read_resolvers(struct reading *out)
{
	auto_net_resolver struct net_resolver resolver = { 0 };
	struct net_route route;
	struct error err;

	if (has_local_resolver())
		return reading_set(out, BEARING_BROKEN, "something listens on UDP port 53 here");
	net_resolver_read(AT_FDCWD, &resolver, NULL);
	for (size_t i = 0; i < resolver.nameservers.count; i++) {
		const char *server = resolver.nameservers.items[i];

		if (text_starts(server, "127.") || text_equal(server, "::1"))
			continue;
		if (net_range_route(server, strchr(server, ':') ? 128 : 32, &route, &err) < 0)
			return reading_set(out, BEARING_UNKNOWN, "%s", err.text);
		if (route.kind == NET_ROUTE_FOUND)
			return reading_set(out, BEARING_BROKEN,
					   "the routing table has a route to the resolver %s",
					   server);
	}
	reading_set(out, BEARING_HOLDS,
		    "no resolver of /etc/resolv.conf has a route, and none listens here");
}

static void read_network(struct reading out[static REACH_KINDS])
{
	read_ranges((const struct range[]){ { "0.0.0.0", 0 }, { "::", 0 }, { 0 } },
		    &out[REACH_ANYWHERE]);
	read_ranges((const struct range[]){ { "10.0.0.0", 8 },
					    { "172.16.0.0", 12 },
					    { "192.168.0.0", 16 },
					    { "100.64.0.0", 10 },
					    { "fc00::", 7 },
					    { 0 } },
		    &out[REACH_LAN]);
	read_ranges((const struct range[]){ { "169.254.0.0", 16 }, { "fe80::", 10 }, { 0 } },
		    &out[REACH_LINK_LOCAL]);
	read_resolvers(&out[REACH_RESOLVER]);
}

/* Lines are "8:0 1048576" in cgroup v1, and "8:0 rbps=1048576 wbps=1048576 ..." in v2. */
static void read_io(int dir, struct limit_facts *out)
{
	auto_strbuf struct strbuf text = { 0 };
	struct cgroup cgroup;

	if (cgroup_find(dir, "blkio", &cgroup, NULL) < 0)
		return;
	auto_free char *path =
		xasprintf("%s/%s", cgroup.dir,
			  cgroup.version == 1 ? "blkio.throttle.write_bps_device" : "io.max");
	const char *key = cgroup.version == 1 ? " " : "wbps=";
	struct error err;

	out->io_known = file_read(AT_FDCWD, path, MIB, &text, &err) == 0 || err.errnum == ENOENT;
	for (const char *at = strbuf_text(&text); (at = strstr(at, key)); at++)
		out->io_bytes_per_s =
			MAX(out->io_bytes_per_s, strtoull(at + strlen(key), NULL, 10));
}

void facts_read_limits(pid_t pid, struct limit_facts *out)
{
	auto_close int dir = pid_dir_open(pid, NULL);
	struct cgroup_limit limit;

	*out = (struct limit_facts){ 0 };
	for (enum cgroup_resource resource = 0; resource < CGROUP_RESOURCES; resource++) {
		if (cgroup_limit_read(dir, resource, &limit, NULL) < 0)
			continue;
		out->known[resource] = true;
		out->values[resource] = limit.value;
		text_copy(out->files[resource], sizeof(out->files[resource]), limit.file);
	}
	read_io(dir, out);
}

void facts_read(struct facts *out)
{
	AUTO(actor_free) struct actor self = { 0 };

	actor_read(pid_dir_open(0, NULL), &self);
	*out = (struct facts){
		.pid = getpid(),
		.uid = geteuid(),
		.gid = getegid(),
		.no_new_privs = self.status.no_new_privs,
		.filters = self.status.seccomp_mode == 0 ? 0 : self.status.seccomp_filters,
	};
	memcpy(out->caps, self.status.caps, sizeof(out->caps));
	for (enum namespace_kind kind = 0; kind < NAMESPACE_KINDS; kind++)
		out->namespaces[kind] = self.namespaces[kind].inode;
	for (int fd = STDERR_FILENO + 1; fd < FACTS_FDS; fd++)
		out->inherited[fd] = fcntl(fd, F_GETFD) == 0;
	read_secrets(out);
	find_scratch(out);
	read_network(out->reach);
	facts_read_limits(0, &out->limits);
}
