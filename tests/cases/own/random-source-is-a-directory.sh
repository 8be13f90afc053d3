# title: a volume flag made a directory where the device should be
# message: Is a directory
# cause: device-not-a-node
# subject: /dev/urandom
. "$KIT/lib.sh"
need bwrap
node="--dev-bind /dev/urandom /dev/urandom"
if walled; then node="--dir /dev/urandom"; fi
bwrap --ro-bind / / --tmpfs /dev --dev-bind /dev/null /dev/null $node "$@" od -An -N8 -tx1 /dev/urandom
