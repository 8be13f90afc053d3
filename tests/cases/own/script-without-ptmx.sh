# title: no pseudo-terminal can be made in a /dev that has no ptmx
# message: failed to create pseudo-terminal
# cause: device-absent
# subject: /dev/ptmx
. "$KIT/lib.sh"
need script
mkdir -p dev/pts && mknod -m 666 dev/null c 1 3
mount -t devpts -o newinstance devpts dev/pts
if ! walled; then mknod -m 666 dev/ptmx c 5 2; fi
mount --rbind dev /dev
"$@" script -qec true typescript
