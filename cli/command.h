// SPDX-License-Identifier: 0BSD
/* What every command fills in. Parsing, --help, the man page and completions all read it. */
#pragma once

#include <stdbool.h>

#include "base/error.h"
#include "base/strlist.h"

enum {
	EXIT_MATCHED = 0,
	EXIT_CONTRADICTED = 1,
	EXIT_TROUBLE = 2,   /* could not run, or bad usage */
	EXIT_REFUSED = 125, /* the same, from a command that runs a workload */
};

struct flag {
	const char *name;  /* without dashes; NULL ends a table */
	const char *value; /* its placeholder ("FILE"), or NULL if it takes none */
	const char *help;
};

struct given_flag {
	const char *name;
	const char *value; /* "" for a flag that takes none */
};

struct arguments {
	struct given_flag *flags; /* in the order given */
	size_t flag_count;
	struct strlist words;	 /* operands before "--" */
	struct strlist workload; /* everything after "--" */
	bool json;
};

struct command {
	const char *name;
	const char *summary;
	const char *usage;   /* after "heptad NAME "; one form a line */
	const char *about;   /* a paragraph */
	const char *example; /* whole command lines, one a line */
	const struct flag *flags;
	/* Further flags that several commands share: the one at `index`, or false past the last. */
	bool (*shared_flag)(size_t index, struct flag *out);
	/* Its first operand begins the workload even without "--", and its failures are 125. */
	bool runs_workload;
	const char
		*instead_of_workload; /* space-separated flags with which it runs none after all */
	/* Returns the exit status, or -1 with `err` set, which main prints as one line. */
	int (*run)(const struct arguments *args, struct error *err);
};

extern const struct command probe_command, why_command, guide_command, plan_command, run_command,
	inspect_command, verify_command, trace_command, diff_command, watch_command, vm_command,
	learn_command, lab_command;

/* In the order of --help; NULL ends it. */
extern const struct command *const commands[];
/* `heptad` with no command. */
extern const struct command default_command;

/* Each of the command's flags in turn, the common ones last; false past the end. */
bool command_flag(const struct command *command, size_t index, struct flag *out);
/* Reads what follows the command's name. Release `out` with arguments_free(), on failure too. */
int arguments_parse(const struct command *command, char **argv, struct arguments *out,
		    struct error *err);
/* The last value given for the flag, or NULL. */
const char *arguments_get(const struct arguments *args, const char *name);
void arguments_free(struct arguments *args);
