# title: mke2fs dies of SIGXFSZ under a limit that the command sets itself
# cause: rlimit
# subject: RLIMIT_FSIZE
. "$KIT/lib.sh"
need mke2fs
size=67108864
if walled; then size=1048576; fi
"$@" prlimit --fsize=$size --core=0 mke2fs -q -t ext2 disk.img 8M
