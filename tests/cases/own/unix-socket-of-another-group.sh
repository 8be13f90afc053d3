# title: a client cannot connect to a daemon's socket whose group it is not in
# message: EACCES
# cause: file-mode
# subject: engine.sock
. "$KIT/lib.sh"
need node
/usr/bin/python3 -c '
import socket, time
s = socket.socket(socket.AF_UNIX); s.bind("engine.sock"); s.listen(); open("ready", "w"); time.sleep(15)' &
pid=$!
trap 'kill $pid 2>/dev/null || :' EXIT
for _ in $(seq 200); do [ -e ready ] && break || sleep 0.02; done
mode=666
if walled; then mode=660; fi
chmod $mode engine.sock
as_nobody "$@" node -e 'net.connect("engine.sock", function () { this.destroy() })'
