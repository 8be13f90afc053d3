# title: Yama lets a process trace only its descendants
# message: Permission denied
# cause: ptrace-denied
. "${0%/*}/lib"
mkfifo -m 666 ready
as_nobody sh -c 'echo $$ >ready; exec sleep 60' >&- 2>&- &
read -r sleeper <ready
trap 'kill $sleeper' EXIT
with_sysctl kernel.yama.ptrace_scope=1 as_nobody "$@" dd if="/proc/$sleeper/mem" count=0
