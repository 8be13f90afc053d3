# title: a server cannot give up root, because giving it up takes a capability too
# message: EPERM
# cause: cap-missing
# subject: CAP_SETUID
. "$KIT/lib.sh"
need node
kept='["CAP_SETUID"]'
if walled; then kept='[]'; fi
in_container '.linux.seccomp = $seccomp | .process.capabilities[] = '"$kept" "$@" node -e 'process.setuid(1000)'
