# title: gVisor has no process descriptors
# message: Function not implemented
# cause: syscall-unimplemented
# subject: pidfd_open
. "$KIT/lib.sh"
need runsc
sandbox="runsc --root $T/runsc --network=none --ignore-cgroups do"
export TMPDIR="$T"
# runsc gives its standard streams to nobody, so stdin must not be the host's /dev/null.
: >stdin && exec <stdin
$sandbox true || skip "runsc does not start here"
if ! walled; then sandbox=; fi
$sandbox "$@" /usr/bin/python3 -c 'import os; os.pidfd_open(os.getpid())'
