# title: the default profile allows personality, but not the value that turns off address randomisation
# message: failed to set personality
# cause: seccomp-errno
# subject: personality
. "$KIT/lib.sh"
edit='.linux.seccomp = $seccomp'
if ! walled; then edit="$edit"' | .linux.seccomp.syscalls |= map(select(.names != ["personality"]))
  + [{names: ["personality"], action: "SCMP_ACT_ALLOW"}]'; fi
in_container "$edit" "$@" setarch -R true
