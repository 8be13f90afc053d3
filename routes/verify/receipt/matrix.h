// SPDX-License-Identifier: 0BSD
/* The control matrix. A restriction is a row of a table; a check is that row for one sandbox. Both
 * follow from the intent's meaning and never from the launcher's plan, which would verify itself.
 */
#pragma once

#include "base/strbuf.h"
#include "routes/intent/meaning.h"
#include "routes/verify/receipt/bait.h"
#include "routes/verify/receipt/crossing.h"
#include "routes/verify/receipt/facts.h"
#include "routes/verify/receipt/receipt.h"

#define BY(control) (1U << CONTROL_##control)

struct setup {
	const struct intent *intent; /* resolved; NULL for the sandbox that we are in */
	const struct strlist *targets;
	struct caller caller;
	struct bait bait;
	struct facts outside, inside;
};

/* In which launch a restriction is tested. */
enum stage {
	STAGE_MAIN,	  /* at start-up, and again in a child */
	STAGE_DESCRIPTOR, /* the same, with the bait's folder left open */
	STAGE_AS_ROOT,	  /* the same, as uid 0 with a capability to lose */
	STAGE_EXHAUSTION,
	STAGE_TIMEOUT,
	STAGE_OUTPUT,
	STAGE_CANCELLATION,
	STAGE_SHUTDOWN,
};

struct check;

struct restriction {
	const char *id, *area;
	/* In these two, {} stands for the subject. The second is for a shell in the sandbox. */
	const char *claim, *by_hand;
	/* With no intent, nothing says that the one operation tried stands for others. This is the
	 * claim then, where `claim` would say more than was measured. */
	const char *narrow_claim;
	const char *key; /* of the intent, that configures it; NULL for the isolation's default */

	/* What enforces it. */
	unsigned controls;     /* each of these that the intent calls for */
	const char *always;    /* this, on every route that isolates */
	bool even_in_chroot;   /* or on every route */
	bool by_own_kernel;    /* gVisor or a guest kernel, where there is one */
	bool filter_stands_in; /* the filter, where the controls are waived */

	/* What blocks the test: one of these causes, which `why` must name. */
	const char *causes;
	/* Or there is nothing there to reach. `why` has no name for that, so it takes this errno
	 * (or NO_ERRNO), no other wall, and the very same operation working on the other side. */
	int absence;
	const char *untested; /* why it has no test */
	enum stage stage;
	bool needs_outside; /* so it is not tested, or is left out, with no intent */
	bool whole_area;    /* it is all that its area is about, so the area is its applied value */
	int which;	    /* for the functions below */

	/* Lists the subjects, for a row that repeats. */
	void (*each)(const struct setup *setup, const struct restriction *row, struct strlist *out);
	/* Fills in the test and its control, or lifts the restriction. */
	void (*aim)(const struct setup *setup, struct check *check);
	void (*read)(const struct setup *setup, const struct check *check,
		     const struct facts *facts, struct reading *out);
};

enum { NO_ERRNO = -1 };

struct check {
	const struct restriction *restriction;
	const char *subject;
	struct crossing crossing;
	/* The control is the same crossing made outside, if `tries_outside` and that gets through;
	 * otherwise the twin, which is like it but allowed, made inside. */
	struct crossing twin;
	bool tries_outside;
	bool from_outside;  /* the twin leaves something inside, which the crossing seeks outside */
	bool twin_suffices; /* the twin differs only in what is tested, so it can show an absence */
	const char *lifted; /* why the intent, or the sandbox we are in, does not impose it */
	const char *untested; /* why there is no crossing, or why it proves less than the claim */

	struct reading reading; /* the worst so far */
	struct outcome outside; /* once the crossing has been made there */
	struct receipt_row row;
	size_t sound_tests;   /* blocked, for the right cause, with a control */
	char *doubt;	      /* about the first test that was neither sound nor crossed */
	const char *crossed;  /* when a test first got across */
	struct strlist marks; /* each test's process name */
};

struct matrix {
	struct check *checks;
	size_t count;
	struct strlist subjects;
};

/* Each ends with a NULL id. */
extern const struct restriction identity_restrictions[], filter_restrictions[],
	limit_restrictions[], path_restrictions[], network_restrictions[];

/* The setup must be whole. Release `out` with matrix_free(). */
void matrix_make(const struct setup *setup, struct matrix *out);
void matrix_free(struct matrix *matrix);
/* Whether some restriction rests on the control. */
bool matrix_covers(enum control control);
/* Refuses a target that is not HOST:PORT, or that can be reached neither directly nor by proxy. */
int matrix_check_targets(const struct intent *intent, const struct strlist *targets,
			 struct error *err);

/* For the tables. */
bool setup_wants(const struct setup *setup, enum control control);
/* Whether the workload runs on this kernel. */
bool setup_shares_kernel(const struct setup *setup);
/* Whether it is uid 0 with a capability that an exec could bring back. */
bool setup_is_root(const struct setup *setup);
void crossing_set(struct crossing *out, enum crossing_kind kind, const char *call, const char *path,
		  const uint64_t args[static 6]);
void crossing_spell(struct crossing *crossing, const char *format, ...) PRINTF_LIKE(2, 3);
#define ARGS(...) ((const uint64_t[6]){ __VA_ARGS__ })
/* Reads the namespace `which`, which must differ from ours if the row's first control is wanted. */
void read_namespace(const struct setup *setup, const struct check *check, const struct facts *facts,
		    struct reading *out);
