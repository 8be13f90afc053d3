# title: a grandchild of make dies of SIGSYS
# message: Bad system call
# cause: seccomp-kill
# subject: sched_setaffinity
. "$KIT/lib.sh"
need make
printf 'bench:\n\t@taskset -c "$$(sed -n "s/^Cpus_allowed_list:.//p" /proc/self/status)" true && touch bench\n' >Makefile
call=swapon
if walled; then call=sched_setaffinity; fi
wall --kill $call -- "$@" make -s
