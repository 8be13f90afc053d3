// SPDX-License-Identifier: 0BSD
/* The virtualization plane: what we run inside, and what could run inside us. */
#include <linux/kvm.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/utsname.h>

#include "base/alloc.h"
#include "base/file.h"
#include "base/strlist.h"
#include "base/text.h"
#include "probes/arch.h"
#include "probes/environment.h"
#include "probes/planes/trial.h"

static void read_kernel(struct trial *trial)
{
	struct utsname names;

	if (TRY(trial, uname(&names), "uname()"))
		trial_value(trial, "%s %s", names.release, names.machine);
}

static void read_environment(struct trial *trial)
{
	auto_strbuf struct strbuf ids = { 0 };
	struct environment environment;

	trial_begin(trial, "marks of a runtime");
	environment_detect(0, &environment);
	for (enum environment_kind kind = 0; kind < ENVIRONMENT_COUNT; kind++)
		if (environment.layers[kind].found)
			strbuf_join(&ids, " ", environment_id(kind));
	trial_value(trial, "%s", ids.len ? ids.data : "none");
}

/* `subject` holds the flags, any one of which will do. */
static void read_cpu_flag(struct trial *trial)
{
	auto_strlist struct strlist wanted = { 0 };
	char first_cpu[8192];

	trial_begin(trial, "CPU flags (%s)", trial->probe->subject);
	if (file_read_line(AT_FDCWD, "/proc/cpuinfo", first_cpu, sizeof(first_cpu)) < 0) {
		trial_unread(trial, errno);
		return;
	}

	char *flags = strstr(first_cpu, "\nflags");
	if (!flags) {
		trial_conclude(trial, RESULT_UNKNOWN, "this architecture shows no such flag");
		return;
	}
	*strchrnul(flags + 1, '\n') = '\0';
	strlist_split(&wanted, trial->probe->subject, " ");
	for (size_t i = 0; i < wanted.count; i++)
		if (text_among(wanted.items[i], flags)) {
			trial_value(trial, "%s", wanted.items[i]);
			return;
		}
	trial_conclude(trial, RESULT_ABSENT, "not in /proc/cpuinfo");
}

static void find_program(struct trial *trial)
{
	auto_strlist struct strlist folders = { 0 };
	const char *path = getenv("PATH");

	trial_begin(trial, "%s in PATH", trial->probe->subject);
	strlist_split(&folders, path ? path : "/usr/bin:/bin", ":");
	for (size_t i = 0; i < folders.count; i++) {
		auto_free char *program =
			xasprintf("%s/%s", folders.items[i], trial->probe->subject);

		if (access(program, X_OK) == 0) {
			trial_conclude(trial, RESULT_ALLOWED, "%s is installed; it was not run",
				       program);
			return;
		}
	}
	trial_conclude(trial, RESULT_ABSENT, "not found");
}

static const struct probe machine_probes[] = {
	{ "virtualization.kernel", "Which kernel answers our calls?", .run = read_kernel },
	{ "virtualization.inside", "Which runtimes have left their marks?",
	  .run = read_environment },
	{ "virtualization.hypervisor", "Does the CPU say that it is virtual?", read_cpu_flag,
	  .subject = "hypervisor" },
	{ "virtualization.qemu", "Is QEMU installed?", find_program,
	  .subject = "qemu-system-" ARCH_NAME },
	{ "virtualization.runsc", "Is gVisor installed?", find_program, .subject = "runsc" },
	SYSCTL_ROW("virtualization.sysctl.ptrace_scope", "kernel/yama/ptrace_scope",
		   "Whom does Yama let a process trace?"),
	{ "virtualization.kvm.cpu", "Does the CPU offer hardware virtualization?", read_cpu_flag,
	  .subject = "vmx svm" },
};

const struct probe_group machine_group = { PLANE_VIRTUALIZATION, GROUP_READS,
					   PROBE_ROWS(machine_probes) };

static void try_create_vm(struct trial *trial)
{
	if (!TRY(trial, trial_hold(trial, open("/dev/kvm", O_RDWR | O_CLOEXEC)), "open(/dev/kvm)"))
		return;
	trial_begin(trial, "ioctl(KVM_CREATE_VM)");
	trial_hold(trial, (int)TRY_CALL(trial, SYS_ioctl, trial->fd, KVM_CREATE_VM));
}

static void try_create_vcpu(struct trial *trial)
{
	trial_begin(trial, "ioctl(KVM_CREATE_VCPU)");
	trial_hold(trial, (int)TRY_CALL(trial, SYS_ioctl, trial->fd, KVM_CREATE_VCPU));
}

static void try_executable_memory(struct trial *trial)
{
	enum { SIZE = 4096 };
	bool at_once = trial->probe->number;

	trial_begin(trial, "mmap(PROT_WRITE%s)", at_once ? "|PROT_EXEC" : "");
	void *page = mmap(NULL, SIZE, PROT_READ | PROT_WRITE | (at_once ? PROT_EXEC : 0),
			  MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	if (!trial_errno(trial, page == MAP_FAILED ? errno : 0))
		return;
	if (!at_once)
		TRY(trial, mprotect(page, SIZE, PROT_READ | PROT_EXEC), "mprotect(PROT_EXEC)");
	munmap(page, SIZE);
}

static const struct probe execution_probes[] = {
	{ "virtualization.kvm.vm", "Can KVM create a machine?", try_create_vm,
	  .needs = "device.kvm.ioctl virtualization.kvm.cpu" },
	{ "virtualization.kvm.vcpu", "Can that machine be given a CPU?", try_create_vcpu,
	  .needs = "virtualization.kvm.vm" },
	{ "virtualization.memory.wx", "Can memory be writable and executable at once?",
	  try_executable_memory, .number = true },
	{ "virtualization.memory.jit", "Can writable memory be made executable?",
	  .run = try_executable_memory },
};

const struct probe_group execution_group = { PLANE_VIRTUALIZATION, GROUP_HARMLESS,
					     PROBE_ROWS(execution_probes) };
