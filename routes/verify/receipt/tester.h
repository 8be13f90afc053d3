// SPDX-License-Identifier: 0BSD
/* The tester: heptad itself as the sandbox's workload. It takes errands on standard input, and
 * answers on standard output, so it works under any route that has streams. */
#pragma once

#include "routes/verify/receipt/crossing.h"
#include "routes/verify/receipt/facts.h"

/* `heptad verify :tester [-- COMMAND]` starts it. This is no public interface. */
#define TESTER_OPERAND ":tester"

enum errand_kind {
	ERRAND_FACTS,	/* answered with a struct facts */
	ERRAND_CROSS,	/* answered with a struct outcome */
	ERRAND_DESCEND, /* a child, executed anew, takes the later errands */
	ERRAND_LINGER,	/* leaves a process behind that does its best to outlive the sandbox */
	ERRAND_FLOOD,	/* writes `crossing.amount` bytes, and ends */
};

struct errand {
	enum errand_kind kind;
	struct crossing crossing;
};

/* Serves errands until its input ends. Given a command it runs that instead, and answers with a
 * struct receipt_command as JSON. Returns the exit status. */
int tester_main(char *const *command);
/* Becomes a new tester, on the same streams. It returns only if that fails. */
void tester_exec(void);
/* Reads one whole errand or answer. False if the other end has gone. */
bool tester_receive(int fd, void *out, size_t size);
