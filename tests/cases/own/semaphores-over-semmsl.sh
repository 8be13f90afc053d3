# title: a semaphore set is an invalid argument above the IPC namespace's kernel.sem
# message: Invalid argument
# cause: sysctl-limit
# subject: sem
. "$KIT/lib.sh"
each=250
if walled; then each=16; fi
unshare --ipc sh -c 'echo "$0 32000 32 128" >/proc/sys/kernel/sem && exec "$@"' $each "$@" ipcmk --semaphore 64
