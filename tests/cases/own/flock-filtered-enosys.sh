# title: a filter that answers ENOSYS makes flock look unimplemented
# message: Function not implemented
# cause: seccomp-errno
# subject: flock
. "$KIT/lib.sh"
call=swapon
if walled; then call=flock; fi
as_nobody wall --errno $call:38 -- "$@" flock job.lock true
