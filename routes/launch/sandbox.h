// SPDX-License-Identifier: 0BSD
/* The machinery behind the namespaces and chroot routes. There are three processes:
 *
 *	supervisor	prepares everything, relays streams, and finds the words for a failure
 *	 `- init	builds the namespaces, reaps, and kills whatever is left at the end
 *	     `- workload	drops its privileges, and executes the program
 *
 * The two children decide nothing: they carry out a struct sandbox. */
#pragma once

#include <limits.h>

#include "routes/intent/meaning.h"
#include "routes/launch/filter.h"
#include "routes/launch/landlock.h"
#include "routes/launch/limits.h"
#include "routes/launch/view.h"

/* How far the children got. It is shared memory, which execve takes away, so it tells the truth
 * even of a child that a filter has silenced or killed. */
struct progress {
	size_t step;
	bool executing; /* every step is done */
	bool failed;
	int errnum;
	const char *call; /* a literal */
	char object[PATH_MAX];
	enum control waiver; /* CONTROL_COUNT: the step's own */
};

/* What the children tell the supervisor. It answers with an int: a signal to pass on. */
struct notice {
	enum { NOTICE_HELD, NOTICE_STOPPED, NOTICE_TIMED_OUT, NOTICE_ENDED } kind;
	int status;
};

struct sandbox {
	const struct launch_request *request; /* with no argv, a rehearsal: nothing is executed */
	const struct intent *intent;
	struct caller caller;
	struct identity id;
	unsigned long namespaces; /* the CLONE_NEW* flags that the init is born with */
	bool drops_groups;
	struct strlist env;
	char *workdir;
	char *scratch; /* stands in for HOME and /tmp where there is no mount namespace */
	struct view view;
	struct landlock landlock;
	struct filter filter;
	struct limits limits;
	int streams[3], terminal;
	int channel; /* the children's end */
	int gate;    /* they wait here for a byte: for the id maps, and when held */
	struct progress *progress;
};

/* Launches, or rehearses. If the workload did not start it returns -1, with an obstacle added to
 * `refusal` unless the fault is heptad's own. */
int sandbox_run(const struct launch_request *request, struct launch_result *out,
		struct assessment *refusal, struct error *err);
/* The same, for a route's launch(): an obstacle becomes the error. */
int sandbox_launch(const struct launch_request *request, struct launch_result *out,
		   struct error *err);
/* Rehearses, waiving whatever fails until nothing does, and adds each obstacle. */
void sandbox_assess(const struct intent *intent, struct assessment *out);

/* In the supervisor. */
int sandbox_prepare(struct sandbox *box, struct assessment *refusal, struct error *err);
void sandbox_free(struct sandbox *box);
/* Adds the obstacle that `progress` describes, for a child that ended with `status`. */
void steps_explain(const struct sandbox *box, int status, struct assessment *refusal);
/* Whether a filter above us would kill the caller of this call. It is made in a throwaway child. */
bool call_is_fatal(long number, unsigned long first_argument);
/* Adds an obstacle for each namespace that clone() refuses, given that it has just refused one. */
void namespaces_explain(unsigned long flags, int errnum, struct assessment *refusal);

/* In the children. */
_Noreturn void init_main(const struct sandbox *box);
/* Takes the init's steps, or the workload's. A child whose step fails exits. */
void steps_take(const struct sandbox *box, bool in_workload);
_Noreturn void program_execute(const struct sandbox *box);
/* Fails if the program is there but its loader or interpreter is not. */
int program_check(const struct sandbox *box);
/* Records errno and what was tried, and returns -1. `object` may be NULL. */
int step_failed(const struct sandbox *box, const char *call, const char *object);
/* Takes the workload's ids, and keeps the capabilities that later steps need. */
int step_become_user(const struct sandbox *box);
