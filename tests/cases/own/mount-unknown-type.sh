# title: mounting a filesystem type that the kernel lacks
# message: unknown filesystem type
# cause: fs-unsupported
# subject: aufs
. "$KIT/lib.sh"
type=tmpfs
if walled; then type=aufs; fi
! grep -qw aufs /proc/filesystems || skip "needs a kernel without aufs"
mkdir m
"$@" mount -t $type none m
