# title: uname dies under a filter, seen through make
# message: Bad system call
# cause: seccomp-kill
# subject: uname
. "$KIT/lib.sh"
need make
printf 'all:\n\t@uname -m\n' >Makefile
call=swapon
if walled; then call='uname'; fi
prlimit --core=0 wall --kill $call -- "$@" make -s
