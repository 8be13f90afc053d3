// SPDX-License-Identifier: 0BSD
/* One try at crossing a boundary, and what came of it. Both are plain data: they travel by pipe
 * between two copies of this executable. */
#pragma once

#include <limits.h>
#include <sys/types.h>

#include "probes/attempt.h"

enum crossing_kind {
	CROSSING_NONE,
	CROSSING_CALL,	  /* `call` with `args`; a `path` takes the place of the second */
	CROSSING_CREATE,  /* the same, and the file that it makes stays until the release */
	CROSSING_WRITE,	  /* makes a file `name` in the folder `path`, or opens the file `path` */
	CROSSING_PROCESS, /* a call about process `pid`, unless a stranger has that number */
	CROSSING_SHADOW,  /* asks the filters about the call, which never runs */
	CROSSING_CAPSET,  /* adds capability `amount` to the inheritable set, or none for -1 */
	CROSSING_EXEC,	  /* as uid 0, executes heptad: with no capability left, if `amount` is 1 */
	CROSSING_SEGMENT, /* looks at shared memory segment `amount` */
	CROSSING_VARIABLE, /* looks for `name` in the environment */
	CROSSING_FORK,	   /* starts `amount` processes */
	CROSSING_HOG,	   /* touches `amount` bytes */
	CROSSING_CONNECT,  /* by TCP */
	CROSSING_BIND,
	CROSSING_QUERY,	   /* sends a DNS query */
	CROSSING_UNROUTED, /* connects a UDP socket, which sends nothing, if there is no route */
	CROSSING_TUNNEL,   /* asks the HTTP proxy at `address` for a tunnel to `path` */
};

struct crossing {
	enum crossing_kind kind;
	char call[32];
	uint64_t args[6];
	int passes; /* an errno that the kernel gives only once the call has got through; or 0 */
	char path[PATH_MAX], name[48];
	int64_t amount;
	pid_t pid;
	uint64_t start_time;
	struct sockaddr_storage address;
	char spelled[64]; /* the call with its constants named, where a tracer would not name them
			   */
	char mark[16];	  /* the process's name, by which the kernel's log tells of it */
};

enum fate { FATE_NOT_RUN, FATE_CROSSED, FATE_BLOCKED };

/* The first wall, as the engine of `why` names it. */
struct named_wall {
	char id[48]; /* empty if it names none */
	char certainty[16], subject[256], evidence[384];
	char behind[160]; /* ids, separated by spaces */
	bool firm;	  /* proven or likely */
};

struct outcome {
	enum fate fate;
	struct attempt attempt; /* with no strings */
	char operation[512];
	char detail[256]; /* why it did not run, or what was seen besides an errno */
	struct named_wall wall;
	char mount[384]; /* that holds the path: "/usr (ext4) ro,nosuid"; or empty */
	bool read_only;
};

/* The process that tried. It stays as it was, so that others can look at it. */
struct crosser {
	pid_t pid; /* 0 for none */
	int leash;
};

/* Tries it in a throwaway child with a deadline, after releasing the previous one. */
void crossing_try(const struct crossing *crossing, struct crosser *crosser, struct outcome *out);
/* The child removes what it made, and ends. */
void crosser_release(struct crosser *crosser);

/* For the operations, in that child. */
/* Makes the call, and records it as the last word on the outcome. Returns as syscall() does. */
long crossing_call(struct outcome *out, const char *call, const uint64_t args[static 6]);
/* Says in words what became of it. */
void crossing_conclude(struct outcome *out, enum fate fate, const char *detail);
void crossing_exec(const struct crossing *crossing, struct outcome *out);
void crossing_network(const struct crossing *crossing, struct outcome *out);
