# title: a low port is taken by another server, and the user is allowed to bind it
# message: Address already in use
# cause: not-confinement
. "$KIT/lib.sh"
need busybox
echo 0 >/proc/sys/net/ipv4/ip_unprivileged_port_start
taken=81
if walled; then taken=80; fi
busybox httpd -f -p 127.0.0.1:$taken &
pid=$!
trap 'kill $pid 2>/dev/null || :; wait $pid 2>/dev/null || :' EXIT
for _ in $(seq 100); do ss -Hltn | grep -q :$taken && break || sleep 0.02; done
as_nobody wall --no-tcp connect -- "$@" /usr/bin/python3 -c 'import socket; socket.create_server(("127.0.0.1", 80))'
