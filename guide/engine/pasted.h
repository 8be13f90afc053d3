// SPDX-License-Identifier: 0BSD
/* Diagnoses a failure that is known only from text. */
#pragma once

#include "guide/diagnosis.h"
#include "probes/discriminators/scene.h"

struct pasted_request {
	const char *text;
	pid_t pid; /* whose facts to use; 0 for heptad's own */
	int signo; /* the signal that ended the command, where that is known apart from the text */
	bool watched; /* heptad ran the command itself, so it does share our walls */
	struct memo *memo;
};

/* Tries each reading of the text against the live discriminators, and keeps the best. */
int pasted_diagnose(const struct pasted_request *request, struct diagnosis *out, struct error *err);
