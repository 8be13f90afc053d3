# title: Python names neither host nor port of a server outside its network namespace
# message: Connection refused
# cause: netns-isolated
. "$KIT/lib.sh"
need busybox bwrap
busybox httpd -f -p 127.0.0.1:18211 &
pid=$!
trap 'kill $pid; wait 2>/dev/null' EXIT
for _ in $(seq 100); do ss -Hltn | grep -q :18211 && break || sleep 0.02; done
net=
if walled; then net=--unshare-net; fi
bwrap --ro-bind / / --dev /dev $net "$@" /usr/bin/python3 -c 'import socket; socket.create_connection(("127.0.0.1", 18211))'
