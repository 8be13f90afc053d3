// SPDX-License-Identifier: 0BSD
/* What the user asks of a sandbox. One table of keys drives the INI file, the flags and JSON.
 * routes/intent/meaning.h says what an intent implies. */
#pragma once

#include <stdint.h>
#include <sys/types.h>

#include "base/json.h"
#include "base/strlist.h"

/* Weakest first. */
enum isolation {
	ISOLATION_NONE,
	ISOLATION_SHARED_KERNEL,
	ISOLATION_APPLICATION_KERNEL,
	ISOLATION_GUEST_KERNEL,
	ISOLATION_COUNT,
};

/* What `waive` can name. A waived control is not applied, even where it could be. */
enum control {
	CONTROL_USER_NAMESPACE,
	CONTROL_MOUNT_NAMESPACE,
	CONTROL_PID_NAMESPACE,
	CONTROL_NET_NAMESPACE,
	CONTROL_IPC_NAMESPACE,
	CONTROL_UTS_NAMESPACE,
	CONTROL_CGROUP_NAMESPACE, /* "namespaces" waives all up to here */
	CONTROL_PROC,
	CONTROL_ROOT_FILES,
	CONTROL_BOUNDING_SET,
	CONTROL_LANDLOCK,
	CONTROL_SECCOMP,
	CONTROL_TCP_PORTS,
	CONTROL_MEMORY,
	CONTROL_PIDS,
	CONTROL_CPU,
	CONTROL_IO,
	CONTROL_EXFILTRATION,
	CONTROL_VM_JAIL,
	CONTROL_COUNT,
};

/* The bits of `waived` that "namespaces" stands for. */
enum { CONTROL_NAMESPACES = (2 << CONTROL_CGROUP_NAMESPACE) - 1 };

enum grant_kind {
	GRANT_RO,
	GRANT_RW,
	GRANT_TMP,     /* an empty tmpfs */
	GRANT_OVERLAY, /* writable, but the host's files never change */
	GRANT_DEVICE,
};

/* A path of the host, which the workload sees under the same name. */
struct grant {
	enum grant_kind kind;
	char *path;
	char *alias; /* after intent_resolve(): the name given, if symbolic links led elsewhere */
};

struct numbers {
	int *items;
	size_t count;
};

/* One line of a file, or one flag. */
struct setting {
	const char *key;
	char *value;  /* as written; "yes" or "no" for a switch */
	char *origin; /* "build.ini:12", "preset build:7", "command line" */
};

/* Begin with INTENT_DEFAULT. The fields are for reading: they follow from `settings`, and change
 * only through the functions below. A limit of 0 is no limit. */
struct intent {
	struct setting *settings;
	size_t setting_count;

	enum isolation isolation;
	char *root;
	struct grant *grants; /* one for each path: the last word on it wins */
	size_t grant_count;
	char *save_changes; /* where the overlays' changes go; NULL discards them */
	char *workdir;
	bool host_network;
	bool tcp_rules; /* TCP may use only the ports in these two lists */
	struct numbers tcp_connect, tcp_bind;
	bool has_user;
	uid_t uid;
	gid_t gid;
	uint64_t caps;	    /* bit N is capability N; see meaning_caps() */
	struct strlist env; /* NAME=VALUE, or NAME for the caller's value */
	struct numbers keep_fds;
	struct strlist allow_calls, deny_calls;
	bool allow_mount;
	uint64_t memory_bytes, pids, cpu_millis /* 1000 is one CPU */, io_bytes_per_s;
	uint64_t timeout_ms, max_output_bytes;
	bool redact;
	struct strlist private_paths;
	bool untrusted_input;
	char *kernel;
	uint32_t waived; /* bit N is control N; see intent_waives() */
};

#define INTENT_DEFAULT                                                                             \
	{                                                                                          \
		.isolation = ISOLATION_SHARED_KERNEL                                               \
	}
#define auto_intent AUTO(intent_free)
#define INTENT_FROM_FLAG "command line"

enum { INTENT_VERSION = 1, INTENT_FILE_LIMIT = 4 << 20, INTENT_SETTING_LIMIT = 4096 };

struct intent_key {
	const char *name;
	const char *value; /* its placeholder ("PATH"), or NULL for a switch */
	const char *help;
	bool repeats; /* values add up; otherwise the last one wins */
};

/* Each key in turn; NULL past the last. */
const struct intent_key *intent_key_at(size_t index);

/* Checks the value and applies it. A switch takes "", "yes" or "no". On failure nothing changes,
 * and `err` suggests what was meant. Nothing here looks at the filesystem. */
int intent_set(struct intent *intent, const char *key, const char *value, const char *origin,
	       struct error *err);
/* Forgets every value of the key. */
void intent_unset(struct intent *intent, const char *key);
/* The key's last value as written, or NULL. */
const char *intent_get(const struct intent *intent, const char *key);
/* Where the key's `value` came from (its last value, for NULL), or "default". After
 * intent_resolve(), paths are matched in their absolute form. */
const char *intent_origin(const struct intent *intent, const char *key, const char *value);
bool intent_waives(const struct intent *intent, enum control control);
void intent_copy(const struct intent *intent, struct intent *out);
/* Leaves INTENT_DEFAULT. */
void intent_free(struct intent *intent);

/* These two add to `intent`. A mistake is named with `name` and its line. */
int intent_parse(struct intent *intent, const char *text, const char *name, struct error *err);
/* `name` is a preset's name, or else a file ("-" is standard input; "./build" is a file). */
int intent_load(struct intent *intent, const char *name, struct error *err);
/* Each preset's name and one-line description; false past the last. */
bool intent_preset(size_t index, char name[static 32], char about[static 128]);

/* Refuses keys that contradict each other, such as port rules without a network. */
int intent_check(const struct intent *intent, struct error *err);
/* A checked copy whose paths are absolute and free of symbolic links. Relative paths start at the
 * working directory, and "~" is $HOME. A path that is missing is an error, with its origin. */
int intent_resolve(const struct intent *intent, struct intent *out, struct error *err);

/* The text of an intent file. A variable whose value looks like a token is written as its name
 * alone, here and in intent_command(), so that it is taken from the caller's environment. */
char *intent_format(const struct intent *intent) NEVER_NULL;
int intent_save(const struct intent *intent, const char *path, struct error *err);
/* "heptad VERB FLAGS -- ARGV", quoted for a shell. `argv` may be NULL. */
char *intent_command(const struct intent *intent, const char *verb, char *const *argv) NEVER_NULL;
/* {version, settings: [{key, value, origin}]}. Whatever is shown or saved must be `masked`. */
json_t *intent_to_json(const struct intent *intent, bool masked);
int intent_from_json(const json_t *object, struct intent *out, struct error *err);

const char *isolation_name(enum isolation isolation);
/* The key that makes such a grant: "ro". */
const char *grant_key(enum grant_kind kind);
const char *control_name(enum control control);
/* What the workload can do once the control is waived, as a sentence. */
const char *control_cost(enum control control);
bool numbers_has(const struct numbers *numbers, int number);
