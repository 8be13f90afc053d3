# title: a firewall drops the SYN, and the program gives up with no call failing
# message: timed out
# cause: firewall
. "$KIT/lib.sh"
need nft busybox
# A second network namespace, 192.0.2.2, at the far end of a veth pair.
: >peer && unshare --net=peer true
ip link add eth0 type veth peer name eth1 netns "$T/peer"
ip addr add 192.0.2.1/24 dev eth0 && ip link set eth0 up
nsenter --net=peer sh -c 'ip addr add 192.0.2.2/24 dev eth1 && ip link set eth1 up && ip link set lo up'
nsenter --net=peer busybox httpd -f -p 18205 &
pid=$!
trap 'kill $pid 2>/dev/null || :; wait $pid 2>/dev/null || :' EXIT
for _ in $(seq 100); do nsenter --net=peer ss -Hltn | grep -q :18205 && break || sleep 0.02; done
nft 'add table inet egress; add chain inet egress out { type filter hook output priority 0; }'
port=25
if walled; then port=18205; fi
nft add rule inet egress out tcp dport $port drop
"$@" /usr/bin/python3 -c 'import socket; socket.create_connection(("192.0.2.2", 18205), timeout=0.7)'
