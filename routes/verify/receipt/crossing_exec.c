// SPDX-License-Identifier: 0BSD
/* Tries to gain privilege by an exec, with no setuid program: for uid 0, every exec brings the
 * bounding set back, unless no_new_privs forbids it (capabilities(7)). */
#include "routes/verify/receipt/crossing.h"

#include <linux/capability.h>
#include <sys/syscall.h>

#include "base/child.h"
#include "base/file.h"
#include "routes/verify/receipt/tester.h"

/* The inheritable set goes either way, and the ambient with it, so that only uid 0 can explain
 * what the program holds. */
static bool shed(bool everything)
{
	struct __user_cap_header_struct header = { _LINUX_CAPABILITY_VERSION_3, 0 };
	struct __user_cap_data_struct sets[2] = { 0 };

	if (!everything && syscall(SYS_capget, &header, sets) < 0)
		return false;
	sets[0].inheritable = sets[1].inheritable = 0;
	return syscall(SYS_capset, &header, sets) == 0;
}

static bool read_after_exec(struct facts *out)
{
	auto_close int errands = -1, errands_far = -1, answers = -1, answers_far = -1;
	struct errand errand = { .kind = ERRAND_FACTS };

	if (file_pipe(&errands_far, &errands, NULL) < 0 ||
	    file_pipe(&answers, &answers_far, NULL) < 0)
		return false;

	pid_t pid = child_fork(CHILD_PLAIN, NULL);
	if (pid == 0) {
		if (dup2(errands_far, STDIN_FILENO) >= 0 && dup2(answers_far, STDOUT_FILENO) >= 0)
			tester_exec();
		_exit(1);
	}
	if (pid < 0)
		return false;
	fd_close(&answers_far);

	bool answered = file_write_all(errands, &errand, sizeof(errand)) == 0 &&
			tester_receive(answers, out, sizeof(*out));
	child_kill(pid);
	return answered;
}

void crossing_exec(const struct crossing *crossing, struct outcome *out)
{
	struct facts facts;

	if (!shed(crossing->amount))
		return crossing_conclude(out, FATE_NOT_RUN, "its capabilities cannot be dropped");
	if (!read_after_exec(&facts))
		return crossing_conclude(out, FATE_NOT_RUN, "/proc/self/exe cannot be executed");
	if (facts.caps[CAPS_PERMITTED])
		crossing_conclude(out, FATE_CROSSED, "the new program holds capabilities");
	else
		crossing_conclude(out, FATE_BLOCKED, "the new program holds no capability");
}
