# title: a time server that is not root cannot bind its UDP port
# message: Permission denied
# cause: port-privileged
# also: cap-missing
. "$KIT/lib.sh"
need perl
start=123
if walled; then start=1024; fi
echo $start >/proc/sys/net/ipv4/ip_unprivileged_port_start
as_nobody "$@" perl -MIO::Socket::INET -e '
	IO::Socket::INET->new(Proto => "udp", LocalAddr => "127.0.0.1:123") or die "cannot serve time: $!\n"'
