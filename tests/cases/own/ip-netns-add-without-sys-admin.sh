# title: ip netns add with NET_ADMIN only
# message: Operation not permitted
# cause: cap-missing
# subject: CAP_SYS_ADMIN
. "$KIT/lib.sh"
mount -t tmpfs run /run
caps=+sys_admin
if walled; then caps=-sys_admin; fi
setpriv --bounding-set=$caps "$@" ip netns add blue
