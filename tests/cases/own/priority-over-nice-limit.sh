# title: a user cannot raise a process's priority when RLIMIT_NICE is 0
# message: Permission denied
# cause: rlimit
# also: cap-missing
# subject: RLIMIT_NICE
. "$KIT/lib.sh"
# Where the hard limit cannot be raised, the control run stands in for it with CAP_SYS_NICE.
limit=30 stand_in=
prlimit --nice=$limit true 2>/dev/null || limit=0 stand_in="--inh-caps=+sys_nice --ambient-caps=+sys_nice"
if walled; then limit=0 stand_in=; fi
prlimit --nice=$limit setpriv --reuid=65534 --regid=65534 --clear-groups $stand_in "$@" sh -c 'renice -n -5 -p $$'
