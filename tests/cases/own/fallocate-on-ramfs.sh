# title: space cannot be reserved on a filesystem without fallocate
# message: not supported
# cause: fs-unsupported
. "$KIT/lib.sh"
type=tmpfs
if walled; then type=ramfs; fi
mkdir wal && mount -t $type wal wal
"$@" fallocate -l 1M wal/segment
