# title: EAGAIN is a held lock, under a task limit and a process limit
# message: Resource temporarily unavailable
# cause: not-confinement
. "$KIT/lib.sh"
install -m 666 /dev/null app.lock
exec 9<app.lock
if walled; then flock 9; fi
in_cgroup pids pids.max=32 prlimit --nproc=4096 setpriv --reuid=65534 --regid=65534 --clear-groups "$@" /usr/bin/python3 -c '
import fcntl
fcntl.flock(open("app.lock"), fcntl.LOCK_EX | fcntl.LOCK_NB)' 9<&-
