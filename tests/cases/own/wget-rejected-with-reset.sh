# title: a reject rule looks like a closed port
# message: Connection refused
# cause: firewall
. "$KIT/lib.sh"
need busybox nft
echo ok >index.html
busybox httpd -f -p 127.0.0.1:18202 &
pid=$!
trap 'kill $pid; wait 2>/dev/null' EXIT
for _ in $(seq 100); do ss -Hltn | grep -q :18202 && break || sleep 0.02; done
nft 'add table ip f; add chain ip f in { type filter hook input priority 0; }'
if walled; then nft add rule ip f in tcp dport 18202 reject; fi
"$@" busybox wget -q -O /dev/null http://127.0.0.1:18202/
