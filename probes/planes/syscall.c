// SPDX-License-Identifier: 0BSD
/* The syscall plane: which calls a filter answers before the kernel runs them.
 *
 * The shadow filter settles that, and runs nothing. A call that passes is then made with -1 for
 * every argument, if the kernel is sure to reject that, to see whether the kernel has it at all.
 * Where no shadow filter can be loaded, that witness is the only evidence. */
#include <linux/netlink.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/personality.h>

#include "base/alloc.h"
#include "base/names.h"
#include "base/text.h"
#include "probes/arch.h"
#include "probes/planes/trial.h"
#include "probes/shadow.h"
#include "probes/state/status.h"

static void read_filters(struct trial *trial)
{
	auto_status struct status status = { 0 };

	trial_begin(trial, "seccomp filters loaded");
	if (!trial->filtered)
		trial_value(trial, "0");
	else if (trial_self(trial) >= 0 && status_read(trial->self, &status, NULL) == 0 &&
		 status.seccomp_filters > 0)
		trial_value(trial, "%d", status.seccomp_filters);
	else
		trial_conclude(trial, RESULT_UNKNOWN, "the kernel does not say how many");
}

static const struct probe filter_probes[] = {
	{ "syscall.filters", "How many seccomp filters did we inherit?", .run = read_filters },
};

const struct probe_group filter_group = { PLANE_SYSCALL, GROUP_READS, PROBE_ROWS(filter_probes) };

/* The `data` of a row that asks about particular arguments. Other rows ask about zeros. */
struct arguments {
	const char *text;
	uint64_t values[6];
};

static void record_answer(const struct shadow_answer *answer, bool filtered, struct finding *out)
{
	static const enum result results[] = {
		[SHADOW_UNKNOWN] = RESULT_UNKNOWN,
		[SHADOW_PASSES] = RESULT_ALLOWED,
		[SHADOW_ERRNO] = RESULT_DENIED,
		[SHADOW_KILLS] = RESULT_DENIED,
	};
	const char *reason = answer->reason;

	out->result = results[answer->verdict];
	out->errnum = answer->passes_or_enosys ? ENOSYS : answer->errnum;
	out->signo = answer->verdict == SHADOW_KILLS ? SIGSYS : 0;
	if (answer->verdict == SHADOW_PASSES)
		reason = filtered ? "passes the filters" : "no filter is loaded";
	else if (answer->verdict == SHADOW_ERRNO)
		reason = answer->errnum ? "a filter answers it" : "a filter fakes its success";
	else if (answer->verdict == SHADOW_KILLS)
		reason = answer->catchable ? "a filter traps it" : "a filter kills for it";
	text_copy(out->reason, sizeof(out->reason), reason);
}

static void ask_filters(const struct probe *const *probes, struct finding *const *out, size_t count)
{
	auto_free struct shadow_call *calls = xcalloc(count, sizeof(*calls));
	auto_free struct shadow_answer *answers = xcalloc(count, sizeof(*answers));
	bool filtered = shadow_filter_present();

	for (size_t i = 0; i < count; i++) {
		const struct arguments *args = probes[i]->data;

		calls[i].number = arch_call_number(ARCH_NATIVE, probes[i]->subject);
		if (args)
			memcpy(calls[i].args, args->values, sizeof(calls[i].args));
		snprintf(out[i]->operation, sizeof(out[i]->operation), "%s(%s)", probes[i]->subject,
			 args ? args->text : "");
	}
	shadow_ask_all(calls, count, answers);
	for (size_t i = 0; i < count; i++) {
		if (calls[i].number >= 0) {
			record_answer(&answers[i], filtered, out[i]);
			continue;
		}
		out[i]->result = RESULT_ABSENT;
		text_copy(out[i]->reason, sizeof(out[i]->reason), ARCH_NAME " has no such call");
	}
}

/* No filter has a use for these, so they come from the kernel. */
static bool shows_that_it_ran(int errnum)
{
	return errnum == EFAULT || errnum == EINVAL || errnum == EBADF || errnum == ESRCH ||
	       errnum == E2BIG;
}

static void witness(struct trial *trial)
{
	struct finding *out = trial->out;
	bool passes = out->result == RESULT_ALLOWED;
	bool passes_or_enosys = out->result == RESULT_UNKNOWN && out->errnum == ENOSYS;

	if (!passes && out->result != RESULT_UNKNOWN)
		return;

	int number = arch_call_number(ARCH_NATIVE, trial->probe->subject);
	int errnum = syscall(number, -1L, -1L, -1L, -1L, -1L, -1L) < 0 ? errno : 0;
	const char *answer = errnum ? errno_name(errnum) : "success";

	out->errnum = errnum;
	if (passes && errnum == ENOSYS) {
		trial_conclude(trial, RESULT_ABSENT, "it reaches the kernel, which lacks it");
	} else if (passes || (passes_or_enosys && errnum != ENOSYS) || shows_that_it_ran(errnum)) {
		out->errnum = 0;
		trial_conclude(trial, RESULT_ALLOWED, "reaches the kernel (%s for bad arguments)",
			       answer);
	} else {
		trial_conclude(trial, RESULT_UNKNOWN, "%s, from the kernel or from a filter",
			       answer);
	}
}

static void never_run(UNUSED struct trial *trial)
{
}

// clang-format off
#define ROW(name, how) { "syscall." #name, "Does " #name " reach the kernel?", how, .subject = #name }
/* The kernel rejects this call, or does nothing, when every argument is -1. */
#define CALL(name) ROW(name, witness)
/* No argument makes this one harmless, or its answer to a bad one is ENOSYS. */
#define ASK(name) ROW(name, never_run)
#define ASK_WITH(name, variant, text, ...)                                                         \
	{ "syscall." #name "." variant, "Does " #name "(" text ") reach the kernel?", never_run,   \
	  .subject = #name, .data = &(const struct arguments){ text, { __VA_ARGS__ } } }
#define ASK_NAMESPACE(variant, flag)                                                               \
	ASK_WITH(unshare, variant, #flag, flag), ASK_WITH(clone, variant, #flag, (flag) | SIGCHLD)
#define ASK_SOCKET(variant, family, type, protocol)                                                \
	ASK_WITH(socket, variant, #family ", " #type ", " #protocol, family, type, protocol)

/* The calls that matter most come first, since a summary names the first that are refused. */
static const struct probe syscall_probes[] = {
	/* Mounts and namespaces, by the old interfaces and the new. */
	CALL(mount), CALL(unshare), CALL(setns), CALL(umount2), CALL(pivot_root), CALL(chroot),
	CALL(fsopen), CALL(fsconfig), CALL(fsmount), CALL(fspick), CALL(move_mount), CALL(open_tree),
	CALL(open_tree_attr), CALL(mount_setattr), CALL(statmount), CALL(listmount), CALL(clone3),
	ASK_WITH(clone, "plain", "SIGCHLD", SIGCHLD),
	ASK_NAMESPACE("newuser", CLONE_NEWUSER), ASK_NAMESPACE("newns", CLONE_NEWNS),
	ASK_NAMESPACE("newpid", CLONE_NEWPID), ASK_NAMESPACE("newnet", CLONE_NEWNET),
	ASK_NAMESPACE("newipc", CLONE_NEWIPC), ASK_NAMESPACE("newuts", CLONE_NEWUTS),
	ASK_NAMESPACE("newcgroup", CLONE_NEWCGROUP),

	/* Other processes. */
	CALL(ptrace), CALL(process_vm_readv), CALL(process_vm_writev), CALL(process_madvise),
	CALL(process_mrelease), CALL(kcmp), CALL(pidfd_open), CALL(pidfd_getfd),
	CALL(pidfd_send_signal), CALL(perf_event_open), CALL(lookup_dcookie),

	/* Confinement itself. */
	CALL(seccomp), CALL(prctl), CALL(landlock_create_ruleset), CALL(landlock_add_rule),
	CALL(landlock_restrict_self), CALL(lsm_get_self_attr), CALL(lsm_set_self_attr),
	CALL(lsm_list_modules),

	/* Large surfaces of the kernel. */
	CALL(bpf), CALL(userfaultfd), CALL(io_uring_setup), CALL(io_uring_enter),
	CALL(io_uring_register), CALL(io_setup), CALL(io_pgetevents), CALL(add_key), CALL(keyctl),
	CALL(request_key), CALL(fanotify_init), CALL(fanotify_mark), CALL(name_to_handle_at),
	CALL(open_by_handle_at), CALL(vmsplice),

	/* The whole machine. */
	CALL(init_module), CALL(finit_module), CALL(delete_module), CALL(kexec_load),
	CALL(kexec_file_load), CALL(reboot), CALL(swapon), CALL(swapoff), CALL(acct), CALL(syslog),
	CALL(quotactl), CALL(quotactl_fd), CALL(sethostname), CALL(setdomainname),
	CALL(settimeofday), CALL(clock_settime), CALL(clock_adjtime), CALL(adjtimex), CALL(iopl),
	CALL(ioperm), ASK(vhangup), ASK(sync), CALL(syncfs),

	/* Ids and ownership. */
	CALL(setuid), CALL(setgid), CALL(setreuid), CALL(setregid), CALL(setresuid), CALL(setresgid),
	CALL(setfsuid), CALL(setfsgid), CALL(setgroups), CALL(capset), CALL(chown), CALL(fchown),
	CALL(fchownat), CALL(lchown), CALL(mknod), CALL(mknodat),

	/* Scheduling, limits and memory. */
	CALL(setpriority), CALL(sched_setscheduler), CALL(sched_setparam), CALL(sched_setattr),
	CALL(sched_setaffinity), CALL(ioprio_set), CALL(setrlimit), CALL(mbind), CALL(set_mempolicy),
	CALL(get_mempolicy), CALL(set_mempolicy_home_node), CALL(migrate_pages), CALL(move_pages),
	CALL(mlock), CALL(mlock2), CALL(mlockall), CALL(mincore), CALL(memfd_create),
	CALL(memfd_secret), CALL(pkey_alloc), CALL(pkey_free), CALL(pkey_mprotect), ASK(modify_ldt),

	/* Calls newer than many profiles. */
	CALL(faccessat2), CALL(openat2), CALL(statx), CALL(close_range), CALL(epoll_pwait2),
	CALL(rseq), CALL(futex_waitv), CALL(futex_wake), CALL(futex_wait), CALL(futex_requeue),
	CALL(cachestat), CALL(fchmodat2), CALL(map_shadow_stack), CALL(mseal), CALL(setxattrat),
	CALL(getxattrat), CALL(listxattrat), CALL(removexattrat), CALL(file_getattr),
	CALL(file_setattr),

	/* Obsolete ones. */
	CALL(uselib), CALL(ustat), CALL(sysfs), CALL(_sysctl), CALL(nfsservctl), CALL(create_module),
	CALL(get_kernel_syms), CALL(query_module), CALL(afs_syscall), CALL(getpmsg), CALL(putpmsg),
	CALL(security), CALL(tuxcall), CALL(vserver),

	/* Rules on arguments. */
	ASK_WITH(personality, "no_aslr", "ADDR_NO_RANDOMIZE", ADDR_NO_RANDOMIZE),
	ASK_WITH(personality, "linux32", "PER_LINUX32", PER_LINUX32),
	ASK_WITH(ioctl, "tiocsti", "TIOCSTI", 0, TIOCSTI),
	ASK_WITH(mmap, "wx", "PROT_WRITE|PROT_EXEC", 0, 4096, PROT_READ | PROT_WRITE | PROT_EXEC,
		 MAP_PRIVATE | MAP_ANONYMOUS, -1),
	ASK_WITH(mprotect, "exec", "PROT_EXEC", 0, 4096, PROT_READ | PROT_EXEC),
	ASK_WITH(sched_setscheduler, "fifo", "SCHED_FIFO", 0, SCHED_FIFO),
	ASK_WITH(fchmod, "setuid", "04755", 0, 04755),
	ASK_SOCKET("unix", AF_UNIX, SOCK_STREAM, 0), ASK_SOCKET("inet", AF_INET, SOCK_STREAM, 0),
	ASK_SOCKET("inet6", AF_INET6, SOCK_STREAM, 0), ASK_SOCKET("packet", AF_PACKET, SOCK_RAW, 0),
	ASK_SOCKET("vsock", AF_VSOCK, SOCK_STREAM, 0), ASK_SOCKET("alg", AF_ALG, SOCK_SEQPACKET, 0),
	ASK_SOCKET("netlink", AF_NETLINK, SOCK_RAW, NETLINK_ROUTE),
	ASK_SOCKET("audit", AF_NETLINK, SOCK_RAW, NETLINK_AUDIT),
};
// clang-format on

const struct probe_group syscall_group = { PLANE_SYSCALL, GROUP_HARMLESS,
					   PROBE_ROWS(syscall_probes), .prepare = ask_filters };
