# title: root holds CAP_MKNOD, but the device policy lacks the m permission
# message: Operation not permitted
# cause: device-cgroup
. "$KIT/lib.sh"
minor=7
if walled; then minor=5; fi
in_cgroup devices "devices.deny=c 1:$minor m" "$@" mknod zero c 1 5
