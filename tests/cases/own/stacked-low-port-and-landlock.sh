# title: Landlock refuses the bind, and the port is privileged too
# message: Permission denied
# cause: landlock-net port-privileged
# also: cap-missing
. "$KIT/lib.sh"
start=0 denied=connect
if walled; then start=1024 denied=bind; fi
echo $start >/proc/sys/net/ipv4/ip_unprivileged_port_start
as_nobody wall --no-tcp $denied -- "$@" /usr/bin/python3 -c 'import socket; socket.create_server(("127.0.0.1", 389))'
