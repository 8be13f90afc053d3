// SPDX-License-Identifier: 0BSD
/* The filter of the notification back end. */
#include "probes/trace/listener.h"

#include <linux/capability.h>
#include <linux/filter.h>
#include <sched.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/syscall.h>

#include "base/alloc.h"
#include "base/text.h"
#include "probes/arch.h"
#include "probes/state/status.h"

/* Linux 6.6: the two sides hand one CPU back and forth, which halves the cost of a round trip. */
#ifndef SECCOMP_IOCTL_NOTIF_SET_FLAGS
#define SECCOMP_IOCTL_NOTIF_SET_FLAGS SECCOMP_IOW(4, __u64)
#define SECCOMP_USER_NOTIF_FD_SYNC_WAKE_UP 1UL
#endif
#ifndef SECCOMP_FILTER_FLAG_WAIT_KILLABLE_RECV
#define SECCOMP_FILTER_FLAG_WAIT_KILLABLE_RECV (1UL << 5)
#endif

/* The hand-over carries this as its sixth argument, since nobody could answer for it yet. */
#define HANDING_OVER 0x68657074U
#define ARGUMENT(n) offsetof(struct seccomp_data, args[n])
#define NEW_NAMESPACES                                                                             \
	(CLONE_NEWNS | CLONE_NEWCGROUP | CLONE_NEWUTS | CLONE_NEWIPC | CLONE_NEWUSER |             \
	 CLONE_NEWPID | CLONE_NEWNET)

/* A signal can interrupt a call that waits to be reported, and it then fails with EINTR. No program
 * expects that of fork, brk or exit, so calls that name nothing and need no privilege pass by. */
static const char routine[] =
	"_llseek _newselect accept accept4 alarm arch_prctl brk clock_getres clock_gettime "
	"clock_gettime64 clock_nanosleep clock_nanosleep_time64 clone3 close close_range "
	"copy_file_range dup dup2 dup3 epoll_create epoll_create1 epoll_ctl epoll_pwait epoll_pwait2 "
	"epoll_wait eventfd eventfd2 exit exit_group fadvise64 fcntl fcntl64 fdatasync flock fork "
	"fstat fstat64 fstatfs fsync futex futex_time64 getcpu getcwd getdents getdents64 getegid "
	"getegid32 geteuid geteuid32 getgid getgid32 getgroups getitimer getpeername getpgid getpgrp "
	"getpid getppid getpriority getrandom getresgid getresuid getrlimit getrusage getsid "
	"getsockname getsockopt gettid gettimeofday getuid getuid32 ioctl kill lseek madvise "
	"membarrier mmap mmap2 mprotect mremap msync munmap nanosleep pause pipe pipe2 poll ppoll "
	"pread64 preadv preadv2 prlimit64 pselect6 pwrite64 pwritev pwritev2 read readv recvfrom "
	"recvmmsg recvmsg restart_syscall rseq rt_sigaction rt_sigpending rt_sigprocmask "
	"rt_sigreturn rt_sigsuspend rt_sigtimedwait sched_getaffinity sched_yield select sendfile "
	"set_robust_list set_thread_area set_tid_address set_tls setitimer setpgid setsid "
	"setsockopt shutdown sigaction sigaltstack sigprocmask sigreturn splice sysinfo tgkill time "
	"timer_create timer_delete timer_settime timerfd_create timerfd_settime times tkill "
	"ugetrlimit umask uname vfork wait4 waitid waitpid write writev";

static void emit(struct listener_plan *plan, struct sock_filter instruction)
{
	*ARRAY_PUSH(plan->code, plan->length) = instruction;
}

#define LOAD(offset) ((struct sock_filter)BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offset))
#define RETURN(verdict) ((struct sock_filter)BPF_STMT(BPF_RET | BPF_K, verdict))
#define JUMP(test, value, yes, no)                                                                 \
	((struct sock_filter)BPF_JUMP(BPF_JMP | (test) | BPF_K, value, yes, no))

/* The call passes by if the test on the low half of an argument comes out as `passes_if`. */
static void emit_guarded(struct listener_plan *plan, uint32_t number, uint32_t argument_at,
			 uint16_t test, uint32_t value, bool passes_if)
{
	emit(plan, JUMP(BPF_JEQ, number, 0, 4));
	emit(plan, LOAD(argument_at));
	emit(plan, JUMP(test, value, !passes_if, passes_if));
	emit(plan, RETURN(SECCOMP_RET_ALLOW));
	emit(plan, RETURN(SECCOMP_RET_USER_NOTIF));
}

static void emit_architecture(struct listener_plan *plan, uint32_t arch, const struct strlist *also)
{
	char name[32];

	emit(plan, LOAD(offsetof(struct seccomp_data, arch)));
	emit(plan, JUMP(BPF_JEQ, arch, 1, 0));
	size_t skip = plan->length;
	emit(plan, JUMP(BPF_JA, 0, 0, 0));
	emit(plan, LOAD(offsetof(struct seccomp_data, nr)));
	for (uint32_t number = 0; number < ARCH_CALL_LIMIT; number++) {
		arch_call_name(arch, number, name);
		bool asked_for = strlist_has(also, name);

		if (!asked_for && text_among(name, routine)) {
			emit(plan, JUMP(BPF_JEQ, number, 0, 1));
			emit(plan, RETURN(SECCOMP_RET_ALLOW));
		} else if (!asked_for && text_equal(name, "clone")) {
			emit_guarded(plan, number, ARGUMENT(0), BPF_JSET, NEW_NAMESPACES, false);
		} else if (arch == ARCH_NATIVE && text_among(name, "sendmsg close")) {
			emit_guarded(plan, number, ARGUMENT(5), BPF_JEQ, HANDING_OVER, true);
		}
	}
	emit(plan, RETURN(SECCOMP_RET_USER_NOTIF));
	plan->code[skip].k = plan->length - skip - 1;
}

int listener_plan_make(const struct strlist *also, struct listener_plan *out, struct error *err)
{
	int ends[2];

	*out = (struct listener_plan){ .ours = -1, .theirs = -1 };
	if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) < 0)
		return error_set(err, errno, "cannot make a socket pair");
	out->ours = ends[0];
	out->theirs = ends[1];
	emit_architecture(out, ARCH_NATIVE, also);
	emit_architecture(out, ARCH_COMPAT, also);
	emit(out, RETURN(SECCOMP_RET_ERRNO | ENOSYS));
	return 0;
}

void listener_plan_free(struct listener_plan *plan)
{
	free(take_ptr(&plan->code));
	fd_close(&plan->ours);
	fd_close(&plan->theirs);
}

bool listener_needs_no_new_privs(void)
{
	auto_close int dir = pid_dir_open(0, NULL);
	auto_status struct status ours = { 0 };

	return status_read(dir, &ours, NULL) < 0 ||
	       (ours.no_new_privs != 1 && !status_has_cap(&ours, CAPS_EFFECTIVE, CAP_SYS_ADMIN));
}

/* The message is the errno of loading the filter, with the listener attached if that is 0. */
struct handover {
	int errnum;
	struct iovec span;
	struct msghdr message;
	_Alignas(struct cmsghdr) char control[CMSG_SPACE(sizeof(int))];
};

static void handover_init(struct handover *out)
{
	*out = (struct handover){ .span = { &out->errnum, sizeof(out->errnum) } };
	out->message = (struct msghdr){ .msg_iov = &out->span,
					.msg_iovlen = 1,
					.msg_control = out->control,
					.msg_controllen = sizeof(out->control) };
}

static int load(const struct listener_plan *plan)
{
	struct sock_fprog program = { plan->length, plan->code };
	/* Linux 5.19: once we have taken a notification, only a fatal signal interrupts it. */
	unsigned long flags = SECCOMP_FILTER_FLAG_NEW_LISTENER | SECCOMP_FILTER_FLAG_SPEC_ALLOW;
	long listener = syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER,
				flags | SECCOMP_FILTER_FLAG_WAIT_KILLABLE_RECV, &program);

	if (listener < 0 && errno == EINVAL)
		listener = syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, flags, &program);
	return (int)listener;
}

void listener_install(void *context)
{
	const struct listener_plan *plan = context;
	struct handover handover;

	/* A listener that lay unread in the socket would keep us waiting after heptad's death. */
	close(plan->ours);
	int listener = load(plan);
	if (listener < 0 && errno == EACCES && prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0)
		listener = load(plan);
	handover_init(&handover);

	struct cmsghdr *rights = (struct cmsghdr *)handover.control;
	*rights = (struct cmsghdr){ CMSG_LEN(sizeof(int)), SOL_SOCKET, SCM_RIGHTS };
	memcpy(CMSG_DATA(rights), &listener, sizeof(listener));
	if (listener < 0) {
		handover.errnum = errno;
		handover.message.msg_controllen = 0;
	}
	long sent = syscall(SYS_sendmsg, plan->theirs, &handover.message, MSG_NOSIGNAL, 0L, 0L,
			    (long)HANDING_OVER);
	syscall(SYS_close, listener, 0L, 0L, 0L, 0L, (long)HANDING_OVER);
	if (listener < 0 || sent < 0)
		_exit(125);
}

int listener_receive(struct listener_plan *plan, struct error *err)
{
	struct handover handover;
	int listener = -1;

	fd_close(&plan->theirs);
	handover_init(&handover);
	if (TEMP_FAILURE_RETRY(recvmsg(plan->ours, &handover.message, MSG_CMSG_CLOEXEC)) < 0)
		return error_set(err, errno, "cannot receive the seccomp listener");
	if (handover.errnum)
		return error_set(err, handover.errnum, "cannot load a filter with a listener");

	const struct cmsghdr *rights = CMSG_FIRSTHDR(&handover.message);
	if (!rights || rights->cmsg_type != SCM_RIGHTS)
		return error_set(err, 0, "the seccomp listener was not handed over");
	memcpy(&listener, CMSG_DATA(rights), sizeof(listener));
	ioctl(listener, SECCOMP_IOCTL_NOTIF_SET_FLAGS, SECCOMP_USER_NOTIF_FD_SYNC_WAKE_UP);
	return listener;
}

bool listener_take(int listener, struct seccomp_notif *out)
{
	memset(out, 0, sizeof(*out));
	return ioctl(listener, SECCOMP_IOCTL_NOTIF_RECV, out) == 0;
}

static bool respond(int listener, struct seccomp_notif_resp response)
{
	return TEMP_FAILURE_RETRY(ioctl(listener, SECCOMP_IOCTL_NOTIF_SEND, &response)) == 0;
}

bool listener_continue(int listener, uint64_t id)
{
	return respond(listener, (struct seccomp_notif_resp){
					 .id = id, .flags = SECCOMP_USER_NOTIF_FLAG_CONTINUE });
}

bool listener_answer(int listener, uint64_t id, int64_t result)
{
	return respond(listener,
		       result < 0 ? (struct seccomp_notif_resp){ .id = id, .error = (int)result }
				  : (struct seccomp_notif_resp){ .id = id, .val = result });
}
