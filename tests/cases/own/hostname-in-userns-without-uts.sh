# title: the command makes a user namespace, but the host name belongs to the outer one
# message: Operation not permitted
# cause: cap-foreign-userns
# subject: CAP_SYS_ADMIN
. "$KIT/lib.sh"
need busybox
own_name=--uts
if walled; then own_name=; fi
unshare --uts "$@" unshare --map-root-user $own_name busybox hostname builder
