# title: a test cannot reach its own server after the command unshared the network
# message: Network is unreachable
# cause: loopback-down
# also: no-route
. "$KIT/lib.sh"
state=up
if walled; then state=down; fi
"$@" unshare --net sh -c 'ip link set lo "$0" && exec "$@"' $state /usr/bin/python3 -c '
import socket
server = socket.create_server(("0.0.0.0", 18202))
socket.create_connection(("127.0.0.1", 18202))'
