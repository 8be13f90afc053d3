# title: newuidmap cannot write the map under no_new_privs
# message: Operation not permitted
# cause: no-new-privs
. "$KIT/lib.sh"
need newuidmap
echo nobody:100000:65536 >ranges; mount --bind ranges /etc/subuid
flag=
if walled; then flag=--no-new-privs; fi
as_nobody $flag "$@" unshare --map-users=100000,0,1000 true
