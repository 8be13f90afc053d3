# title: a launcher leaves a daemon behind and fails on its config
# message: bad config
# cause: not-confinement
. "$KIT/lib.sh"
c=0
if walled; then c=1; fi
"$@" sh -c 'setsid sleep 3 </dev/null >/dev/null 2>&1 & [ $0 = 0 ] || { echo bad config >&2; exit 1; }' $c
