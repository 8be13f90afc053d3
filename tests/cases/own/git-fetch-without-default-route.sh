# title: an internal network has a link but no way out of its subnet
# message: Couldn't connect to server
# cause: no-route
. "$KIT/lib.sh"
need git busybox
# A second network namespace, 192.0.2.2, at the far end of a veth pair.
: >peer && unshare --net=peer true
ip link add eth0 type veth peer name eth1 netns "$T/peer"
ip addr add 192.0.2.1/24 dev eth0 && ip link set eth0 up
nsenter --net=peer sh -c 'ip addr add 192.0.2.2/24 dev eth1 && ip link set eth1 up && ip link set lo up'
nsenter --net=peer ip addr add 198.51.100.9/32 dev lo
export HOME="$T"
git init -q --bare repo.git && git -C repo.git update-server-info
nsenter --net=peer busybox httpd -f -p 18204 &
pid=$!
trap 'kill $pid 2>/dev/null || :; wait $pid 2>/dev/null || :' EXIT
for _ in $(seq 100); do nsenter --net=peer ss -Hltn | grep -q :18204 && break || sleep 0.02; done
if ! walled; then ip route add default via 192.0.2.2; fi
"$@" git ls-remote http://198.51.100.9:18204/repo.git
