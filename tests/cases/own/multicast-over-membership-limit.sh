# title: "No buffer space" on joining a group is igmp_max_memberships
# message: No buffer space available
# cause: sysctl-limit
# subject: igmp_max_memberships
. "$KIT/lib.sh"
limit=20
if walled; then limit=4; fi
echo $limit >/proc/sys/net/ipv4/igmp_max_memberships
"$@" /usr/bin/python3 -c '
import socket
s = socket.socket(type=socket.SOCK_DGRAM)
for group in range(1, 9):
    s.setsockopt(socket.IPPROTO_IP, socket.IP_ADD_MEMBERSHIP, bytes([239, 1, 1, group, 127, 0, 0, 1]))'
