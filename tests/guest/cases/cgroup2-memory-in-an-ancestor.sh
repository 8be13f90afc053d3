# title: the memory limit of a parent cgroup kills the command
# cause: cgroup-memory
# subject: memory.max
. "${0%/*}/lib"
in_cgroup2 memory.max=24M "$@" dd if=/dev/zero of=/dev/null bs=48M count=1
