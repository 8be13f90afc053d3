# title: a daemon clears its groups in a single-id user namespace
# message: Operation not permitted
# cause: setgroups-denied
. "$KIT/lib.sh"
enter=
if walled; then enter="unshare --map-root-user"; fi
$enter "$@" /usr/bin/python3 -c 'import os; os.setgroups([])'
