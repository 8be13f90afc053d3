# title: the namespace has an IPv4 default route, and the client picks an IPv6 address
# message: Network is unreachable
# cause: no-route
. "$KIT/lib.sh"
ip link add eth0 type veth peer name eth1 && ip link set eth0 up && ip link set eth1 up
ip addr add 192.0.2.1/24 dev eth0 && ip route add default via 192.0.2.2
ip addr add 2001:db8:1::1/64 dev eth0 nodad
if ! walled; then ip -6 route add default dev eth0; fi
"$@" /usr/bin/python3 -c 'import socket; socket.socket(socket.AF_INET6, socket.SOCK_DGRAM).connect(("2001:db8:2::1", 443))'
