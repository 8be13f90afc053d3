# title: Yama keeps ptrace for CAP_SYS_PTRACE, so heptad cannot trace either
# message: Operation not permitted
# cause: ptrace-denied
. "${0%/*}/lib"
need strace
with_sysctl kernel.yama.ptrace_scope=2 as_nobody "$@" strace -o /dev/null true
