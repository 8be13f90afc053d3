// SPDX-License-Identifier: 0BSD
/* The virtualization plane: the ways to watch a child of ours, by ptrace and by notification. */
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/prctl.h>
#include <sys/ptrace.h>
#include <sys/uio.h>

#include "base/child.h"
#include "base/file.h"
#include "base/text.h"
#include "probes/planes/trial.h"

enum { IDLE_HELPER_S = 10 };

/* A helper is a fork, so it has this at the same address. */
static const char marker[] = "heptad probe";

static void check_marker(struct trial *trial, const char *copy)
{
	if (trial->out->result == RESULT_ALLOWED && memcmp(copy, marker, sizeof(marker)) != 0)
		trial_conclude(trial, RESULT_DENIED, "it succeeded, yet gave other bytes");
}

static void start_idle_helper(struct trial *trial)
{
	trial_begin(trial, "fork()");
	pid_t pid = trial_fork(trial);

	if (pid == 0) {
		/* Should a filter keep it from asking for the death signal, it still ends. */
		sleep(IDLE_HELPER_S);
		_exit(0);
	}
	if (pid > 0)
		trial_errno(trial, 0);
}

static void read_by_call(struct trial *trial, uint64_t address)
{
	char copy[sizeof(marker)] = "";
	const uint64_t local[] = { POINTER(copy), sizeof(copy) },
		       remote[] = { address, sizeof(copy) };

	trial_begin(trial, "process_vm_readv(child)");
	TRY_CALL(trial, SYS_process_vm_readv, trial->helper, POINTER(local), 1, POINTER(remote), 1);
	check_marker(trial, copy);
}

/* In the procfs of another PID namespace our child's number is a stranger's. */
static bool proc_is_ours(void)
{
	auto_free char *self = file_read_link(AT_FDCWD, "/proc/self");
	uint64_t pid;

	return self && text_to_u64(self, &pid) && pid == (uint64_t)getpid();
}

static void read_by_file(struct trial *trial, uint64_t address)
{
	char path[32], copy[sizeof(marker)] = "";

	snprintf(path, sizeof(path), "/proc/%d/mem", trial->helper);
	trial_begin(trial, "open(/proc/CHILD/mem)");
	if (!proc_is_ours()) {
		trial_conclude(trial, RESULT_UNKNOWN,
			       "no /proc of our own PID namespace is mounted");
		return;
	}

	auto_close int fd = open(path, O_RDONLY | O_CLOEXEC);
	if (trial_errno(trial, fd < 0 ? errno : 0))
		TRY(trial, pread(fd, copy, sizeof(copy), (off_t)address), "pread(/proc/CHILD/mem)");
	check_marker(trial, copy);
}

static void try_vm_read(struct trial *trial)
{
	read_by_call(trial, POINTER(marker));
}

static void try_proc_mem(struct trial *trial)
{
	read_by_file(trial, POINTER(marker));
}

static void try_seize(struct trial *trial)
{
	trial_begin(trial, "ptrace(PTRACE_SEIZE, child)");
	TRY_CALL(trial, SYS_ptrace, PTRACE_SEIZE, trial->helper);
	trial_absent_if(trial, EIO);
}

static void try_traceme(struct trial *trial)
{
	trial_begin(trial, "ptrace(PTRACE_TRACEME)");
	pid_t pid = trial_fork(trial);

	if (pid == 0) {
		if (ptrace(PTRACE_TRACEME, 0, NULL, NULL) < 0)
			_exit(errno);
		kill(getpid(), SIGWINCH); /* which stops only a process that is traced */
		_exit(0);
	}
	if (pid < 0)
		return;
	if (trial_await(trial))
		trial_errno(trial, 0);
	else if (trial->out->result == RESULT_ALLOWED)
		trial_conclude(trial, RESULT_DENIED, "it returned 0, yet the child is not traced");
	else if (trial->out->result == RESULT_ABSENT)
		trial->out->result = RESULT_DENIED; /* every kernel has ptrace */
}

static void try_syscall_info(struct trial *trial)
{
	uint64_t info[16];

	trial_begin(trial, "ptrace(PTRACE_GET_SYSCALL_INFO)");
	TRY_CALL(trial, SYS_ptrace, PTRACE_GET_SYSCALL_INFO, trial->helper, sizeof(info),
		 POINTER(info));
	trial_absent_if(trial, EIO);
}

static const struct probe ptrace_probes[] = {
	{ "virtualization.child", "Can a child be started, to be watched?",
	  .run = start_idle_helper },
	{ "virtualization.proc_mem", "Can a child's memory be read through /proc?", try_proc_mem,
	  .needs = "virtualization.child" },
	{ "virtualization.vm_read", "Can a child's memory be read by process_vm_readv?",
	  try_vm_read, .needs = "virtualization.child" },
	{ "virtualization.ptrace.seize", "Can a running child be traced?", try_seize,
	  .needs = "virtualization.child" },
	{ "virtualization.ptrace.traceme", "Can a child ask to be traced?", .run = try_traceme },
	{ "virtualization.ptrace.syscall_info", "Does the kernel describe a tracee's call?",
	  try_syscall_info, .needs = "virtualization.ptrace.traceme" },
};

const struct probe_group ptrace_group = { PLANE_VIRTUALIZATION, GROUP_ALONE,
					  PROBE_ROWS(ptrace_probes), .has_helpers = true };

/* The filters act on chdir, which is harmless here and which every profile lets through. */
enum { WATCHED_CALL = SYS_chdir, INJECTED_ERRNO = ECHRNG };

static long load_filter(struct trial *trial, int number, uint32_t action, unsigned int flags)
{
	struct sock_filter code[] = {
		BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
		BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, number, 0, 1),
		BPF_STMT(BPF_RET | BPF_K, action),
		BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
	};
	struct sock_fprog program = { ARRAY_LEN(code), code };

	child_try_prctl(PR_SET_NO_NEW_PRIVS, 1);
	long result =
		TRY_CALL(trial, SYS_seccomp, SECCOMP_SET_MODE_FILTER, flags, POINTER(&program));
	trial_absent_if(trial, EINVAL);
	return result;
}

static void try_filter(struct trial *trial)
{
	trial_begin(trial, "seccomp(SECCOMP_SET_MODE_FILTER)");
	if (load_filter(trial, SYS_fchdir, SECCOMP_RET_ERRNO | INJECTED_ERRNO, 0) >= 0 &&
	    (fchdir(-1) == 0 || errno != INJECTED_ERRNO))
		trial_conclude(trial, RESULT_DENIED, "it returned 0, yet the filter has no effect");
}

static void try_listener(struct trial *trial)
{
	trial_begin(trial, "seccomp(SECCOMP_FILTER_FLAG_NEW_LISTENER)");
	trial_hold(trial, (int)load_filter(trial, WATCHED_CALL, SECCOMP_RET_USER_NOTIF,
					   SECCOMP_FILTER_FLAG_NEW_LISTENER));
}

/* Sends *fd, or receives it. Returns -1 with errno set; ECONNRESET if the other side is gone. */
static int pass_descriptor(int channel, int *fd, bool sending)
{
	union {
		struct cmsghdr header;
		char space[CMSG_SPACE(sizeof(int))];
	} control = { .header = { .cmsg_len = CMSG_LEN(sizeof(int)),
				  .cmsg_level = SOL_SOCKET,
				  .cmsg_type = SCM_RIGHTS } };
	struct iovec byte = { &(char){ 0 }, 1 };
	struct msghdr message = { .msg_iov = &byte,
				  .msg_iovlen = 1,
				  .msg_control = &control,
				  .msg_controllen = sizeof(control) };

	memcpy(CMSG_DATA(&control.header), fd, sizeof(*fd));
	ssize_t count = sending ? sendmsg(channel, &message, 0) : recvmsg(channel, &message, 0);
	if (count < 0)
		return -1;
	if (count == 0 || message.msg_controllen == 0) {
		errno = count ? EMFILE : ECONNRESET;
		return -1;
	}
	memcpy(fd, CMSG_DATA(&control.header), sizeof(*fd));
	return 0;
}

/* The helper sends the listener, makes the watched call, and exits with what that returned. */
static void try_handover(struct trial *trial)
{
	int pair[2];

	if (!TRY(trial, socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, pair), "socketpair()"))
		return;

	auto_close int ours = pair[0], theirs = pair[1];
	trial_begin(trial, "sendmsg(SCM_RIGHTS, listener)");
	pid_t pid = trial_fork(trial);
	if (pid == 0)
		_exit(pass_descriptor(theirs, &trial->fd, true) < 0 || chdir(marker) < 0 ? errno
											 : 0);
	fd_close(&theirs);
	fd_close(&trial->fd);
	if (pid > 0 &&
	    !trial_errno(trial, pass_descriptor(ours, &trial->fd, false) < 0 ? errno : 0) &&
	    trial->out->errnum == ECONNRESET)
		trial_await(trial);
}

static void try_read(struct trial *trial)
{
	struct seccomp_notif event = { 0 };

	if (!TRY(trial, ioctl(trial->fd, SECCOMP_IOCTL_NOTIF_RECV, &event),
		 "ioctl(SECCOMP_IOCTL_NOTIF_RECV)"))
		return;
	trial->token = event.id;
	read_by_file(trial, event.data.args[0]);
	if (trial->out->result != RESULT_ALLOWED)
		read_by_call(trial, event.data.args[0]);
}

static void try_inject(struct trial *trial)
{
	struct seccomp_notif_resp reply = { .id = trial->token, .error = -INJECTED_ERRNO };

	if (!TRY(trial, ioctl(trial->fd, SECCOMP_IOCTL_NOTIF_SEND, &reply),
		 "ioctl(SECCOMP_IOCTL_NOTIF_SEND)"))
		return;
	trial_await(trial);
	if (trial->out->errnum == INJECTED_ERRNO)
		trial_errno(trial, 0);
	else
		trial_conclude(trial, RESULT_DENIED, "the call did not return what was injected");
}

static const struct probe notify_probes[] = {
	{ "virtualization.seccomp.filter", "Does a new seccomp filter take effect?",
	  .run = try_filter },
	{ "virtualization.notify.listener", "Can a filter have a listener?", .run = try_listener },
	{ "virtualization.notify.handover", "Can the listener be handed to another process?",
	  try_handover, .needs = "virtualization.notify.listener" },
	{ "virtualization.notify.read", "Can that process read a held call's arguments?", try_read,
	  .needs = "virtualization.notify.handover" },
	{ "virtualization.notify.inject", "Can it choose what the call returns?", try_inject,
	  .needs = "virtualization.notify.read" },
};

const struct probe_group notify_group = { PLANE_VIRTUALIZATION, GROUP_ALONE,
					  PROBE_ROWS(notify_probes), .has_helpers = true };
