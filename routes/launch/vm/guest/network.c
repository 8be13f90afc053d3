// SPDX-License-Identifier: 0BSD
/* The guest's network. */
#include "routes/launch/vm/guest/network.h"

#include <arpa/inet.h>
#include <net/route.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mount.h>

#include "base/file.h"
#include "probes/net.h"
#include "routes/launch/vm/machine.h"

#define HOST_NAME "localhost"
#define RESOLVER_FILE "/dev/shm/resolv.conf"

int network_prepare(struct error *err)
{
	if (sethostname(HOST_NAME, strlen(HOST_NAME)) < 0 || net_loopback_up() < 0)
		return error_set(err, errno, "cannot bring loopback up");
	return 0;
}

static struct sockaddr address(const char *text)
{
	union {
		struct sockaddr_in in;
		struct sockaddr any;
	} both = { .in = { .sin_family = AF_INET, .sin_addr.s_addr = inet_addr(text) } };

	return both.any;
}

/* The host's may name a stub on its own loopback, or be a link to a folder that is not shared.
 * move_mount() covers the link itself, where mount() would follow it. */
static int cover_resolver(struct error *err)
{
	static const char text[] = "nameserver " MACHINE_RESOLVER "\n";

	if (file_save(RESOLVER_FILE, text, strlen(text), 0444, err) < 0)
		return -1;

	auto_close int file =
		open_tree(AT_FDCWD, RESOLVER_FILE, OPEN_TREE_CLONE | OPEN_TREE_CLOEXEC);
	struct mount_attr read_only = { .attr_set = MOUNT_ATTR_RDONLY };
	if (mount_setattr(file, "", AT_EMPTY_PATH, &read_only, sizeof(read_only)) < 0 ||
	    (move_mount(file, "", AT_FDCWD, "/etc/resolv.conf", MOVE_MOUNT_F_EMPTY_PATH) < 0 &&
	     errno != ENOENT))
		return error_set(err, errno, "cannot cover /etc/resolv.conf");
	unlink(RESOLVER_FILE);
	return 0;
}

int network_connect(struct error *err)
{
	struct ifreq own = { .ifr_name = "eth0", .ifr_addr = address(MACHINE_ADDRESS) };
	struct ifreq mask = { .ifr_name = "eth0", .ifr_netmask = address("255.255.255.0") };
	struct ifreq up = { .ifr_name = "eth0", .ifr_flags = IFF_UP };
	struct rtentry way_out = { .rt_dst = address("0.0.0.0"),
				   .rt_genmask = address("0.0.0.0"),
				   .rt_gateway = address(MACHINE_GATEWAY),
				   .rt_flags = RTF_UP | RTF_GATEWAY };
	auto_close int fd = socket(AF_INET, SOCK_DGRAM | SOCK_CLOEXEC, 0);

	if (ioctl(fd, SIOCSIFADDR, &own) < 0 || ioctl(fd, SIOCSIFNETMASK, &mask) < 0 ||
	    ioctl(fd, SIOCSIFFLAGS, &up) < 0 || ioctl(fd, SIOCADDRT, &way_out) < 0)
		return error_set(err, errno, "cannot configure eth0");
	return cover_resolver(err);
}
