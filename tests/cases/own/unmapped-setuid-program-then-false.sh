# title: a script lists the mounts with a program that lost its setuid bit, and then fails a test
# cause: not-confinement
. "$KIT/lib.sh"
need bwrap
last=true
if walled; then last=false; fi
setpriv --reuid=1000 --regid=1000 --clear-groups env bwrap --unshare-user --bind / / "$@" sh -c "mount >mounts; $last"
