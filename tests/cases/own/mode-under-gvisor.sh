# title: a private file is refused inside gVisor, for its mode and nothing else
# message: Permission denied
# cause: file-mode
# also: cap-missing
# subject: key.pem
. "$KIT/lib.sh"
need runsc
sandbox="runsc --root $T/runsc --network=none --ignore-cgroups do"
export TMPDIR="$T"
# runsc gives its standard streams to nobody, so stdin must not be the host's /dev/null.
: >stdin && exec <stdin
$sandbox true || skip "runsc does not start here"
mode=644
if walled; then mode=600; fi
echo secret >key.pem && chmod $mode key.pem
$sandbox setpriv --reuid=65534 --regid=65534 --clear-groups "$@" head -c 1 "$T/key.pem"
