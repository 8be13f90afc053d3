# title: mount_setattr cannot make an inherited read-only mount writable
# message: Operation not permitted
# cause: mount-locked
. "$KIT/lib.sh"
need perl
mkdir store
outside=true inside='mount -t tmpfs -o ro store store'
if walled; then outside=$inside inside=true; fi
$outside
# 442 is mount_setattr, here clearing MOUNT_ATTR_RDONLY.
unshare --map-root-user --mount sh -c "$inside"' && exec "$@"' sh "$@" perl -e '
	my ($path, $change) = ("store", pack "Q4", 0, 1, 0, 0);
	syscall(442, -100, $path, 0, $change, 32) == 0 or die "cannot make $path writable: $!\n"'
