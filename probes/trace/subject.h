// SPDX-License-Identifier: 0BSD
/* The command under observation: started, signalled and stopped as if heptad were not there. */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

#include "base/error.h"

struct subject_request {
	char *const *argv;
	bool stdout_to_stderr;
	int stderr_fd; /* takes the place of its standard error, or -1 */
	/* Runs in the child just before the exec, if not NULL. */
	void (*prepare)(void *context);
	void *context;
};

struct subject {
	pid_t pid;
	int gate;
};

/* Forks the child, which waits at a gate, so that a tracer can take hold of it first. From here to
 * subject_end(), a signal that a process sends to heptad goes to the subject instead. */
int subject_start(const struct subject_request *request, struct subject *out, struct error *err);
/* Opens the gate. A program that cannot be run gives 126 or 127 and a message, as in a shell. */
void subject_release(struct subject *subject);
/* The subject has stopped: stops heptad too, so that the caller's shell sees it, and returns when
 * either is continued. With other processes to serve (`alone` false), only a stop from the terminal
 * is mirrored. */
void subject_mirror_stop(pid_t pid, int signo, bool alone);

/* A stop that is yet to be mirrored. The subject's other processes got the same signal, and cannot
 * act on it while heptad is stopped, so they are served until they have gone quiet. */
struct subject_stop {
	int signo; /* 0 while there is none */
	bool alone;
	int64_t began_ms, last_busy_ms;
};

enum { SUBJECT_STOP_NAP_MS = 2 };

void subject_stop_note(struct subject_stop *stop, int signo, bool alone);
/* Call this after each event, and after each nap while a stop is noted. It mirrors the stop when
 * its time has come. */
void subject_stop_settle(struct subject_stop *stop, pid_t pid, bool busy);

/* Waits for a subject that nobody traces, mirroring its stops. Returns its wait status, or -1. */
int subject_wait(pid_t pid, struct error *err);
void subject_end(struct subject *subject);

/* Where execvp() would find the program, or NULL. */
char *subject_find_program(const char *name);
