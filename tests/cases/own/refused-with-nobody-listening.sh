# title: nothing listens on the port; the firewall's rule is for another
# message: Connection refused
# cause: not-confinement
. "$KIT/lib.sh"
need nft busybox
nft 'add table inet egress; add chain inet egress out { type filter hook output priority 0; }'
nft add rule inet egress out tcp dport 25 reject
echo ok >index.html
busybox httpd -f -p 127.0.0.1:18208 &
pid=$!
trap 'kill $pid 2>/dev/null || :; wait $pid 2>/dev/null || :' EXIT
for _ in $(seq 100); do ss -Hltn | grep -q :18208 && break || sleep 0.02; done
port=18208
if walled; then port=18209; fi
as_nobody wall --no-tcp bind -- "$@" busybox wget -q -O page http://127.0.0.1:$port/
