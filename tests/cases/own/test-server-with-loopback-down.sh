# title: a test connects to its own server in a fresh network namespace
# message: ENETUNREACH
# cause: loopback-down
. "$KIT/lib.sh"
need node
up='ip link set lo up'
if walled; then up=:; fi
"$@" unshare --net sh -c "$up"' && exec node -e "$0"' '
const s = net.createServer(c => c.end()).listen(18302, "0.0.0.0", () => net.connect(18302, "127.0.0.1", () => process.exit()))'
