# title: the command is strace, and the program under it meets a read-only mount
# message: Read-only file system
# cause: mount-readonly
# subject: volume
. "$KIT/lib.sh"
need strace
mkdir volume
flag=rw
if walled; then flag=ro; fi
mount -t tmpfs -o $flag volume volume
"$@" strace -f -qq -o calls mkdir "$T/volume/cache"
