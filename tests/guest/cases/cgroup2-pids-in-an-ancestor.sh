# title: fork fails at the task limit of a parent cgroup
# message: fork
# cause: cgroup-pids
# subject: pids.max
. "${0%/*}/lib"
in_cgroup2 pids.max=8 "$@" sh -c 'for i in 1 2 3 4 5 6 7 8 9 10; do sleep 3 >&- 2>&- & done'
