# title: the bpf filesystem cannot be mounted from a user namespace
# message: permission denied
# cause: fs-not-userns-mountable
# also: cap-foreign-userns
. "$KIT/lib.sh"
mkdir m
enter=
if walled; then enter="-Ur"; fi
unshare -m $enter "$@" mount -t bpf none m
