# title: status 137 comes from the hard CPU limit; the memory limit is a decoy
# message: Killed
# cause: rlimit
# subject: RLIMIT_CPU
. "$KIT/lib.sh"
need perl
limit=20
if walled; then limit=1; fi
echo 'until ((times)[0] + (times)[1] > 1.1) { $sum += $_ for 1 .. 200000 }' >solve.pl
in_cgroup memory memory.limit_in_bytes=256M "$@" sh -c 'ulimit -t $0; perl solve.pl; exit $?' $limit
