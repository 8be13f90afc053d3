# title: making a node needs CAP_MKNOD and the device policy's consent, and has neither
# message: Operation not permitted
# cause: cap-missing device-cgroup
# subject: CAP_MKNOD
. "$KIT/lib.sh"
caps=+mknod minor=5
if walled; then caps=-mknod minor=7; fi
in_cgroup devices "devices.deny=c 1:$minor rwm" setpriv --bounding-set=$caps "$@" mknod full c 1 7
