# title: a probe is killed by the filter and tolerated, and the script fails its own check
# message: no input given
# cause: not-confinement
. "$KIT/lib.sh"
input=x
if walled; then input=; fi
prlimit --core=0 wall --kill uname -- "$@" sh -c 'arch=$(uname -m 2>/dev/null) || arch=unknown; [ -n "$0" ] || { echo "no input given" >&2; exit 2; }' "$input"
