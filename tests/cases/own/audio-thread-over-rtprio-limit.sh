# title: a user cannot go real-time when RLIMIT_RTPRIO is 0
# message: Operation not permitted
# cause: rlimit
# also: cap-missing
# subject: RLIMIT_RTPRIO
. "$KIT/lib.sh"
chrt -r 5 true 2>/dev/null || skip "needs a real-time budget"
# Where the hard limit cannot be raised, the control run stands in for it with CAP_SYS_NICE.
limit=10 stand_in=
prlimit --rtprio=$limit true 2>/dev/null || limit=0 stand_in="--inh-caps=+sys_nice --ambient-caps=+sys_nice"
if walled; then limit=0 stand_in=; fi
prlimit --rtprio=$limit setpriv --reuid=65534 --regid=65534 --clear-groups $stand_in "$@" chrt -r 5 true
