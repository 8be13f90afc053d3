# title: a volume fills up where a filter kills whoever calls ptrace
# message: No space left on device
# cause: disk-full
# subject: logs
. "$KIT/lib.sh"
size=8m
if walled; then size=64k; fi
mkdir logs && mount -t tmpfs -o size=$size logs logs
seq 50000 >events
wall --kill ptrace -- "$@" cp events "$T/logs/events"
