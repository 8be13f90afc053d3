# title: Python's bare EPERM from a filtered call
# message: Operation not permitted
# cause: seccomp-errno
# subject: sched_setaffinity
. "$KIT/lib.sh"
call=swapon
if walled; then call=sched_setaffinity; fi
as_nobody wall --errno $call:1 -- "$@" /usr/bin/python3 -c 'import os; os.sched_setaffinity(0, os.sched_getaffinity(0))'
