# title: the command binds /dev with --bind, which makes it nodev
# message: Permission denied
# cause: mount-nodev
# subject: /dev
. "$KIT/lib.sh"
need bwrap
bind=--dev-bind
if walled; then bind=--bind; fi
"$@" bwrap --ro-bind / / $bind /dev /dev cmp -n 16 /dev/zero /dev/zero
