# title: the new mount API opens hugetlbfs in a user namespace, then refuses to create it
# message: Operation not permitted
# cause: fs-not-userns-mountable
# also: cap-foreign-userns
. "$KIT/lib.sh"
need perl
grep -qw hugetlbfs /proc/filesystems || skip "needs hugetlbfs"
rootless=
if walled; then rootless=--map-root-user; fi
# 430 is fsopen, 431 is fsconfig and 6 is FSCONFIG_CMD_CREATE.
unshare $rootless --mount "$@" perl -e '
	(my $fs = syscall(430, my $type = "hugetlbfs", 0)) >= 0 or die "huge pages: open: $!\n";
	syscall(431, $fs, 6, 0, 0, 0) == 0 or die "huge pages: create: $!\n"'
