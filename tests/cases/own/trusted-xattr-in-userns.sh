# title: an overlay's opaque marker cannot be set by root of a user namespace
# message: Operation not permitted
# cause: cap-foreign-userns
# subject: CAP_SYS_ADMIN
. "$KIT/lib.sh"
mkdir layer
enter=
if walled; then enter='unshare -Urm'; fi
$enter "$@" /usr/bin/python3 -c 'import os; os.setxattr("layer", "trusted.overlay.opaque", b"y")'
