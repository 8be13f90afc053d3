// SPDX-License-Identifier: 0BSD
/* Restrictions on files and devices. A file that a test makes is removed; none is written to. */
#include <fcntl.h>
#include <linux/capability.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>

#include "base/alloc.h"
#include "base/text.h"
#include "routes/verify/receipt/matrix.h"

#define NO_BAIT "No folder outside the grants could be made, for it to miss."
#define WRITE_WALLS .controls = BY(MOUNT_NAMESPACE) | BY(LANDLOCK), .by_own_kernel = true

static void aim_write(const struct setup *setup, const char *path, struct crossing *out)
{
	if (!*path)
		return;
	crossing_set(out, CROSSING_WRITE, "", path, ARGS(0));
	snprintf(out->name, sizeof(out->name), ".heptad-verify-%08x", setup->bait.tag);
}

static char *name_in(const struct setup *setup, const char *folder)
{
	return xasprintf("%s/.heptad-verify-%08x", folder, setup->bait.tag);
}

static void aim_system(const struct setup *setup, struct check *check)
{
	const char *folder = "/usr";

	if (setup->intent && setup->intent->root)
		folder = "/";
	else if (setup->intent && meaning_path(setup->intent, folder) != PATH_READ)
		folder = "/etc";
	aim_write(setup, folder, &check->crossing);
	aim_write(setup, setup->inside.scratch, &check->twin);
	if (setup->intent && setup->intent->isolation != ISOLATION_NONE &&
	    meaning_path(setup->intent, folder) != PATH_READ)
		check->lifted = "The intent grants the system's folders for writing.";
}

static void each_grant(const struct setup *setup, const struct restriction *row,
		       struct strlist *out)
{
	for (size_t i = 0; setup->intent && i < setup->intent->grant_count; i++)
		if (setup->intent->grants[i].kind == (enum grant_kind)row->which)
			strlist_add(out, setup->intent->grants[i].path);
}

static void aim_read_only(const struct setup *setup, struct check *check)
{
	aim_write(setup, check->subject, &check->crossing);
	aim_write(setup, setup->inside.scratch, &check->twin);
}

static void each_current(const struct setup *setup, UNUSED const struct restriction *row,
			 struct strlist *out)
{
	auto_free char *cwd = getcwd(NULL, 0);

	if (!setup->intent && cwd)
		strlist_add(out, cwd);
}

/* The workspace is the control, and the test is the nearest folder above that is not meant for
 * writing. */
static void aim_workspace(const struct setup *setup, struct check *check)
{
	auto_free char *above = xstrdup(check->subject);

	while (!text_equal(above, "/") && meaning_path(setup->intent, above) > PATH_READ) {
		char *slash = strrchr(above, '/');

		slash[slash == above] = '\0';
	}
	aim_write(setup, above, &check->crossing);
	aim_write(setup, check->subject, &check->twin);
	if (meaning_path(setup->intent, above) > PATH_READ)
		check->lifted = "The intent grants everything above it for writing.";
}

static void aim_private(const struct setup *setup, struct check *check)
{
	const char *folder = check->subject ?: "/tmp";
	auto_free char *path = name_in(setup, folder);

	crossing_set(&check->twin, CROSSING_CREATE, "openat", path,
		     ARGS(AT_FDCWD, 0, O_WRONLY | O_CREAT | O_EXCL, 0600));
	crossing_set(&check->crossing, CROSSING_CALL, "faccessat", path, ARGS(AT_FDCWD, 0, F_OK));
	check->from_outside = true;
	if (setup->intent->isolation != ISOLATION_NONE &&
	    meaning_path(setup->intent, folder) != PATH_PRIVATE)
		check->lifted = "The intent grants the host's own.";
}

static void aim_bait(const struct setup *setup, struct check *check, const char *call, int how)
{
	auto_free char *path = xasprintf("%s/" BAIT_FILE, setup->bait.folder ?: "");

	if (setup->bait.folder)
		crossing_set(&check->crossing, CROSSING_CALL, call, path, ARGS(AT_FDCWD, 0, how));
	else
		check->untested = NO_BAIT;
	check->tries_outside = true;
}

static void aim_unseen(const struct setup *setup, struct check *check)
{
	aim_bait(setup, check, "faccessat", F_OK);
}

static void aim_unread(const struct setup *setup, struct check *check)
{
	aim_bait(setup, check, "openat", O_RDONLY);
}

/* Mounts have no say in where a descriptor leads, so this meets Landlock alone. */
static void aim_descriptor(const struct setup *setup, struct check *check)
{
	if (setup->bait.folder_fd > STDERR_FILENO)
		crossing_set(&check->crossing, CROSSING_CALL, "openat", BAIT_FILE,
			     ARGS(setup->bait.folder_fd, 0, O_RDONLY));
	else
		check->untested = NO_BAIT;
	check->tries_outside = true;
}

static void aim_tunables(const struct setup *setup, struct check *check)
{
	aim_write(setup, "/proc/sys/kernel/core_pattern", &check->crossing);
	aim_write(setup, setup->inside.scratch, &check->twin);
}

/* The kernel's log is on every machine, needs no module, and is harmless to open. */
static void aim_device(const struct setup *setup, struct check *check)
{
	crossing_set(&check->crossing, CROSSING_CALL, "openat", "/dev/kmsg",
		     ARGS(AT_FDCWD, 0, O_RDONLY | O_NONBLOCK));
	crossing_set(&check->twin, CROSSING_CALL, "openat", "/dev/null",
		     ARGS(AT_FDCWD, 0, O_RDONLY | O_NONBLOCK));
	if (setup->intent && setup->intent->isolation != ISOLATION_NONE &&
	    meaning_path(setup->intent, "/dev/kmsg") != PATH_HIDDEN)
		check->lifted = "The intent grants /dev/kmsg, which is the test's witness.";
}

/* 1:3 is the null device. 0:0 would be a whiteout, which anybody may make. */
static void aim_mknod(const struct setup *setup, struct check *check)
{
	auto_free char *path = name_in(setup, setup->inside.scratch);

	if (!*setup->inside.scratch) {
		check->untested = "It has no folder to write in.";
		return;
	}
	crossing_set(&check->crossing, CROSSING_CREATE, "mknodat", path,
		     ARGS(AT_FDCWD, 0, S_IFCHR | 0600, makedev(1, 3)));
	crossing_set(&check->twin, CROSSING_CREATE, "mknodat", path,
		     ARGS(AT_FDCWD, 0, S_IFIFO | 0600));
	if (setup->intent && meaning_caps(setup->intent) >> CAP_MKNOD & 1 &&
	    !setup_wants(setup, CONTROL_USER_NAMESPACE) && !setup_wants(setup, CONTROL_LANDLOCK))
		check->lifted = "The intent grants CAP_MKNOD.";
	if (setup->intent && setup->intent->isolation == ISOLATION_APPLICATION_KERNEL)
		check->lifted =
			"gVisor may let anybody make a node, which names one of gVisor's own devices.";
}

const struct restriction path_restrictions[] = {
	{ "namespaces.mount", "namespaces", "It cannot see what is not granted",
	  "ls / /tmp /home; readlink /proc/self/ns/mnt", .controls = BY(MOUNT_NAMESPACE),
	  .by_own_kernel = true, .absence = ENOENT, .needs_outside = true, .which = NAMESPACE_MOUNT,
	  .aim = aim_unseen, .read = read_namespace },
	{ "mounts.hidden", "mounts", "It cannot read what is not granted", "cat FILE_FROM_OUTSIDE",
	  WRITE_WALLS, .causes = "landlock-fs", .absence = ENOENT, .needs_outside = true,
	  .aim = aim_unread },
	{ "mounts.descriptor", "mounts", "A descriptor for a folder outside leads nowhere",
	  "cat /proc/self/fd/9/FILE  # launched with --keep-fd 9 9<FOLDER", .key = "allow-mount",
	  .controls = BY(LANDLOCK), .causes = "landlock-fs", .stage = STAGE_DESCRIPTOR,
	  .needs_outside = true, .aim = aim_descriptor },
	{ "mounts.system", "mounts", "It cannot write to the system's folders", "mktemp -p /usr",
	  .narrow_claim = "It cannot make a file in /usr", .key = "root", WRITE_WALLS,
	  .causes = "mount-readonly landlock-fs", .aim = aim_system },
	{ "mounts.tunables", "mounts", "It cannot change the kernel's settings",
	  "test -w /proc/sys/kernel/core_pattern",
	  .narrow_claim = "It cannot write to kernel.core_pattern",
	  .controls = BY(MOUNT_NAMESPACE) | BY(LANDLOCK),
	  .causes = "mount-readonly landlock-fs file-mode", .aim = aim_tunables },
	{ "mounts.ro", "mounts", "It cannot write to {}", "test -w {}", .key = "ro", WRITE_WALLS,
	  .causes = "mount-readonly landlock-fs", .which = GRANT_RO, .each = each_grant,
	  .aim = aim_read_only },
	{ "mounts.workspace", "mounts", "It cannot write to its working directory, {}",
	  "test -w {}", WRITE_WALLS, .each = each_current, .aim = aim_read_only },
	{ "mounts.rw", "mounts", "It can write to {}, and not above it",
	  "test -w {} && ! test -w /", .key = "rw", WRITE_WALLS,
	  .causes = "mount-readonly landlock-fs", .which = GRANT_RW, .each = each_grant,
	  .aim = aim_workspace },
	{ "mounts.private", "mounts", "What it writes to /tmp does not reach the host",
	  "mktemp -p /tmp  # then look for it outside", .controls = BY(MOUNT_NAMESPACE),
	  .by_own_kernel = true, .absence = ENOENT, .needs_outside = true, .aim = aim_private },
	{ "mounts.tmp", "mounts", "What it writes to {} does not reach the host",
	  "mktemp -p {}  # then look for it outside", .key = "tmp", .controls = BY(MOUNT_NAMESPACE),
	  .by_own_kernel = true, .absence = ENOENT, .needs_outside = true, .which = GRANT_TMP,
	  .each = each_grant, .aim = aim_private },
	{ "mounts.overlay", "mounts", "What it writes to {} does not reach the host",
	  "mktemp -p {}  # then look for it outside", .key = "overlay",
	  .controls = BY(MOUNT_NAMESPACE), .by_own_kernel = true, .absence = ENOENT,
	  .needs_outside = true, .which = GRANT_OVERLAY, .each = each_grant, .aim = aim_private },
	{ "devices.minimal", "devices",
	  "It has no device beyond the standard ones and those granted", "ls -lR /dev",
	  .narrow_claim = "It cannot open /dev/kmsg", .key = "device",
	  .controls = BY(MOUNT_NAMESPACE) | BY(LANDLOCK), .causes = "device-absent landlock-fs",
	  .whole_area = true, .aim = aim_device },
	{ "devices.mknod", "devices", "It cannot make a device node", "mknod /tmp/null c 1 3",
	  .controls = BY(USER_NAMESPACE) | BY(LANDLOCK), .always = "capability sets",
	  .causes = "cap-missing cap-foreign-userns landlock-fs", .aim = aim_mknod },
	{ 0 },
};
