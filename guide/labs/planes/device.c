// SPDX-License-Identifier: 0BSD
/* Labs of the device plane. Each builds a dev folder as a sandbox would, in its own folder. */
#include <limits.h>
#include <linux/random.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/mount.h>
#include <sys/stat.h>

#include "base/alloc.h"
#include "guide/labs/stage.h"

/* A link stands in for the bind mount of a real sandbox, which would take a namespace. */
static void pass_in(struct stage *stage, const char *device)
{
	STEP(stage, "making a link", symlink(device, device + 1));
}

/* By its whole path, since a device is known by the /dev/ in its name. */
static long open_inside(struct stage *stage, const char *device)
{
	char root[PATH_MAX];

	STEP(stage, "reading its folder's name", getcwd(root, sizeof(root)) ? 0 : -1);

	auto_free char *path = xasprintf("%s%s", root, device);
	return open(path, O_RDONLY);
}

static long missing_node(struct stage *stage)
{
	stage_folder(stage, "dev");
	if (!stage->walled)
		pass_in(stage, "/dev/urandom");
	return open_inside(stage, "/dev/urandom");
}

static long not_a_node(struct stage *stage)
{
	int entropy;

	stage_folder(stage, "dev");
	if (stage->walled)
		stage_file(stage, "dev/urandom", 0666, "");
	else
		pass_in(stage, "/dev/urandom");
	return ioctl((int)STEP(stage, "opening the device", open_inside(stage, "/dev/urandom")),
		     RNDGETENTCNT, &entropy);
}

static long no_driver(struct stage *stage)
{
	stage_folder(stage, "dev");
	/* Since Linux 5.8 anyone may make 0:0, which overlayfs uses as a whiteout. */
	if (stage->walled)
		STEP(stage, "making the node 0:0", mknod("dev/zero", S_IFCHR | 0600, 0));
	else
		pass_in(stage, "/dev/zero");
	return open_inside(stage, "/dev/zero");
}

static long no_terminal(struct stage *stage)
{
	if (!stage->walled) {
		int master = (int)STEP(stage, "opening a pty", posix_openpt(O_RDWR | O_NOCTTY));

		STEP(stage, "unlocking the pty", unlockpt(master));

		int terminal = (int)STEP(stage, "opening the pty's terminal",
					 ioctl(master, TIOCGPTPEER, O_RDWR | O_NOCTTY));
		STEP(stage, "taking the terminal", ioctl(terminal, TIOCSCTTY, 0));
	}
	return open("/dev/tty", O_RDWR);
}

static long nodev_mount(struct stage *stage)
{
	stage_folder(stage, "dev");
	stage_file(stage, "dev/null", 0600, "");
	STEP(stage, "making a bind mount", mount("/dev/null", "dev/null", NULL, MS_BIND, NULL));
	stage_remount(stage, "dev/null", stage->walled ? MS_NODEV : 0);
	return open_inside(stage, "/dev/null");
}

const struct lab device_labs[] = {
	{
		.name = "missing-node",
		.title = "Ask a bare root for random bytes",
		.setup =
			"The child builds a root with an empty dev folder. The kernel's random driver is there, as always.",
		.operation = "open(\"ROOT/dev/urandom\", O_RDONLY)",
		.outcome = "ENOENT",
		.decoys = "ENODEV ENXIO",
		.cause = "device-absent",
		.repair = "Pass the real node in.",
		.moral =
			"A driver belongs to the kernel, and a node to each /dev. A missing /dev/kvm or /dev/fuse in a container is the same wall.",
		.play = missing_node,
	},
	{
		.name = "not-a-node",
		.title = "A device that opens, and is none",
		.setup =
			"The child builds a root whose dev/urandom is an empty file, as a careless copy leaves it. The open works. Then it asks the driver a question.",
		.operation = "ioctl(\"ROOT/dev/urandom\", RNDGETENTCNT)",
		.outcome = "ENOTTY",
		.decoys = "EINVAL ENODEV",
		.cause = "device-not-a-node",
		.repair = "Pass the real node in.",
		.moral =
			"An open that works does not show that a device does. Stages are separate claims, so try the last one.",
		.play = not_a_node,
	},
	{
		.name = "no-driver",
		.title = "Make a node without privilege",
		.setup =
			"The child, with no capabilities, makes a character device with the number 0:0, and calls it dev/zero. The mknod works.",
		.operation = "open(\"ROOT/dev/zero\", O_RDONLY)",
		.outcome = "ENXIO",
		.decoys = "EACCES EPERM",
		.cause = "device-no-driver",
		.repair = "Pass the real node in, whose number is 1:5.",
		.moral =
			"A node is only a number, and its name means nothing. Anyone may make 0:0, so it is no test of whether mknod is allowed.",
		.play = no_driver,
	},
	{
		.name = "no-terminal",
		.title = "Ask for a password in a new session",
		.setup =
			"The child has called setsid(), as sandboxes and services do. /dev/tty is there, with mode 0666.",
		.operation = "open(\"/dev/tty\", O_RDWR)",
		.outcome = "ENXIO",
		.decoys = "EACCES ENOTTY",
		.cause = "no-controlling-terminal",
		.repair = "Give the session a pty of its own, as docker run -t does.",
		.moral =
			"/dev/tty means \"my session's terminal\". Node, mode and driver can all be right, with nothing behind them.",
		.play = no_terminal,
	},
	{
		.name = "nodev-mount",
		.title = "The real /dev/null, bound nodev",
		.setup =
			"The child is root of a user namespace. It binds the real /dev/null, with mode 0666, into its root, and remounts that nodev.",
		.operation = "open(\"ROOT/dev/null\", O_RDONLY)",
		.outcome = "EACCES",
		.decoys = "ENODEV EPERM",
		.cause = "mount-nodev",
		.repair = "Bind it without nodev, as bwrap --dev-bind does.",
		.moral =
			"nodev answers as a mode would, and ls shows nothing wrong. A device cgroup answers EPERM instead.",
		.namespaces = CLONE_NEWUSER | CLONE_NEWNS,
		.play = nodev_mount,
	},
	{ 0 },
};
