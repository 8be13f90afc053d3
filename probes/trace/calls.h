// SPDX-License-Identifier: 0BSD
/* The shapes of the system calls whose arguments explain a failure. Others are only named. */
#pragma once

#include "base/macros.h"
#include "probes/attempt.h"

/* What a call does to the object that it names. */
enum effect {
	EFFECT_OTHER,
	EFFECT_LOOK,   /* stat, readlink, getxattr: needs only the way there */
	EFFECT_ACCESS, /* asks whether it could */
	EFFECT_ENTER,
	EFFECT_OPEN,
	EFFECT_EXEC,
	EFFECT_CREATE,
	EFFECT_REMOVE,
	EFFECT_RENAME,
	EFFECT_LINK,
	EFFECT_ALTER, /* mode, owner, times or attributes */
	EFFECT_TRUNCATE,
	EFFECT_WRITE, /* grows or changes an open file */
	EFFECT_MOUNT, /* changes the mount table, or prepares to */
	EFFECT_MAP,
	EFFECT_FORK,
	EFFECT_BIND,
	EFFECT_CONNECT,
	EFFECT_SEND,
	EFFECT_RECEIVE,
};

/* One letter for each argument:
 *   p path    q path2    d the directory of the next path    f a descriptor that is the object
 *   n name    s data     a socket address, with its length next    m msghdr
 *   F flags   M mode     * a pointer whose first bytes go to `pointed`
 *   i number  x number, in hexadecimal    - not shown */
struct call_shape {
	const char *name;
	const char *arguments;
	enum effect effect;
	bool no_follow; /* a symbolic link at the end of the path is itself the object */
};

/* A call that is not in the table has no arguments and EFFECT_OTHER. */
const struct call_shape *call_shape(const char *name) NEVER_NULL;

/* The argument that has that letter, or `otherwise`. */
uint64_t attempt_argument(const struct attempt *attempt, char letter, uint64_t otherwise);
/* The flags of an open, clone, mount or *at call, wherever that call keeps them. */
uint64_t attempt_flags(const struct attempt *attempt);
/* The directory that `path` ('p') or `path2` ('q') is relative to, or AT_FDCWD. */
int attempt_directory(const struct attempt *attempt, char letter);
/* Whether a symbolic link at the end of `path` is followed. */
bool attempt_follows(const struct attempt *attempt);
/* Whether the call is one of the space-separated `calls`. */
bool attempt_is(const struct attempt *attempt, const char *calls);

struct address_text {
	char host[128]; /* "192.0.2.2", "::1", a path, or "@name" for an abstract socket */
	int port;	/* -1 if the family has none */
};

struct address_text attempt_address(const struct attempt *attempt);
/* mount("none", "/mnt", "tmpfs", 0) = EPERM. The result is left out if nothing went wrong. */
char *attempt_format(const struct attempt *attempt) NEVER_NULL;
/* The call alone, for a live event: no string is cut short, a descriptor shows its number, and a
 * string that could not be read is "?". */
char *attempt_format_call(const struct attempt *attempt) NEVER_NULL;
