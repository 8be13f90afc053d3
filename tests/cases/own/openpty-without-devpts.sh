# title: no pseudo-terminal in a bare /dev
# message: out of pty devices
# cause: device-absent
. "$KIT/lib.sh"
need bwrap
d="--dev /dev"
if walled; then d="--tmpfs /dev --dev-bind /dev/null /dev/null"; fi
bwrap --ro-bind / / $d "$@" /usr/bin/python3 -c 'import pty; pty.openpty()'
