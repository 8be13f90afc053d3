# title: "connection refused" arrives late from a rule on the user, while the server is listening
# message: ECONNREFUSED
# cause: firewall
. "$KIT/lib.sh"
need nft node busybox
busybox httpd -f -p 127.0.0.1:18206 &
pid=$!
trap 'kill $pid 2>/dev/null || :; wait $pid 2>/dev/null || :' EXIT
for _ in $(seq 100); do ss -Hltn | grep -q :18206 && break || sleep 0.02; done
user=1
if walled; then user=65534; fi
nft 'add table inet owners; add chain inet owners out { type filter hook output priority 0; }'
nft add rule inet owners out meta skuid $user tcp dport 18206 reject with tcp reset
"$@" setpriv --reuid=65534 --regid=65534 --clear-groups node -e 'net.connect(18206, "127.0.0.1", () => process.exit(0))'
