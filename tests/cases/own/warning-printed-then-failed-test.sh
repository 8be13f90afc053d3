# title: nice warns of a real denial and carries on; the comparison after it fails
# message: differ
# cause: not-confinement
. "$KIT/lib.sh"
tight='.linux.seccomp = $seccomp | .process.noNewPrivileges = true | .process.capabilities = {}
  | .process.user = {uid: 65534, gid: 65534} | .linux.resources += {pids: {limit: 48}, memory: {limit: 268435456}}'
echo 42 | tee expected >actual
if walled; then echo 41 >actual; fi
in_container "$tight" "$@" nice -n -5 cmp expected actual
