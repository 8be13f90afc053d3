# title: a filter kills for the debugging calls, so the fatal chown cannot be watched
# cause: seccomp-kill
# subject: fchownat
. "$KIT/lib.sh"
call=swapon
if walled; then call=fchownat; fi
touch f
wall --kill ptrace --kill process_vm_readv --kill $call -- "$@" chown 1 f
