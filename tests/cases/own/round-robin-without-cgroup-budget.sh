# title: CAP_SYS_NICE does not help in a cpu cgroup that has no real-time budget
# message: Operation not permitted
# cause: cgroup-rt-budget
. "$KIT/lib.sh"
own=/sys/fs/cgroup/cpu$(sed -n 's/^[0-9]*:cpu://p' /proc/self/cgroup)
[ "$(cat "$own/cpu.rt_runtime_us" 2>/dev/null || echo 0)" -ge 100000 ] || skip "needs real-time group scheduling"
budget=10000
if walled; then budget=0; fi
in_cgroup cpu cpu.rt_runtime_us=$budget "$@" /usr/bin/python3 -c '
import os
os.sched_setscheduler(0, os.SCHED_RR, os.sched_param(10))
os._exit(0)'
