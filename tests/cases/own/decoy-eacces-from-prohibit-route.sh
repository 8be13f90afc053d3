# title: "Permission denied" on connect comes from a prohibit route, and not from Landlock
# message: EACCES
# cause: no-route
. "$KIT/lib.sh"
need node busybox
# A second network namespace, 192.0.2.2, at the far end of a veth pair.
: >peer && unshare --net=peer true
ip link add eth0 type veth peer name eth1 netns "$T/peer"
ip addr add 192.0.2.1/24 dev eth0 && ip link set eth0 up
nsenter --net=peer sh -c 'ip addr add 192.0.2.2/24 dev eth1 && ip link set eth1 up && ip link set lo up'
nsenter --net=peer busybox httpd -f -p 18203 &
pid=$!
trap 'kill $pid 2>/dev/null || :; wait $pid 2>/dev/null || :' EXIT
for _ in $(seq 100); do nsenter --net=peer ss -Hltn | grep -q :18203 && break || sleep 0.02; done
if walled; then ip route add prohibit 192.0.2.2/32; fi
wall --no-tcp bind -- "$@" node -e 'net.connect(18203, "192.0.2.2", () => process.exit(0))'
