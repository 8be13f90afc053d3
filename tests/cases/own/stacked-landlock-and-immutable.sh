# title: a file is immutable, and lies outside what Landlock lets the command write
# message: Operation not permitted
# cause: file-immutable landlock-fs
. "$KIT/lib.sh"
need chattr
mkdir etc work && echo old >etc/hosts && echo new >work/hosts
chattr +i etc/hosts || skip "needs file attributes on tmpfs"
rule=--ro
if ! walled; then rule=--rw && chattr -i etc/hosts; fi
wall --ro / --rw /dev --rw "$T/work" $rule "$T/etc" -- "$@" dd if=work/hosts of="$T/etc/hosts" status=none
