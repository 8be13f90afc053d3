# title: an abstract socket belongs to a network namespace, so sharing every file does not share it
# message: Connection refused
# cause: netns-isolated
. "$KIT/lib.sh"
need bwrap perl
perl -MIO::Socket::UNIX -e 'my $s = IO::Socket::UNIX->new(Local => "\0case-display", Listen => 5); sleep 15' &
pid=$!
trap 'kill $pid 2>/dev/null || :; wait $pid 2>/dev/null || :' EXIT
for _ in $(seq 100); do ss -Hlx | grep -q @case-display && break || sleep 0.02; done
net=
if walled; then net=--unshare-net; fi
"$@" bwrap --dev-bind / / $net perl -MIO::Socket::UNIX -e '
	IO::Socket::UNIX->new(Peer => "\0case-display") or die "cannot open display: $!\n"'
