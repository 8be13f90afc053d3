// SPDX-License-Identifier: 0BSD
/* A lab in words, step by step: predict, run, diagnose, repair. */
#pragma once

#include "guide/labs/lab.h"
#include "guide/lessons/passage.h"

/* The lab that the overview draws, unless another is asked for. */
#define STORY_EXAMPLE "mode-bits"

/* "Permission denied" for EACCES, and the like for a signal and for LAB_WORKS. */
const char *story_meaning(const char *outcome) NEVER_NULL;
struct story_call {
	char text[160];
};

/* The call as its source reads, with its result. The tracer's own text has numbers for names. */
struct story_call story_call(const struct lab_report *report);
/* Whose run it was; a recording says so first. */
char *story_view(const struct lab_report *report) NEVER_NULL;
/* The lab's report, or its recording if it cannot run here. Only a missing recording fails. */
int story_example(const struct lab *lab, struct lab_report *out, struct error *err);

void story_setup(const struct lab *lab, struct passage *out);
/* The rest take a report that is not unavailable. `predicted` may be NULL. */
void story_result(const struct lab_report *report, const char *predicted, struct passage *out);
/* The cause with its evidence, and what was ruled out. */
void story_diagnosis(const struct lab_report *report, struct passage *out);
/* The overview of the lab's call. */
void story_checks(const struct lab_report *report, struct passage *out);
void story_repair(const struct lab_report *report, struct passage *out);
