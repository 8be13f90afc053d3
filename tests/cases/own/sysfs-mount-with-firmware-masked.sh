# title: a fresh sysfs is refused because part of the visible one is covered
# message: permission denied
# cause: proc-overmounted
. "$KIT/lib.sh"
[ -d /sys/firmware ] || skip "needs /sys/firmware"
mkdir sys
if walled; then mount -t tmpfs -o ro mask /sys/firmware; fi
unshare --map-root-user --mount --net "$@" mount -t sysfs sysfs sys
