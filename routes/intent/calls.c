// SPDX-License-Identifier: 0BSD
/* Which system calls a workload may make. Names that an architecture lacks do no harm. */
#include "routes/intent/calls.h"

#include <linux/capability.h>

#include "base/text.h"

#define SOCKET_CALLS "socket connect bind listen socketcall"
#define IPC_CALLS                                                                                  \
	"ipc msgctl msgget msgrcv msgsnd semctl semget semop semtimedop semtimedop_time64 shmat "  \
	"shmctl shmdt shmget mq_open mq_unlink"
#define DEBUGGER_CALLS "ptrace process_vm_readv process_vm_writev kcmp"
#define MOUNT_CALLS                                                                                \
	"mount umount umount2 pivot_root fsopen fsconfig fsmount fspick open_tree open_tree_attr " \
	"move_mount mount_setattr"

static const char *const allowed[] = {
	/* Files */
	"access faccessat faccessat2 open openat openat2 creat close close_range dup dup2 dup3 "
	"read readv pread64 preadv preadv2 write writev pwrite64 pwritev pwritev2 lseek _llseek "
	"fcntl fcntl64 ioctl flock fsync fdatasync sync syncfs sync_file_range sync_file_range2 "
	"arm_sync_file_range fadvise64 fadvise64_64 arm_fadvise64_64 readahead cachestat fallocate "
	"truncate truncate64 ftruncate ftruncate64 sendfile sendfile64 copy_file_range splice tee "
	"vmsplice pipe pipe2 memfd_create",
	/* Names and attributes */
	"stat stat64 lstat lstat64 fstat fstat64 newfstatat fstatat64 statx statfs statfs64 "
	"fstatfs fstatfs64 statmount listmount getdents getdents64 getcwd chdir fchdir mkdir "
	"mkdirat rmdir mknod mknodat link linkat unlink unlinkat symlink symlinkat readlink "
	"readlinkat rename renameat renameat2 chmod fchmod fchmodat fchmodat2 chown chown32 fchown "
	"fchown32 lchown lchown32 fchownat umask utime utimes futimesat utimensat utimensat_time64 "
	"getxattr lgetxattr fgetxattr getxattrat setxattr lsetxattr fsetxattr setxattrat listxattr "
	"llistxattr flistxattr listxattrat removexattr lremovexattr fremovexattr removexattrat "
	"name_to_handle_at",
	/* Waiting */
	"select _newselect pselect6 pselect6_time64 poll ppoll ppoll_time64 epoll_create "
	"epoll_create1 epoll_ctl epoll_wait epoll_pwait epoll_pwait2 eventfd eventfd2 inotify_init "
	"inotify_init1 inotify_add_watch inotify_rm_watch io_setup io_destroy io_submit io_cancel "
	"io_getevents io_pgetevents io_pgetevents_time64 futex futex_time64 futex_waitv futex_wake "
	"futex_wait futex_requeue get_robust_list set_robust_list restart_syscall pause",
	/* Memory */
	"brk mmap mmap2 munmap mremap mprotect madvise mincore msync mlock mlock2 munlock mlockall "
	"munlockall mseal membarrier map_shadow_stack pkey_alloc pkey_free pkey_mprotect "
	"get_mempolicy set_mempolicy mbind",
	/* Processes */
	"fork vfork clone unshare execve execveat exit exit_group wait4 waitid waitpid getpid "
	"getppid gettid getpgid getpgrp setpgid getsid setsid set_tid_address set_thread_area "
	"set_tls cacheflush get_thread_area arch_prctl prctl personality rseq pidfd_open getrlimit ugetrlimit "
	"setrlimit prlimit64 getrusage times getpriority setpriority nice ioprio_get ioprio_set "
	"getcpu sched_yield sched_getaffinity sched_setaffinity sched_getattr sched_setattr "
	"sched_getparam sched_setparam sched_getscheduler sched_setscheduler "
	"sched_get_priority_max sched_get_priority_min sched_rr_get_interval "
	"sched_rr_get_interval_time64 uname sysinfo getrandom",
	/* Credentials, and confining oneself further */
	"getuid getuid32 geteuid geteuid32 getgid getgid32 getegid getegid32 getresuid getresuid32 "
	"getresgid getresgid32 getgroups getgroups32 setuid setuid32 setgid setgid32 setreuid "
	"setreuid32 setregid setregid32 setresuid setresuid32 setresgid setresgid32 setfsuid "
	"setfsuid32 setfsgid setfsgid32 setgroups setgroups32 capget capset seccomp "
	"landlock_create_ruleset landlock_add_rule landlock_restrict_self lsm_get_self_attr "
	"lsm_list_modules",
	/* Signals and time */
	"kill tkill tgkill pidfd_send_signal signal sigaction rt_sigaction sigprocmask "
	"rt_sigprocmask sigpending rt_sigpending sigsuspend rt_sigsuspend sigreturn rt_sigreturn "
	"rt_sigtimedwait rt_sigtimedwait_time64 rt_sigqueueinfo rt_tgsigqueueinfo sigaltstack "
	"signalfd signalfd4 alarm getitimer setitimer time gettimeofday clock_gettime "
	"clock_gettime64 clock_getres clock_getres_time64 clock_nanosleep clock_nanosleep_time64 "
	"nanosleep timer_create timer_delete timer_getoverrun timer_gettime timer_gettime64 "
	"timer_settime timer_settime64 timerfd_create timerfd_gettime timerfd_gettime64 "
	"timerfd_settime timerfd_settime64",
	/* Sockets and IPC */
	"socketpair accept accept4 shutdown getsockname getpeername getsockopt setsockopt send "
	"sendto sendmsg sendmmsg recv recvfrom recvmsg recvmmsg recvmmsg_time64 mq_getsetattr "
	"mq_notify mq_timedreceive mq_timedreceive_time64 mq_timedsend mq_timedsend_time64",
	SOCKET_CALLS,
	IPC_CALLS,
	DEBUGGER_CALLS,
};

/* These get EPERM, as they would from the kernel without privilege. The rest get ENOSYS, so that
 * libc falls back: clone3 above all, whose flags a filter cannot read. */
static const char denied[] = MOUNT_CALLS
	" chroot setns sethostname setdomainname acct reboot swapon swapoff syslog vhangup "
	"init_module finit_module delete_module kexec_load kexec_file_load iopl ioperm modify_ldt "
	"settimeofday stime clock_settime clock_settime64 clock_adjtime clock_adjtime64 adjtimex "
	"quotactl quotactl_fd open_by_handle_at fanotify_init fanotify_mark bpf perf_event_open "
	"userfaultfd add_key request_key keyctl io_uring_setup io_uring_enter io_uring_register "
	"pidfd_getfd process_madvise move_pages migrate_pages lsm_set_self_attr";

/* The first row that applies decides. An option of 0 always applies. */
static const struct {
	enum call_option option;
	enum call_verdict verdict;
	const char *names;
} exceptions[] = {
	{ CALLS_NO_SOCKETS, CALL_DENIED, SOCKET_CALLS },
	{ CALLS_NO_SOCKETS, CALL_GUARDED, "socketpair" },
	{ CALLS_NO_IPC, CALL_DENIED, IPC_CALLS },
	{ CALLS_NO_DEBUGGER, CALL_DENIED, DEBUGGER_CALLS },
	{ CALLS_PLAIN_TCP, CALL_DENIED, "socketcall" },
	{ CALLS_PLAIN_TCP, CALL_GUARDED, "sendto sendmsg sendmmsg" },
	{ CALLS_NO_SETID, CALL_UNKNOWN, "openat2 fchmodat2" },
	{ CALLS_NO_SETID, CALL_GUARDED, "chmod fchmod fchmodat open openat creat mknod mknodat" },
	{ CALLS_MOUNT, CALL_ALLOWED, MOUNT_CALLS },
	{ CALLS_CHROOT, CALL_ALLOWED, "chroot" },
	{ CALLS_HOSTNAME, CALL_ALLOWED, "sethostname setdomainname" },
	{ 0, CALL_GUARDED, "clone unshare ioctl socket socketcall ipc" },
};

struct call_policy call_policy_of(const struct intent *intent, const struct caller *caller)
{
	uint64_t caps = meaning_caps(intent);
	struct identity id = meaning_identity(intent, caller);
	struct call_policy policy = { 0, &intent->allow_calls, &intent->deny_calls };

	if (id.stands_in && (intent_get(intent, "rw") || intent->save_changes))
		policy.options |= CALLS_NO_SETID;
	if (!intent->host_network && intent_waives(intent, CONTROL_NET_NAMESPACE))
		policy.options |= CALLS_NO_SOCKETS;
	if (intent_waives(intent, CONTROL_IPC_NAMESPACE))
		policy.options |= CALLS_NO_IPC;
	if (intent_waives(intent, CONTROL_PID_NAMESPACE))
		policy.options |= CALLS_NO_DEBUGGER;
	if (meaning_wants(intent, CONTROL_TCP_PORTS))
		policy.options |= CALLS_PLAIN_TCP;
	if (intent->allow_mount)
		policy.options |= CALLS_MOUNT;
	if (caps & (1ULL << CAP_SYS_CHROOT))
		policy.options |= CALLS_CHROOT;
	if (intent->caps & (1ULL << CAP_SYS_ADMIN))
		policy.options |= CALLS_HOSTNAME;
	if (caps & (1ULL << CAP_NET_RAW))
		policy.options |= CALLS_PACKET;
	return policy;
}

enum call_verdict call_policy_verdict(const struct call_policy *policy, const char *name)
{
	if (policy->denied && strlist_has(policy->denied, name))
		return CALL_DENIED;
	if (policy->allowed && strlist_has(policy->allowed, name))
		return CALL_ALLOWED;
	for (size_t i = 0; i < ARRAY_LEN(exceptions); i++)
		if (!(exceptions[i].option & ~policy->options) &&
		    text_among(name, exceptions[i].names))
			return exceptions[i].verdict;
	for (size_t i = 0; i < ARRAY_LEN(allowed); i++)
		if (text_among(name, allowed[i]))
			return CALL_ALLOWED;
	return text_among(name, denied) ? CALL_DENIED : CALL_UNKNOWN;
}

enum call_verdict meaning_call(const struct intent *intent, const struct caller *caller,
			       const char *name)
{
	struct call_policy policy = call_policy_of(intent, caller);

	return meaning_wants(intent, CONTROL_SECCOMP) ? call_policy_verdict(&policy, name)
						      : CALL_ALLOWED;
}
