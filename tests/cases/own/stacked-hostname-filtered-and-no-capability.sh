# title: the default profile refuses sethostname, and the capability is missing behind it
# message: sethostname
# cause: seccomp-errno cap-missing
# subject: CAP_SYS_ADMIN
. "$KIT/lib.sh"
need busybox
edit='.linux.seccomp = $seccomp'
if ! walled; then edit="$edit"' | .process.capabilities[] += ["CAP_SYS_ADMIN"]
  | .linux.seccomp.syscalls |= map(.names -= ["sethostname"]) + [{names: ["sethostname"], action: "SCMP_ACT_ALLOW"}]'; fi
in_container "$edit" "$@" busybox hostname node-1
