# title: connect runs out of ephemeral ports
# message: Cannot assign requested address
# cause: sysctl-limit
# subject: ip_local_port_range
. "$KIT/lib.sh"
if walled; then echo 40000 40003 >/proc/sys/net/ipv4/ip_local_port_range; fi
"$@" /usr/bin/python3 -c 'import socket; s=socket.create_server(("127.0.0.1",18203)); k=[socket.create_connection(("127.0.0.1",18203)) for _ in range(9)]'
