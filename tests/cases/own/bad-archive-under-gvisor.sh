# title: a file that is no archive fails to unpack inside gVisor
# message: does not look like a tar archive
# cause: not-confinement
. "$KIT/lib.sh"
need runsc
sandbox="runsc --root $T/runsc --network=none --ignore-cgroups do"
export TMPDIR="$T"
# runsc gives its standard streams to nobody, so stdin must not be the host's /dev/null.
: >stdin && exec <stdin
$sandbox true || skip "runsc does not start here"
seq 5000 >numbers
if walled; then cp numbers input.tar; else tar -cf input.tar numbers; fi
$sandbox "$@" tar -tf "$T/input.tar"
