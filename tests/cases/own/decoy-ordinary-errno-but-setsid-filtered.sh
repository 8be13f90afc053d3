# title: setsid has an ordinary EPERM of its own, but this one is a filter's
# message: Operation not permitted
# cause: seccomp-errno
# subject: setsid
. "$KIT/lib.sh"
call=swapon
if walled; then call=setsid; fi
"$@" wall --errno $call:1 -- setsid --wait true
