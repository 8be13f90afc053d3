# title: a client is not in the group of the daemon's socket
# message: Couldn't connect to server
# cause: file-mode
# also: cap-missing
# subject: engine.sock
. "$KIT/lib.sh"
need curl
/usr/bin/python3 -c '
import socket
server = socket.socket(socket.AF_UNIX)
server.bind("engine.sock")
server.listen()
while True:
    with server.accept()[0] as client:
        if client.recv(4096):
            client.sendall(b"HTTP/1.0 200 OK\r\n\r\n")' &
pid=$!
trap 'kill $pid 2>/dev/null || :; wait $pid 2>/dev/null || :' EXIT
for _ in $(seq 200); do ss -Hlx | grep -q engine.sock && break || sleep 0.02; done
chgrp 998 engine.sock && chmod 660 engine.sock
groups=998
if walled; then groups=100; fi
setpriv --reuid=65534 --regid=65534 --groups=$groups "$@" curl -sSf --unix-socket "$T/engine.sock" http://localhost/version
