# title: a volume is read-only and also full
# message: Read-only file system
# cause: mount-readonly disk-full
. "$KIT/lib.sh"
mkdir v; mount -t tmpfs -o size=64k v v
if walled; then head -c 1M /dev/zero >v/fill 2>/dev/null || :; mount -o remount,ro v; fi
"$@" cp /etc/passwd v/
