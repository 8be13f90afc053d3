// SPDX-License-Identifier: 0BSD
/* What is kept of a watched run: its processes, the failures that a wall may be behind, and what
 * became of each. Its size is bounded, however long the command runs. */
#pragma once

#include "base/strbuf.h"
#include "probes/discriminators/inquiry.h"
#include "probes/trace/tracer.h"

enum { HISTORY_INCIDENTS = 96, HISTORY_ECHO = 8192, HISTORY_SOCKETS = 16, HISTORY_BUCKETS = 256 };

/* A socket whose fate is not known yet: a connect in progress, or a query without its reply. */
struct pending_socket {
	int fd;
	struct attempt attempt; /* owns no string */
	bool waiting;
};

struct ruleset {
	int fd;
	struct layer layer;
};

struct process {
	struct process *parent, *next;
	unsigned references; /* from its tasks, its children and its incidents */
	unsigned tasks;
	pid_t pid;
	uint64_t born;	/* on the history's clock */
	uint64_t calls; /* how many it has made, not counting failed look-ups and tidying */
	bool ended;
	bool hushed;		  /* it has complained, and to /dev/null */
	bool complained;	  /* to anything else */
	uint64_t child_failed_at; /* when a child last failed, or 0 */
	bool had_faulty_child;	  /* one failed aloud, with no refusal behind it */
	char *name;		  /* of the program that it last executed; NULL in a mere fork */
	bool signal_explained;
	siginfo_t signal; /* the last that was delivered */

	const struct layer *layers;
	struct ruleset *rulesets; /* Landlock rulesets being built */
	size_t ruleset_count;
	struct pending_socket *sockets;
	size_t socket_count;
	char *program;		      /* the path given to the exec in progress */
	char *fstype, *mount_options; /* since its last fsopen */
	struct attempt routine;	      /* its last ordinary failure, such as a missing file */
	uint64_t routine_at;
};

struct incident {
	struct inquiry inquiry;
	struct process *process;
	char *text; /* the call and its result */
	unsigned count;
	uint64_t at, calls_before;
	/* Nothing failed, but a setuid bit was ignored or a device is a plain file. */
	bool latent;

	/* What its own process did next. */
	bool recovered;	       /* the same thing worked another way */
	bool overtaken;	       /* another failure of the kind came before any complaint */
	bool moved_on;	       /* it did real work before any complaint */
	bool replaced;	       /* it went on to execute another program */
	uint64_t distance;     /* calls up to its complaint or its end; 0 until then */
	struct strbuf echo;    /* what it and its ancestors wrote to standard error afterwards */
	struct strbuf printed; /* the last that it wrote to standard output afterwards */
	size_t carried_on_at;  /* how much had been said when it did real work again; or 0 */
	bool audible;	       /* some of that went somewhere other than /dev/null */

	/* A failure is handed from child to parent, until one absorbs it or the command ends. */
	struct process *holder; /* NULL once it has reached the top */
	uint64_t held_since;
	int exit_code;	     /* of the process that handed it over */
	int end_status;	     /* the wait status of its own process */
	int rival_code;	     /* of a later child of the holder that also failed; or 0 */
	bool holder_busy;    /* the holder has done real work since */
	bool absorbed;	     /* a holder succeeded */
	bool superseded;     /* a holder failed because of something later */
	bool one_of_several; /* but with a status of its own, as one that kept going does */
	bool outlasted;	     /* a holder worked on, and then failed in its own way */
	bool ignored;	  /* a script discards the status, or it only tidied up after a failure */
	bool unconfirmed; /* a holder's status may as well have had another source */
	const struct process *shrugged_by; /* a shell that it was handed to, and that may go on */
	uint64_t shrugged_at;
	bool after_complaint; /* its process had complained of something else already */
};

struct history {
	struct memo memo;
	uint64_t clock;
	struct process *processes[HISTORY_BUCKETS];
	struct incident *incidents[HISTORY_INCIDENTS]; /* oldest first */
	size_t incident_count;
	unsigned routine_failures;
	unsigned repeats;      /* failures in a row with one call and errno */
	struct layer **layers; /* every layer, for release */
	size_t layer_count;
	bool sent_kill;	       /* a watched process sent SIGKILL */
	struct strlist let_go; /* a sentence for each process that was let go */
	bool command_ended;
	bool missed_something; /* a process was let go while the command ran, before any complaint
				*/
	struct attempt last_routine; /* the last ordinary failure of a process that then failed */
	uint64_t last_routine_at;
};

/* NULL if no task of that process was announced. */
struct process *history_process(struct history *history, pid_t pid);
void history_task_born(struct history *history, const struct task *task, const struct task *parent);
/* `status` is a wait status, or -1 if the task is no longer watched. */
void history_task_gone(struct history *history, const struct task *task, int status);

/* Records a failure, and asks the discriminators while `tid` still stands where it failed. `scene`
 * has its attempt, which is taken over, and its flags set. NULL if it was only counted. */
struct incident *history_record(struct history *history, struct process *process, pid_t tid,
				struct scene *scene);
/* The process wrote this to standard error. */
void history_complaint(struct history *history, struct process *process, const char *text,
		       bool audible);
/* The process wrote this to standard output, where some programs give their verdict. */
void history_output(struct history *history, const struct process *process, const char *text);
/* The process did real work: opened its input, made something, or started something. */
void history_progress(struct history *history, struct process *process);
/* Whether the process holds an incident, so that what it does next is worth reading. */
bool history_is_listening(const struct history *history, const struct process *process);
void history_free(struct history *history);

#define for_each_incident(history, item)                                                           \
	for (struct incident *const *at_ = (history)->incidents, *(item);                          \
	     at_ < (history)->incidents + (history)->incident_count && ((item) = *at_); at_++)
