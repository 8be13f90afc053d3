# title: the command's own bwrap makes a folder read-only that is writable outside
# message: Read-only file system
# cause: mount-readonly
# subject: site
. "$KIT/lib.sh"
need bwrap
mkdir site && touch site/run.sh
bind=--bind
if walled; then bind=--ro-bind; fi
"$@" bwrap --ro-bind / / --dev /dev --unshare-pid --proc /proc $bind "$T/site" "$T/site" chmod +x "$T/site/run.sh"
