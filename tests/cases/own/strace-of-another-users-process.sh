# title: root without CAP_SYS_PTRACE cannot attach to a service's process
# message: Operation not permitted
# cause: ptrace-denied
# also: cap-missing
. "$KIT/lib.sh"
need strace perl
setpriv --reuid=65534 --regid=65534 --clear-groups perl -e '
	open my $ready, ">", "ready";
	for (1 .. 300) {
		open my $status, "<", "/proc/self/status";
		exit if grep /^TracerPid:\s*[1-9]/, <$status>;
		select undef, undef, undef, 0.05;
	}' &
pid=$!
trap 'kill $pid 2>/dev/null || :; wait $pid 2>/dev/null || :' EXIT
for _ in $(seq 200); do [ -e ready ] && break || sleep 0.02; done
caps=+sys_ptrace
if walled; then caps=-sys_ptrace; fi
setpriv --bounding-set=$caps "$@" strace -qq -o calls -p $pid
