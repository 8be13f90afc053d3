# title: ls dies under a filter that kills for a call that heptad uses too
# message: Bad system call
# cause: seccomp-kill
# subject: statx
. "$KIT/lib.sh"
call=swapon
if walled; then call=statx; fi
prlimit --core=0 wall --kill $call -- "$@" sh -ec 'ls -l /etc/passwd; echo done'
