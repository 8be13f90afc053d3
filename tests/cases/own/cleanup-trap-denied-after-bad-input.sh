# title: gzip fails on its input, then the exit trap is denied
# message: not in gzip format
# cause: not-confinement
. "$KIT/lib.sh"
echo text | gzip >in.gz
if walled; then echo text >in.gz; fi
mkdir -m 755 run && touch run/pid
as_nobody "$@" bash -c 'trap "rm -f run/pid || :" EXIT; gzip -t in.gz'
