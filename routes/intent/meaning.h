// SPDX-License-Identifier: 0BSD
/* What an intent promises, defaults included, as pure functions. The launcher and the comparison
 * both start here, so the comparison never needs the launcher's plan. Pass a resolved intent. */
#pragma once

#include "routes/intent/intent.h"

/* The HOME of a workload: an empty tmpfs. */
#define MEANING_HOME "/home/sandbox"
#define MEANING_PATH "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin"

enum { MEANING_NOBODY = 65534 };

/* NULL ends each of these. */
/* Read-only, where the host has them, unless `root` takes their place. */
extern const char *const meaning_system_folders[];
/* The host's nodes in the minimal /dev. It also has a private pts, a private shm and, on a
 * terminal, the private pty as "console". */
extern const char *const meaning_devices[];
/* Empty, writable and private: /tmp, /dev/shm and the home folder. */
extern const char *const meaning_private_folders[];
/* The parts of /proc that are read-only. */
extern const char *const meaning_proc_read_only[];

/* Who launches. */
struct caller {
	uid_t uid;
	gid_t gid;
	bool is_root; /* uid 0, and not merely in a user namespace over somebody else's files */
};

struct identity {
	uid_t uid, host_uid; /* as the workload sees it, and as the caller does */
	gid_t gid, host_gid;
	/* Root launches, and the workload is nobody: grants are id-mapped, so that it stands in for
	 * their owner. */
	bool stands_in;
};

struct identity meaning_identity(const struct intent *intent, const struct caller *caller);
/* What each of the five capability sets holds at most. */
uint64_t meaning_caps(const struct intent *intent);
/* Whether the intent calls for the control: not waived, not traded for allow-mount, and for a
 * limit or port rule, asked for. With isolation "none", nothing is; under another kernel, no
 * namespace, Landlock or filter is. */
bool meaning_wants(const struct intent *intent, enum control control);
/* Whether it has the host's network: asked for, or with neither a namespace nor the filter in the
 * way. */
bool meaning_reaches_network(const struct intent *intent);
/* Whether private data, untrusted input and a way out are all there. */
bool meaning_can_exfiltrate(const struct intent *intent);

enum path_access {
	PATH_HIDDEN,
	PATH_READ,
	PATH_PRIVATE, /* writable, but never the host's files: a tmpfs, an overlay, /proc */
	PATH_WRITE,
	PATH_DEVICE,
};

/* What the workload may do at an absolute path of its own view. "/" and /dev are PATH_READ. */
enum path_access meaning_path(const struct intent *intent, const char *path);
/* The innermost grant that holds the path, or NULL. */
const struct grant *meaning_grant(const struct intent *intent, const char *path);
/* Where the workload starts, given the caller's working directory (which may be NULL). */
const char *meaning_workdir(const struct intent *intent, const char *cwd);
/* The workload's whole environment, given the caller's. */
void meaning_environment(const struct intent *intent, char *const *caller_env, struct strlist *out);

enum call_verdict {
	CALL_UNKNOWN, /* ENOSYS: on no list, or one that libc must be led to do without */
	CALL_DENIED,  /* EPERM */
	CALL_GUARDED, /* allowed, but for some arguments */
	CALL_ALLOWED,
};

/* What the filter does with the call of that name, on any architecture. */
enum call_verdict meaning_call(const struct intent *intent, const struct caller *caller,
			       const char *name);
