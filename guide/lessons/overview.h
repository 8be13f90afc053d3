// SPDX-License-Identifier: 0BSD
/* The checks that one refused call met, in the kernel's order, and how it fared at each. */
#pragma once

#include "guide/diagnosis.h"
#include "guide/lessons/lesson.h"

#define OVERVIEW_IDEA                                                                              \
	"A system call passes a row of checks, and the first that refuses gives the errno. Several give the same one, so an errno never names its wall, and removing one wall may only uncover the next."

enum fate {
	FATE_UNKNOWN, /* it comes before a refusal that is not proven */
	FATE_PASSED,
	FATE_REFUSED,
	FATE_WAITS, /* a second wall, behind the first */
	FATE_NOT_REACHED,
};

enum { OVERVIEW_MOST = 12 };

/* It points into the diagnosis. */
struct overview {
	struct overview_row {
		const struct check *check;
		enum plane plane; /* the check's, or failing that its cause's */
		enum fate fate;
		const struct candidate *candidate; /* the one that says most about it, or NULL */
	} rows[OVERVIEW_MOST];
	size_t count;
	size_t refusal; /* the row that refused */
};

/* False if the diagnosis does not begin with a wall that a known call ran into. */
bool overview_build(const struct diagnosis *diagnosis, struct overview *out);

/* "unknown", "passed", "refused", "waits" or "not reached". */
const char *fate_name(enum fate fate);

struct overview_text {
	char check[64]; /* the call's way so far, the plane's letter and the check */
	char fate[96];
	enum ink ink;
};

struct overview_text overview_text(const struct overview *overview, size_t row);
/* One line for each row. */
void overview_draw(const struct overview *overview, struct passage *out);
json_t *overview_to_json(const struct overview *overview);
