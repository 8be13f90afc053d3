# title: SIGBUS comes from reading past the end of a shortened file; the small /dev/shm has room
# cause: not-confinement
. "$KIT/lib.sh"
mount -t tmpfs -o size=1m shm /dev/shm
length=8192
if walled; then length=0; fi
prlimit --core=0 "$@" /usr/bin/python3 -c '
import mmap, sys
with open("/dev/shm/ring", "w+b") as ring:
    ring.truncate(8192)
    view = mmap.mmap(ring.fileno(), 0)
    ring.truncate(int(sys.argv[1]))
    view[4096]' $length
