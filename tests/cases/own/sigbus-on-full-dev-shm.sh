# title: touching shared memory raises SIGBUS when /dev/shm is too small
# cause: disk-full
# subject: /dev/shm
. "$KIT/lib.sh"
size=32m
if walled; then size=2m; fi
mount -t tmpfs -o size=$size shm /dev/shm
prlimit --core=0 "$@" /usr/bin/python3 -c '
import mmap
with open("/dev/shm/batch", "w+b") as batch:
    batch.truncate(8 << 20)
    mmap.mmap(batch.fileno(), 0).write(bytes(8 << 20))'
