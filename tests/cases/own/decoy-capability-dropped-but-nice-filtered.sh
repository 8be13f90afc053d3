# title: lowering one's own priority needs no capability; a filter refuses it
# message: Operation not permitted
# cause: seccomp-errno
# subject: setpriority
. "$KIT/lib.sh"
call=swapon
if walled; then call=setpriority; fi
as_nobody wall --errno $call:1 -- "$@" sh -c 'renice -n 19 -p $$'
