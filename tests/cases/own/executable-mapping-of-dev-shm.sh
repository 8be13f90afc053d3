# title: a JIT's shared mapping is refused because /dev/shm is noexec
# message: Operation not permitted
# cause: mount-noexec
# subject: /dev/shm
. "$KIT/lib.sh"
edit='.linux.seccomp = $seccomp'
if ! walled; then edit="$edit"' | (.mounts[] | select(.destination == "/dev/shm")).options -= ["noexec"]'; fi
in_container "$edit" "$@" /usr/bin/python3 -c '
import mmap
with open("/dev/shm/code", "w+b") as code:
    code.truncate(4096)
    mmap.mmap(code.fileno(), 4096, prot=mmap.PROT_READ | mmap.PROT_EXEC)'
