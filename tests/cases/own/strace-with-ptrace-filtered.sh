# title: strace cannot trace its own child, because of a filter and not the access check
# message: Operation not permitted
# cause: seccomp-errno
# subject: ptrace
. "$KIT/lib.sh"
need strace
call=swapon
if walled; then call=ptrace; fi
wall --errno $call:1 -- "$@" strace -qq -o calls true
