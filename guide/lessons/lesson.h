// SPDX-License-Identifier: 0BSD
/* The lessons, and the orders in which the kernel checks a call. They are the files of
 * guide/lessons/, read on first use and never released. docs/learn.md describes their format. */
#pragma once

#include "guide/lessons/passage.h"
#include "probes/report.h"

struct lesson {
	enum plane plane;
	char *gist; /* one short line */
	char *idea;
	char *misreading;
	struct strlist probes;	 /* ids of those that give its live values */
	struct strlist captions; /* for each one's value; "" shows the call instead */
};

const struct lesson *lesson_of(enum plane plane) NEVER_NULL;
/* Runs the lesson's probes, and describes the viewpoint. */
void lesson_measure(const struct lesson *lesson, struct probe_report *out);
/* The idea, the misreading, and those of the live values that `live` holds. */
void lesson_tell(const struct lesson *lesson, const struct probe_report *live, struct passage *out);

/* Each `when` holds conditions on a candidate's details, as template_holds() takes them. */
struct check {
	char *label;
	char *asks;
	char *when;
	enum plane plane;
	struct strlist causes; /* an entry's id or "*", and after a space any conditions */
};

struct journey {
	char *when;
	struct check *checks; /* in the kernel's order */
	size_t count;
};

/* The first holds what every call meets before its own checks, and the last fits any call. NULL
 * past the end. */
const struct journey *journey_at(size_t index);

/* The first mistake in the files, or NULL. A test demands that there is none. */
const char *lessons_mistake(void);
