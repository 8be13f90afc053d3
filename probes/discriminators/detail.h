// SPDX-License-Identifier: 0BSD
/* The particulars of a wall, which a discriminator measures and an action's text fills in. */
#pragma once

enum detail {
	DETAIL_CALL,	/* "mount" */
	DETAIL_CAP,	/* "CAP_SYS_ADMIN" */
	DETAIL_PATH,	/* the absolute path that refused: for a mode, the component that did */
	DETAIL_MOUNT,	/* the mount point that holds it */
	DETAIL_FSTYPE,	/* "overlay" */
	DETAIL_ACCESS,	/* what was wanted of the path: some of "rwx" */
	DETAIL_ID,	/* the uid or gid concerned */
	DETAIL_LIMIT,	/* "RLIMIT_NOFILE", "pids.max", or a sysctl: "kernel.shmmax" */
	DETAIL_VALUE,	/* the limit's value */
	DETAIL_USE,	/* how much is in use, or was asked for */
	DETAIL_WHERE,	/* the file that sets the limit */
	DETAIL_WANT,	/* a value that would let the operation through, as the kernel takes it */
	DETAIL_DEVICE,	/* "c 10:200" */
	DETAIL_ADDRESS, /* "192.0.2.2" */
	DETAIL_PORT,
	DETAIL_PROFILE,	 /* an AppArmor profile or SELinux context */
	DETAIL_PID,	 /* the other process */
	DETAIL_ARGUMENT, /* what a filter objects to: "AF_INET6", or namespaces: "net uts" */
	DETAIL_OBSTACLE, /* what withholds a capability: "bounding-set" or "uid" */
	DETAIL_COUNT,
};

/* Strings that it owns; NULL where a detail does not apply or was not measured. */
struct details {
	char *of[DETAIL_COUNT];
};
