# title: a user cannot inspect their own process, because it cleared its dumpable flag
# message: Permission denied
# cause: ptrace-denied
# also: cap-missing
. "$KIT/lib.sh"
dumpable=1
if walled; then dumpable=0; fi
setpriv --reuid=65534 --regid=65534 --clear-groups /usr/bin/python3 -c '
import ctypes, sys, time
ctypes.CDLL(None).prctl(4, int(sys.argv[1]), 0, 0, 0)
open("ready", "w").close()
time.sleep(15)' $dumpable &
pid=$!
trap 'kill $pid 2>/dev/null || :; wait $pid 2>/dev/null || :' EXIT
for _ in $(seq 200); do [ -e ready ] && break || sleep 0.02; done
as_nobody "$@" wc -l /proc/$pid/maps
