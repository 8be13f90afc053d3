# title: the command forbids itself TCP connections, then fetches from a server that is up
# message: Permission denied
# cause: landlock-net
. "$KIT/lib.sh"
need busybox
echo ok >index.html
busybox httpd -f -p 127.0.0.1:18201 &
pid=$!
trap 'kill $pid 2>/dev/null || :; wait $pid 2>/dev/null || :' EXIT
for _ in $(seq 100); do ss -Hltn | grep -q :18201 && break || sleep 0.02; done
denied=bind
if walled; then denied=connect; fi
"$@" wall --no-tcp $denied -- busybox wget -q -O page http://127.0.0.1:18201/
