// SPDX-License-Identifier: 0BSD
/* heptad as the sandbox's workload. */
#include "routes/verify/receipt/tester.h"

#include <signal.h>
#include <sys/param.h>
#include <sys/prctl.h>

#include "base/child.h"
#include "base/file.h"
#include "routes/verify/receipt/command.h"

enum { LINGER_S = 120 };

bool tester_receive(int fd, void *out, size_t size)
{
	for (size_t have = 0; have < size;) {
		ssize_t got = TEMP_FAILURE_RETRY(read(fd, (char *)out + have, size - have));

		if (got <= 0)
			return false;
		have += got;
	}
	return true;
}

void tester_exec(void)
{
	execl("/proc/self/exe", "heptad", "verify", TESTER_OPERAND, NULL);
}

/* An exec is where capabilities can come back, so the child is not a mere fork unless it must be.
 */
static void descend(void)
{
	pid_t child = child_fork(CHILD_SUBJECT, NULL);
	struct child_end end;

	if (child == 0)
		tester_exec();
	if (child > 0)
		_exit(child_wait(child, CHILD_NO_DEADLINE, &end, NULL) < 0
			      ? 1
			      : child_exit_code(end.status));
}

static bool linger(void)
{
	int ready[2];
	char byte;

	if (pipe(ready) < 0)
		return false;

	pid_t pid = child_fork(CHILD_THROWAWAY, NULL);
	if (pid == 0) {
		prctl(PR_SET_PDEATHSIG, 0);
		signal(SIGTERM, SIG_IGN);
		signal(SIGHUP, SIG_IGN);
		signal(SIGINT, SIG_IGN);
		close(ready[1]);
		_exit((int)sleep(LINGER_S));
	}
	close(ready[1]);
	TEMP_FAILURE_RETRY(read(ready[0], &byte, 1));
	close(ready[0]);
	return pid > 0;
}

static int flood(int64_t bytes)
{
	static const char block[4096];

	for (; bytes > 0; bytes -= sizeof(block))
		if (file_write_all(STDOUT_FILENO, block, MIN((size_t)bytes, sizeof(block))) < 0)
			return 1;
	return 0;
}

int tester_main(char *const *command)
{
	AUTO(crosser_release) struct crosser crosser = { 0 };
	struct errand errand;
	struct outcome outcome;
	struct facts facts;
	bool lingers = false;

	if (command)
		return command_watch(command);
	while (tester_receive(STDIN_FILENO, &errand, sizeof(errand))) {
		crosser_release(&crosser);
		switch (errand.kind) {
		case ERRAND_FACTS:
			facts_read(&facts);
			facts.lingers = lingers;
			file_write_all(STDOUT_FILENO, &facts, sizeof(facts));
			break;
		case ERRAND_CROSS:
			crossing_try(&errand.crossing, &crosser, &outcome);
			file_write_all(STDOUT_FILENO, &outcome, sizeof(outcome));
			break;
		case ERRAND_DESCEND:
			descend();
			break;
		case ERRAND_LINGER:
			lingers = linger();
			break;
		case ERRAND_FLOOD:
			return flood(errand.crossing.amount);
		}
	}
	return 0;
}
