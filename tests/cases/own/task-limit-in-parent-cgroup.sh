# title: the job's own cgroup has no task limit, but its parent has
# message: Resource temporarily unavailable
# cause: cgroup-pids
. "$KIT/lib.sh"
need perl
cat >nest <<'END'
job=/sys/fs/cgroup/pids$(sed -n 's/^[0-9]*:pids://p' /proc/self/cgroup)/job
mkdir "$job" && echo $$ >"$job/cgroup.procs" || exit
"$@"
status=$?
echo $$ >"$job/../cgroup.procs"
for _ in 1 2 3 4 5; do rmdir "$job" 2>/dev/null && break || sleep 0.2; done
exit $status
END
limit=100
if walled; then limit=14; fi
in_cgroup pids pids.max=$limit sh nest "$@" perl -e '
	pipe my $gate, my $held;
	my $error;
	for (1 .. 24) {
		my $pid = fork // do { $error = "$!"; last };
		if (!$pid) { close $held; <$gate>; exit }
	}
	close $held;
	1 while wait > 0;
	die "cannot start a worker: $error\n" if $error'
