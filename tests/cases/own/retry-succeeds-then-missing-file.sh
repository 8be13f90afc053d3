# title: a bind is retried on a high port; the failure is a missing file
# message: No such file or directory
# cause: not-confinement
. "$KIT/lib.sh"
if ! walled; then touch site.conf; fi
as_nobody "$@" perl -MIO::Socket::INET -e '
	for my $port (80, 8080) { last if $s = IO::Socket::INET->new(LocalAddr => "127.0.0.1:$port", Listen => 1); warn "port $port: $!\n" }
	open my $f, "<", "site.conf" or die "site.conf: $!\n"'
