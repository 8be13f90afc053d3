# title: an old program uses the sysctl call, which Linux 5.5 removed; the filter is a decoy
# message: Function not implemented
# cause: syscall-unimplemented
# subject: sysctl
. "$KIT/lib.sh"
need perl
[ "$(uname -m)" = x86_64 ] || skip "needs x86-64"
# The call cannot be put back, so the control run stands in for it by answering 0.
stand_in="--errno _sysctl:0"
if walled; then stand_in=; fi
wall --errno acct:38 $stand_in -- "$@" perl -e 'syscall(156, 0) == 0 or die "cannot read kern.ostype: $!\n"'
