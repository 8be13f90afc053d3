// SPDX-License-Identifier: 0BSD
/* Labs of the virtualization plane: what a supervisor or an emulator needs. Every process that is
 * traced here is the lab's own. */
#include <linux/capability.h>
#include <linux/landlock.h>
#include <seccomp.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/ptrace.h>

#include "base/child.h"
#include "guide/labs/stage.h"

static long seize(pid_t pid)
{
	return ptrace(PTRACE_SEIZE, pid, NULL, NULL);
}

static pid_t hide(const struct stage *stage)
{
	return prctl(PR_SET_DUMPABLE, !stage->walled) < 0 ? -1 : getpid();
}

static long undumpable(struct stage *stage)
{
	return seize(stage_helper(stage, hide));
}

static pid_t debug_a_child(const struct stage *stage)
{
	pid_t pid = child_fork(CHILD_THROWAWAY, NULL);

	if (pid == 0)
		_exit(pause());
	return pid < 0 || (stage->walled && seize(pid) < 0) ? -1 : pid;
}

static long second_tracer(struct stage *stage)
{
	return seize(stage_helper(stage, debug_a_child));
}

static long landlocked_tracer(struct stage *stage)
{
	int ruleset = stage_ruleset(
		stage, 1, (struct stage_domain){ .files = LANDLOCK_ACCESS_FS_MAKE_BLOCK });

	if (!stage->walled)
		stage_restrict(stage, ruleset);

	pid_t target = stage_helper(stage, NULL);
	if (stage->walled)
		stage_restrict(stage, ruleset);
	return seize(target);
}

static long stronger_target(struct stage *stage)
{
	pid_t target = stage_helper(stage, NULL);

	STEP(stage, "dropping capabilities",
	     stage_set_caps(stage->walled ? 0 : CAP_BIT(CAP_SYS_PTRACE)));
	return seize(target);
}

static long jit_memory(struct stage *stage)
{
	const int both = PROT_WRITE | PROT_EXEC;

	if (stage->walled)
		stage_filter(stage,
			     (struct stage_rule){ SYS_mmap, SCMP_ACT_ERRNO(EPERM), 2, both, both });
	return mmap(NULL, 4096, PROT_READ | both, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) == MAP_FAILED
		       ? -1
		       : 0;
}

const struct lab virtualization_labs[] = {
	{
		.name = "second-tracer",
		.title = "Attach a second debugger",
		.setup =
			"The child starts a debugger, which starts a program and traces it. All three have the same uid. Then the child attaches too.",
		.operation = "ptrace(PTRACE_SEIZE, PROGRAM)",
		.outcome = "EPERM",
		.decoys = "EBUSY ESRCH",
		.cause = "ptrace-denied",
		.repair = "Run the program without the first debugger.",
		.moral =
			"A process has one tracer, and no capability allows two. Read TracerPid in /proc/PID/status before reaching for sudo.",
		.play = second_tracer,
	},
	{
		.name = "undumpable",
		.title = "Trace your own child",
		.setup =
			"The child starts a program with the same uid, which calls prctl(PR_SET_DUMPABLE, 0), as ssh-agent does.",
		.operation = "ptrace(PTRACE_SEIZE, PROGRAM)",
		.outcome = "EPERM",
		.decoys = "EACCES ESRCH",
		.cause = "ptrace-denied",
		.repair = "Leave the program dumpable.",
		.moral =
			"The same uid is not enough. A change of ids clears the flag too, and the same check guards /proc/PID/mem.",
		.play = undumpable,
	},
	{
		.name = "landlocked-tracer",
		.title = "Trace from inside a Landlock domain",
		.setup =
			"The child starts a program. Then it enters a Landlock domain that only forbids making block devices.",
		.operation = "ptrace(PTRACE_SEIZE, PROGRAM)",
		.outcome = "EPERM",
		.decoys = "EACCES ESRCH",
		.cause = "ptrace-denied",
		.repair = "Start the program inside the domain.",
		.moral =
			"Any Landlock domain forbids tracing a process outside it, since that process could act for the tracer. A supervisor belongs outside.",
		.play = landlocked_tracer,
	},
	{
		.name = "stronger-target",
		.title = "Trace root, as root",
		.setup =
			"The child is root of a user namespace, and starts a program. Then it drops its own capabilities. Both are still uid 0.",
		.operation = "ptrace(PTRACE_SEIZE, PROGRAM)",
		.outcome = "EPERM",
		.decoys = "EACCES ESRCH",
		.cause = "ptrace-denied",
		.repair = "Keep CAP_SYS_PTRACE.",
		.moral =
			"A tracer can do whatever its target can, so it must hold every capability that the target does, or CAP_SYS_PTRACE.",
		.namespaces = CLONE_NEWUSER,
		.play = stronger_target,
	},
	{
		.name = "jit-memory",
		.title = "Get the memory that an emulator needs",
		.setup =
			"The child loads a filter like that of MemoryDenyWriteExecute=yes. It asks for a page to write code in and run, as QEMU does without KVM.",
		.operation = "mmap(PROT_READ|PROT_WRITE|PROT_EXEC)",
		.outcome = "EPERM",
		.decoys = "EACCES ENOMEM SIGSEGV",
		.cause = "seccomp-errno",
		.repair = "Start again without that rule.",
		.moral =
			"Emulation needs no device and no privilege, but it does need this. The need is on one plane, and the wall on another.",
		.play = jit_memory,
	},
	{ 0 },
};
