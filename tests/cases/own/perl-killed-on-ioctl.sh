# title: a filter kills for ioctl
# cause: seccomp-kill
# subject: ioctl
. "$KIT/lib.sh"
call=swapon
if walled; then call=ioctl; fi
prlimit --core=0 wall --kill $call -- "$@" perl -e 1
