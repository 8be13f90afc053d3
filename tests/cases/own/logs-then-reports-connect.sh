# title: a client writes its log between a refused connect and its complaint
# message: could not connect
# cause: no-route
. "$KIT/lib.sh"
need busybox perl
if ! walled; then ip addr add 192.0.2.1/24 dev lo; fi
busybox httpd -f -p 18205 & p=$!
trap 'kill $p' EXIT; sleep 0.3
"$@" perl -MIO::Socket::INET -e 'exit if IO::Socket::INET->new("192.0.2.1:18205");
	open my $log, ">", "debug.log"; print STDERR "could not connect to the registry\n"; exit 1'
