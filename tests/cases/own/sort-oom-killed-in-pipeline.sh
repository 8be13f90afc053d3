# title: the middle of a pipeline is killed at the memory limit
# message: Killed
# cause: cgroup-memory
. "$KIT/lib.sh"
limit=268435456
if walled; then limit=33554432; fi
in_container '.linux.resources.memory = {limit: '$limit', swap: '$limit'}' "$@" bash -c 'set -o pipefail; head -c 60M /dev/zero | sort | wc -c; exit $?'
