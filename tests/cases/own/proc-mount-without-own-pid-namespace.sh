# title: procfs cannot be mounted for a PID namespace that the outer user namespace owns
# message: permission denied
# cause: cap-foreign-userns
# subject: CAP_SYS_ADMIN
. "$KIT/lib.sh"
own_pids=--pid
if walled; then own_pids=; fi
mkdir proc
unshare --map-root-user --mount --fork $own_pids "$@" mount -t proc proc proc
