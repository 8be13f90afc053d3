# title: a sealed memory file refuses a write in a sandbox
# message: Operation not permitted
# cause: not-confinement
. "$KIT/lib.sh"
seal=0
if walled; then seal=8; fi
in_container '.linux.seccomp = $seccomp' "$@" /usr/bin/python3 -c "
import os, fcntl
fd = os.memfd_create('m', os.MFD_ALLOW_SEALING); fcntl.fcntl(fd, fcntl.F_ADD_SEALS, $seal); os.write(fd, b'x')"
