# title: an old profile answers statx with EPERM, and a readable file cannot be examined
# message: Operation not permitted
# cause: seccomp-errno
# subject: statx
. "$KIT/lib.sh"
touch report
call=swapon
if walled; then call=statx; fi
as_nobody wall --errno $call:1 -- "$@" stat -c %s report
