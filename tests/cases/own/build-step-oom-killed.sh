# title: the OOM killer takes a child of make, which itself exits with 2
# message: Killed
# cause: cgroup-memory
. "$KIT/lib.sh"
need make perl
printf 'index:\n\t@perl index.pl\n' >Makefile
echo 'push @rows, "x" x (1 << 20) for 1 .. 96' >index.pl
limit=268435456
if walled; then limit=50331648; fi
in_container '.linux.seccomp = $seccomp | .linux.resources.memory = {limit: '$limit', swap: '$limit'}' "$@" make -s
