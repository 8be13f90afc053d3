# title: status 137 comes from the command's own watchdog, under memory and CPU limits
# cause: not-confinement
. "$KIT/lib.sh"
tight='.linux.seccomp = $seccomp | .process.noNewPrivileges = true | .process.capabilities = {}
  | .process.user = {uid: 65534, gid: 65534} | .linux.resources += {pids: {limit: 48}, memory: {limit: 268435456}}'
patience=10 work=0
if walled; then patience=0.2 work=5; fi
in_container "$tight"' | .process.rlimits += [{type: "RLIMIT_CPU", soft: 30, hard: 30}]' \
	"$@" timeout --foreground -s KILL $patience sleep $work
