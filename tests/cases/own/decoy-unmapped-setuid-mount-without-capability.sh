# title: mount is setuid and its owner is unmapped, but it is the capability that it lacks
# message: must be superuser
# cause: cap-missing
# subject: CAP_SYS_ADMIN
. "$KIT/lib.sh"
need bwrap
mkdir -m 777 m
cap='--uid 0 --cap-add CAP_SYS_ADMIN'
if walled; then cap=; fi
setpriv --reuid=1000 --regid=1000 --clear-groups env bwrap --unshare-user --bind / / $cap "$@" mount -t tmpfs none m
