// SPDX-License-Identifier: 0BSD
/* The state that a process is meant to be in, whichever kind of file said so. A zeroed one asks
 * for nothing. */
#pragma once

#include "probes/arch.h"
#include "probes/state/snapshot.h"

enum wish {
	WISH_UNSTATED,
	WISH_AT_MOST, /* less is a match too */
	WISH_EXACTLY,
};

struct intended_identity {
	bool has_uid, has_gid, has_groups;
	uint32_t uid, gid; /* as the process sees them */
	uint32_t *groups;
	size_t group_count;
	bool not_root;		       /* whatever it is inside, not uid 0 as we see it */
	struct idmap uid_map, gid_map; /* no ranges: unstated */
	bool no_new_privs;
	char *label;
};

enum separation { SEPARATION_UNSTATED, SEPARATION_OWN, SEPARATION_SHARED };

enum call_rule {
	RULE_UNSTATED, /* the program decides, if there is one */
	RULE_DENIED,
	RULE_GUARDED, /* allowed for some arguments only */
	RULE_ALLOWED,
	RULE_PERMITTED, /* may be allowed; a launcher that does not know the call denies it */
};

enum { ABI_NATIVE, ABI_COMPAT, ABI_COUNT };

/* Arguments that must not get through where the call is RULE_GUARDED. */
struct forbidden_use {
	const char *calls; /* separated by spaces; NULL ends a list */
	const char *what;
	uint64_t args[6];
};

struct intended_filter {
	bool required;
	const char *unknown; /* why the rules that were asked for are not all here, or NULL */
	struct bpf_program program;		   /* may be empty */
	uint8_t rules[ABI_COUNT][ARCH_CALL_LIMIT]; /* enum call_rule, by call number */
	const struct forbidden_use *forbidden;	   /* may be NULL */
};

enum mount_access { MOUNT_ANY, MOUNT_READ_ONLY, MOUNT_WRITABLE, MOUNT_MASKED };

/* The innermost rule governs a path, and of two for one path, the later. */
struct intended_mount {
	char *path;
	enum mount_access access;
	unsigned long flags; /* MS_NOSUID, MS_NODEV and MS_NOEXEC that must be set */
	char *fstype;	     /* or NULL for any */
	bool private;	     /* a filesystem that is not also mounted outside */
	bool submounts;	     /* other mounts may lie below it, held to the same access */
	bool optional;	     /* the path need not exist */
	bool permits_only;   /* it need not be mounted either */
	bool may_propagate;
	bool roots_own;	   /* the kernel's files, whose modes keep out all but root */
	bool of_cgroups;   /* in v1, a tmpfs of mount points, which runc leaves writable */
	bool may_be_split; /* into a folder of a read-only tmpfs root, and a mount for each entry */
	char *source; /* what it is bound from, with links resolved if we can see it; or NULL */
	uint64_t source_dev, source_inode; /* 0 if we cannot */
	bool source_guessed; /* from where the file lies, so another folder proves nothing */
};

struct intended_device {
	char *path;
	bool numbered; /* else any node at or below the path */
	bool block;
	uint32_t major, minor;
};

struct intended {
	struct intended_identity identity;
	enum wish cap_wishes[CAP_SETS];
	uint64_t caps[CAP_SETS];
	bool own_kernel; /* so a process of our own kernel cannot be the workload */
	enum separation namespaces[NAMESPACE_KINDS];
	uint64_t joined[NAMESPACE_KINDS]; /* the inode of a namespace to be in, or 0 */

	int *kept_fds; /* besides 0, 1 and 2 */
	size_t kept_fd_count;
	bool given_sockets; /* the launcher may pass sockets that the file does not list */

	struct intended_filter filter;
	uint64_t limits[CGROUP_RESOURCES]; /* 0: unstated */
	bool has_rlimit[RLIM_NLIMITS];
	rlim_t hard_rlimits[RLIM_NLIMITS];

	struct intended_mount *mounts;
	size_t mount_count;
	bool may_mount; /* it may mount new filesystems of its own */
	const char
		*paths_unknown; /* why the mounts cannot show whether the paths are as intended */

	/* Only the standard nodes (null, zero, full, random, urandom, tty, ptys), and `devices`. */
	bool minimal_devices;
	struct intended_device *devices;
	size_t device_count;

	bool own_session; /* so not the launcher's controlling terminal */
	int stop_signal;  /* the only one that is sent to end it, or 0 */

	struct strlist unchecked; /* what was asked for, and is not among the above */
};

/* Adds a rule for a tidied copy of the path. The pointer lasts until the next one is added. */
struct intended_mount *intended_add_mount(struct intended *intended, const char *path,
					  enum mount_access access);
/* Adds a rule for a new filesystem of that type. */
struct intended_mount *intended_add_private(struct intended *intended, const char *path,
					    const char *fstype);
/* Notes which file the absolute path `source` is. It may be NULL. */
void intended_mount_bind(struct intended_mount *mount, const char *source);
/* Grants whatever nodes are at or below the path. The pointer lasts until the next is added. */
struct intended_device *intended_add_device(struct intended *intended, const char *path);
/* Grants the nodes of the host's /dev that come along when `source` is bound at `path`. */
void intended_bind_devices(struct intended *intended, const char *source, const char *path);
/* Sets the rule on each architecture that has the call. False if none has. */
bool intended_set_call(struct intended_filter *filter, const char *name, enum call_rule rule);
/* The AUDIT_ARCH_* value. */
uint32_t abi_arch(int abi);
void intended_free(struct intended *intended);

#define auto_intended AUTO(intended_free)
