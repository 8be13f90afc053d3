// SPDX-License-Identifier: 0BSD
/* Labs of the identity plane. */
#include <linux/capability.h>
#include <netinet/in.h>
#include <sys/mount.h>

#include "base/file.h"
#include "guide/labs/stage.h"

static long give_away(struct stage *stage)
{
	stage_file(stage, "data", 0600, "");
	return chown("data", stage->walled ? (uid_t)!geteuid() : geteuid(), -1);
}

static long raw_socket(struct stage *stage)
{
	return stage->walled ? socket(AF_INET, SOCK_RAW, IPPROTO_ICMP)
			     : socket(AF_INET, SOCK_DGRAM, 0);
}

static long take_back(struct stage *stage)
{
	return stage_set_caps(stage->walled ? CAP_BIT(CAP_KILL) : 0);
}

static long root_cannot_mount(struct stage *stage)
{
	stage_folder(stage, "volume");
	STEP(stage, "dropping capabilities",
	     stage_set_caps(CAP_BIT(CAP_CHOWN) | CAP_BIT(CAP_DAC_OVERRIDE) |
			    (stage->walled ? 0 : CAP_BIT(CAP_SYS_ADMIN))));
	return mount("lab", "volume", "tmpfs", 0, NULL);
}

static long foreign_hostname(struct stage *stage)
{
	if (!stage->walled)
		STEP(stage, "creating a UTS namespace", unshare(CLONE_NEWUTS));
	return sethostname("lab", 3);
}

static long unmapped_owner(struct stage *stage)
{
	stage_file(stage, "data", 0600, "");
	return chown("data", stage->walled ? 1000 : 0, -1);
}

static long namespace_count(struct stage *stage)
{
	STEP(stage, "setting a sysctl of its own user namespace",
	     file_write_line(AT_FDCWD, "/proc/sys/user/max_net_namespaces",
			     stage->walled ? "0" : "10"));
	return unshare(CLONE_NEWNET);
}

const struct lab identity_labs[] = {
	{
		.name = "give-away",
		.title = "Give your own file to another user",
		.setup =
			"The child makes a file, and so owns it. It holds no capabilities, whatever its uid. Then it hands the file to another user, as tar does when it unpacks.",
		.operation = "chown(\"data\", ANOTHER_UID, -1)",
		.outcome = "EPERM",
		.decoys = "EACCES EINVAL",
		.cause = "cap-missing",
		.repair = "Keep the owner as it is, as tar --no-same-owner does.",
		.moral =
			"Changing an owner takes CAP_CHOWN. Neither owning the file nor being uid 0 stands in for it.",
		.play = give_away,
	},
	{
		.name = "raw-socket",
		.title = "Open the socket that an old ping wants",
		.setup =
			"The child holds no capabilities, and asks for a raw ICMP socket. It sends nothing.",
		.operation = "socket(AF_INET, SOCK_RAW, IPPROTO_ICMP)",
		.outcome = "EPERM",
		.decoys = "EACCES EPROTONOSUPPORT",
		.cause = "cap-missing",
		.repair = "Ask for a UDP socket, as traceroute does.",
		.moral =
			"It looks like the network, and is identity: no firewall or route was consulted. Often the program can do without the capability.",
		.play = raw_socket,
	},
	{
		.name = "take-back",
		.title = "Take back a dropped capability",
		.setup = "The child empties its capability sets, and then asks for CAP_KILL.",
		.operation = "capset(CAP_KILL)",
		.outcome = "EPERM",
		.decoys = "EACCES EINVAL",
		.cause = "cap-missing",
		.repair = "Ask for no more than is still permitted.",
		.moral =
			"capset can only shrink the permitted set. It grows at an exec, within what the starter left in the bounding and inheritable sets, or inside a new user namespace.",
		.play = take_back,
	},
	{
		.name = "root-cannot-mount",
		.title = "Be root, and mount",
		.setup =
			"The child is uid 0 with mounts of its own. Like a container, it keeps CAP_CHOWN and CAP_DAC_OVERRIDE, and drops the rest.",
		.operation = "mount(\"lab\", \"volume\", \"tmpfs\")",
		.outcome = "EPERM",
		.decoys = "EACCES ENODEV",
		.cause = "cap-missing",
		.repair = "Keep CAP_SYS_ADMIN too.",
		.moral =
			"mount asks for a capability, and not for uid 0. That is why sudo changes nothing in a container.",
		.namespaces = CLONE_NEWUSER | CLONE_NEWNS,
		.play = root_cannot_mount,
	},
	{
		.name = "foreign-hostname",
		.title = "Hold every capability, and set the host name",
		.setup =
			"The child is root of a new user namespace, with every capability. It shares all its other namespaces with heptad.",
		.operation = "sethostname(\"lab\")",
		.outcome = "EPERM",
		.decoys = "EINVAL EROFS",
		.cause = "cap-foreign-userns",
		.repair = "Create a UTS namespace first, which the new user namespace then owns.",
		.moral =
			"A capability counts only over what its user namespace owns. Adding more of them cannot help.",
		.namespaces = CLONE_NEWUSER,
		.play = foreign_hostname,
	},
	{
		.name = "unmapped-owner",
		.title = "Unpack a file for uid 1000, rootless",
		.setup =
			"The child is root of a new user namespace that maps one id, with every capability. It gives its own file to uid 1000.",
		.operation = "chown(\"data\", 1000, -1)",
		.outcome = "EINVAL",
		.decoys = "EACCES EPERM",
		.cause = "id-unmapped",
		.repair = "Name an id that is in the map: here, only 0.",
		.moral =
			"An id outside the map does not exist, so the argument is invalid rather than forbidden. Rootless runtimes need ranges from /etc/subuid.",
		.namespaces = CLONE_NEWUSER,
		.play = unmapped_owner,
	},
	{
		.name = "namespace-count",
		.title = "Create one namespace too many",
		.setup =
			"The child is root of a new user namespace, and sets user.max_net_namespaces to 0 there.",
		.operation = "unshare(CLONE_NEWNET)",
		.outcome = "ENOSPC",
		.decoys = "EAGAIN EPERM",
		.cause = "namespace-limit",
		.repair = "Set the limit to 10.",
		.moral =
			"\"No space left on device\" from unshare or clone has nothing to do with a disk.",
		.namespaces = CLONE_NEWUSER,
		.play = namespace_count,
	},
	{ 0 },
};
