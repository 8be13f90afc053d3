# title: the source of a bind mount is marked unbindable
# message: wrong fs type
# cause: mount-topology
. "$KIT/lib.sh"
mkdir data view && mount -t tmpfs data data
if walled; then mount --make-unbindable data; fi
"$@" mount --bind data view
